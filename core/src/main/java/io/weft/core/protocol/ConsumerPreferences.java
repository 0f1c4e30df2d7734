package io.weft.core.protocol;

import io.weft.core.settings.Setting;
import java.util.List;

/**
 * What a consumer's connection asks of the node, beyond the options in the destination's name.
 *
 * @param prefetch how many unacknowledged messages the consumer would take before one of a lower
 *     priority gets any
 * @param redelivery the connection's own policy, or none
 */
public record ConsumerPreferences(int prefetch, List<RedeliveryPolicy> redelivery) {
  public static final ConsumerPreferences NONE = new ConsumerPreferences(0, List.of());

  public ConsumerPreferences {
    Setting.require(redelivery.size() <= 1, "A consumer has one redelivery policy");
    redelivery = List.copyOf(redelivery);
  }
}
