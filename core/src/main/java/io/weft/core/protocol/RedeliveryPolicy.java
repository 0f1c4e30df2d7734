package io.weft.core.protocol;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;

/**
 * When a message that failed is tried again.
 *
 * @param attempts how many deliveries a message gets, or -1 for no limit
 */
public record RedeliveryPolicy(int attempts, long delay, double multiplier, long longestDelay) {
  public static RedeliveryPolicy of(Settings settings) {
    return new RedeliveryPolicy(
        settings.get(NodeSettings.MAX_DELIVERY_ATTEMPTS).intValue(),
        settings.get(NodeSettings.REDELIVERY_DELAY),
        settings.get(NodeSettings.REDELIVERY_DELAY_MULTIPLIER),
        settings.get(NodeSettings.MAX_REDELIVERY_DELAY));
  }

  public RedeliveryPolicy withoutLimit() {
    return new RedeliveryPolicy(-1, delay, multiplier, longestDelay);
  }

  public boolean isSpent(int failures) {
    return attempts >= 0 && failures >= Math.max(1, attempts);
  }

  /** Milliseconds to wait after so many failed deliveries. */
  public long delayAfter(int failures) {
    return (long)
        Math.min(
            (double) Math.max(delay, longestDelay), delay * Math.pow(multiplier, failures - 1));
  }
}
