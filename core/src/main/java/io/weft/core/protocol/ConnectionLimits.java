package io.weft.core.protocol;

import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.Settings;

/**
 * The node's limits that a client must enforce itself, because the frames that they concern get no
 * answer. The node closes the link of a client that exceeds them.
 */
public record ConnectionLimits(int sessions, int consumers, int propertiesSize) {
  public static ConnectionLimits of(Settings settings) {
    return new ConnectionLimits(
        settings.get(LimitSettings.MAX_SESSIONS).intValue(),
        settings.get(LimitSettings.MAX_CONSUMERS).intValue(),
        settings.get(LimitSettings.MAX_PROPERTIES_SIZE).intValue());
  }
}
