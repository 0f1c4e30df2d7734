package io.weft.node.queue;

import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ConsumerPreferences;
import io.weft.core.protocol.RedeliveryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * How one consumer takes a queue's messages.
 *
 * @param prefetch see {@link ConsumerPreferences}
 * @param redelivery its connection's own policy, which replaces the queue's
 */
public record ConsumerOptions(
    ConsumeMode mode,
    boolean exclusive,
    int priority,
    int prefetch,
    @Nullable RedeliveryPolicy redelivery) {
  /** For a delivery whose consumer is not known any more. */
  static final ConsumerOptions NONE =
      new ConsumerOptions(ConsumeMode.AT_LEAST_ONCE, false, 0, 0, null);

  public static ConsumerOptions of(
      ConsumeMode mode, NameOptions inName, ConsumerPreferences preferences) {
    boolean takes = mode != ConsumeMode.BROWSE;
    return new ConsumerOptions(
        mode,
        takes && inName.get(NameOptions.CONSUMER_EXCLUSIVE),
        takes ? inName.get(NameOptions.CONSUMER_PRIORITY).intValue() : 0,
        takes ? preferences.prefetch() : 0,
        preferences.redelivery().isEmpty() ? null : preferences.redelivery().get(0));
  }
}
