package io.weft.jms.engine;

import java.util.concurrent.atomic.AtomicLongArray;

/** What one connection has done. Only its engine writes; any thread may read, without the lock. */
public final class Counts {
  /** What is counted. */
  public enum Count {
    SENT,
    RECEIVED,
    RECONNECTS,
    GAPS
  }

  private final AtomicLongArray values = new AtomicLongArray(Count.values().length);
  private volatile String transport = "";
  private volatile boolean ended;

  @SuppressWarnings("EnumOrdinal")
  void add(Count count, long amount) {
    values.setOpaque(count.ordinal(), values.getPlain(count.ordinal()) + amount);
  }

  @SuppressWarnings("EnumOrdinal")
  public long get(Count count) {
    return values.getOpaque(count.ordinal());
  }

  void setTransport(String scheme) {
    transport = scheme;
  }

  /** The scheme of the latest link. */
  public String transport() {
    return transport;
  }

  void end() {
    ended = true;
  }

  /** Whether the connection is closed, or has failed for good. */
  public boolean hasEnded() {
    return ended;
  }
}
