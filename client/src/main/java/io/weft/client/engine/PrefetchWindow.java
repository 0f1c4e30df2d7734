package io.weft.client.engine;

import java.util.function.LongSupplier;

/**
 * Decides how far ahead one consumer prefetches. The consumer asks for one message at a time until
 * it has shown itself to be quick, and then holds no more than it can use in a moment: fetching
 * ahead helps only a fast consumer, and takes work from the others.
 */
final class PrefetchWindow {
  private static final long QUICK_NANOS = 2_000_000;
  private static final int STREAK = 16;

  private final LongSupplier clock;
  private final long largest;
  private final MemoryPool pool;
  private long size = 1;

  /** Credit given, less the messages that have been handed over. */
  private long outstanding;

  private long usedSinceTick;
  private int streak;
  private long handedAt;
  private boolean away;

  PrefetchWindow(LongSupplier clock, long largest, MemoryPool pool) {
    this.pool = pool;
    this.clock = clock;
    this.largest = Math.max(1, largest);
  }

  /** The credit to give for a consumer that has nothing, and is waiting. */
  int onEmpty() {
    if (away) {
      away = false;
      streak = clock.getAsLong() - handedAt < QUICK_NANOS ? streak + 1 : 0;
    }
    return outstanding <= size / 2 ? topUp() : 0;
  }

  /** The credit to give for a message that has left the buffer. */
  int onHanded(int cost) {
    outstanding -= cost;
    return onUsed(cost) && outstanding <= size / 2 ? topUp() : 0;
  }

  /**
   * Sizes the window for a message that has left the buffer, and tells whether it fetches ahead.
   */
  boolean onUsed(int cost) {
    usedSinceTick += cost;
    if (!isFetchingAhead()) {
      away = true;
      handedAt = clock.getAsLong();
      return false;
    }
    if (!pool.isShort() || size < pool.modestWindow()) {
      size = Math.min(largest, size + cost);
    }
    if (pool.isContended()) {
      size = Math.min(size, pool.modestWindow());
    }
    return true;
  }

  boolean isFetchingAhead() {
    return streak >= STREAK && largest > 1;
  }

  long size() {
    return size;
  }

  private int topUp() {
    int credit = (int) (size - outstanding);
    outstanding = size;
    return credit;
  }

  void tick() {
    size = Math.max(1, Math.min(size, usedSinceTick / 2));
    streak = size == 1 ? 0 : streak;
    usedSinceTick = 0;
  }

  boolean hasCredit() {
    return outstanding > 0;
  }

  /** Starts again from one message, after the node has cancelled all credit. */
  void reset() {
    size = 1;
    outstanding = 0;
    streak = 0;
  }
}
