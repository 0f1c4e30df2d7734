package io.weft.client.engine;

import java.time.Clock;
import java.util.function.LongConsumer;

/** Tracks the readings of the node's clock, and reports skew against this machine's. */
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
   * Records a reading of the node's clock. It was taken at some time between {@code askedAt} and
   * now, so only a reading outside that interval counts as skew; a slow reply never does.
   */
  void onReading(long askedAt, long reading) {
    lastReading = reading;
    long ahead = reading - Math.max(askedAt, Math.min(own.millis(), reading));
    if (ahead > TOLERANCE_MILLIS || ahead < -TOLERANCE_MILLIS) {
      onSkew.accept(ahead);
    }
  }

  /** The latest reading: a time, by the node's clock, at which the node still had the link. */
  long lastReading() {
    return lastReading;
  }
}
