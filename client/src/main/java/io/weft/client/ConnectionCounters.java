package io.weft.client;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * One connection's counters and gauges. Writers hold its lock; any thread may read, without the
 * lock.
 */
public final class ConnectionCounters {
  /** What is counted. */
  public enum Count {
    SENT,
    RECEIVED,
    RECONNECTS,
    GAPS,
    MISSED,
    HIDDEN,
    LAPS,
    SPILLS,
    LOST_NOTICES,
    CREDIT_STALLS,
    STALLED_SENDS,
    LAG_MESSAGES,
    LAG_BYTES,
    LAG_MILLIS
  }

  private final AtomicLongArray values = new AtomicLongArray(Count.values().length);
  private volatile String transport = "";
  private volatile boolean ended;

  public void add(Count count, long amount) {
    set(count, get(count) + amount);
  }

  @SuppressWarnings("EnumOrdinal")
  public void set(Count count, long value) {
    values.setOpaque(count.ordinal(), value);
  }

  @SuppressWarnings("EnumOrdinal")
  public long get(Count count) {
    return values.getOpaque(count.ordinal());
  }

  public void setTransport(String scheme) {
    transport = scheme;
  }

  /** The scheme of the latest link. */
  public String transport() {
    return transport;
  }

  public void end() {
    ended = true;
  }

  /** Whether the connection is closed, or has failed for good. */
  public boolean hasEnded() {
    return ended;
  }
}
