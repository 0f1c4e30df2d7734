package io.weft.core.protocol;

import io.weft.core.codec.Added;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.RedeliverySettings;
import io.weft.core.settings.Settings;
import java.util.Optional;

/**
 * When a message that failed is tried again. Times are in milliseconds.
 *
 * @param attempts how many deliveries a message gets, or -1 for no limit
 * @param delay the wait before the first redelivery
 * @param secondDelay the wait before the second, from which the later ones grow; 0 if they all grow
 *     from the first
 * @param ordered whether later messages wait for one that is delayed
 */
public record RedeliveryPolicy(
    int attempts,
    long delay,
    double multiplier,
    long longestDelay,
    @Added long secondDelay,
    @Added boolean ordered) {
  /** The policy that a node's settings give. */
  public static RedeliveryPolicy of(Settings settings) {
    return new RedeliveryPolicy(
        settings.get(NodeSettings.MAX_DELIVERY_ATTEMPTS).intValue(),
        settings.get(NodeSettings.REDELIVERY_DELAY),
        settings.get(NodeSettings.REDELIVERY_DELAY_MULTIPLIER),
        settings.get(NodeSettings.MAX_REDELIVERY_DELAY),
        0,
        false);
  }

  /**
   * The policy that a connection gives for its own consumers, with ActiveMQ Classic's arithmetic.
   */
  public static Optional<RedeliveryPolicy> ofClient(Settings settings) {
    if (RedeliverySettings.POLICY.stream().noneMatch(settings::isGiven)) {
      return Optional.empty();
    }
    int redeliveries = settings.get(RedeliverySettings.MAXIMUM_REDELIVERIES).intValue();
    long first = settings.get(RedeliverySettings.INITIAL_DELAY);
    long later = settings.get(RedeliverySettings.DELAY);
    long maximum = settings.get(RedeliverySettings.MAXIMUM_DELAY);
    long longest = maximum < 0 ? Integer.MAX_VALUE : Math.max(maximum, later);
    double multiplier =
        settings.get(RedeliverySettings.EXPONENTIAL)
            ? settings.get(RedeliverySettings.MULTIPLIER)
            : 1;
    long second =
        multiplier > 1 && first > 0 ? Math.min(longest, (long) (first * multiplier)) : later;
    return Optional.of(
        new RedeliveryPolicy(
            redeliveries < 0 ? -1 : redeliveries + 1,
            first,
            second == 0 ? 0 : multiplier,
            longest,
            second,
            !settings.get(RedeliverySettings.NON_BLOCKING)));
  }

  public RedeliveryPolicy withoutLimit() {
    return new RedeliveryPolicy(-1, delay, multiplier, longestDelay, secondDelay, ordered);
  }

  public RedeliveryPolicy withOrder(boolean keepsOrder) {
    return new RedeliveryPolicy(attempts, delay, multiplier, longestDelay, secondDelay, keepsOrder);
  }

  public boolean isSpent(int failures) {
    return attempts >= 0 && failures >= Math.max(1, attempts);
  }

  /** Milliseconds to wait after so many failed deliveries. */
  public long delayAfter(int failures) {
    boolean isFromSecond = secondDelay > 0 && failures > 1;
    long start = isFromSecond ? secondDelay : delay;
    double grown = start * Math.pow(multiplier, failures - (isFromSecond ? 2 : 1));
    // A client may send any numbers, and the result is added to a time.
    return (long)
        Math.min((double) Math.min(Integer.MAX_VALUE, Math.max(start, longestDelay)), grown);
  }
}
