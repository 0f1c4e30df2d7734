package io.weft.bench.measure;

import java.util.concurrent.atomic.AtomicLongArray;

/** A count that one thread raises and another reads, on a cache line of its own. */
public final class Counter {
  private static final int PADDING = 16;

  private final AtomicLongArray cells = new AtomicLongArray(2 * PADDING);

  public void add(long amount) {
    cells.setRelease(PADDING, cells.getPlain(PADDING) + amount);
  }

  public long get() {
    return cells.get(PADDING);
  }
}
