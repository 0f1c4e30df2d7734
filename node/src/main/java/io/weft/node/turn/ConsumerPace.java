package io.weft.node.turn;

/**
 * Tells whether a consumer is so quick that, when it falls behind, its producers should be held
 * back. Where cores are short, a producer that runs ahead takes the time that its consumer needs,
 * and pushes the messages out of the processor's cache or the topic's ring. For the node's thread.
 */
public final class ConsumerPace {
  /**
   * The longest that a full window of producer credit is held back, which leaves a producer about
   * 120 MB/s.
   */
  public static final long HOLD_MILLIS = 8;

  private static final long QUICK_BYTES_PER_MILLI = 100_000;
  private static final long PERIOD_MILLIS = 50;

  private final Scheduler scheduler;
  private long consumed;
  private long since;
  private boolean wasQuick;

  public ConsumerPace(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  public void onConsumed(long bytes) {
    consumed += bytes;
  }

  /**
   * Whether the consumer was quick over about the last period, if this is called at least that
   * often.
   */
  public boolean isQuick() {
    long elapsed = scheduler.now() - since;
    boolean quick = consumed >= QUICK_BYTES_PER_MILLI * Math.max(elapsed, PERIOD_MILLIS);
    if (elapsed >= PERIOD_MILLIS || elapsed < 0) {
      wasQuick = quick;
      consumed = 0;
      since = scheduler.now();
    }
    return quick || wasQuick;
  }
}
