package io.weft.jms.engine;

import java.time.Clock;
import java.util.function.LongConsumer;

/** What a connection has heard of its node's clock. */
final class NodeClock {
  private static final long TOLERANCE_MILLIS = 1000;

  private final Clock own;
  private LongConsumer onSkew = ahead -> {};
  private long lastReading;

  NodeClock(Clock own) {
    this.own = own;
  }

  void onSkew(LongConsumer listener) {
    onSkew = listener;
  }

  /**
   * The node read its clock at some time between {@code askedAt} and now, so a slow answer is never
   * taken for a wrong clock.
   */
  void onReading(long askedAt, long reading) {
    lastReading = reading;
    long ahead = reading - Math.max(askedAt, Math.min(own.millis(), reading));
    if (ahead > TOLERANCE_MILLIS || ahead < -TOLERANCE_MILLIS) {
      onSkew.accept(ahead);
    }
  }

  /** The node had not lost the link yet at this time, by its clock. */
  long lastReading() {
    return lastReading;
  }
}
