package io.weft.jms.session;

import io.weft.core.settings.DeliverySettings;
import io.weft.core.settings.Settings;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The options of a connection that apply to each of its producers and consumers. */
record ConnectionOptions(
    String groupId, boolean autoGroup, boolean exclusive, boolean retroactive) {
  ConnectionOptions(Settings settings) {
    this(
        settings.get(DeliverySettings.GROUP_ID),
        settings.get(DeliverySettings.AUTO_GROUP),
        settings.get(DeliverySettings.EXCLUSIVE_CONSUMER),
        settings.get(DeliverySettings.RETROACTIVE_CONSUMER));
  }

  /** The message group of all that a new producer sends, or null to leave it to each message. */
  @Nullable String groupOfNewProducer() {
    if (autoGroup) {
      return UUID.randomUUID().toString();
    }
    return groupId.isEmpty() ? null : groupId;
  }
}
