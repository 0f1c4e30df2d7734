package io.weft.core.wait;

import java.util.concurrent.TimeUnit;

/** A moment on the monotonic clock, or never. */
public final class Deadline {
  public static final Deadline NEVER = new Deadline(0);

  private static final long CENTURY_MILLIS = TimeUnit.DAYS.toMillis(36_500);

  private final long nanos;

  private Deadline(long nanos) {
    this.nanos = nanos;
  }

  public static Deadline afterMillis(long millis) {
    return millis >= CENTURY_MILLIS
        ? NEVER
        : new Deadline(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Math.max(0, millis)));
  }

  public long remainingNanos() {
    return this == NEVER ? Long.MAX_VALUE : Math.max(0, nanos - System.nanoTime());
  }

  /** Rounded up, so that it is 0 only once the deadline has passed. */
  public long remainingMillis() {
    long remaining = remainingNanos();
    return remaining == 0 ? 0 : (remaining - 1) / 1_000_000 + 1;
  }

  public boolean hasPassed() {
    return remainingNanos() == 0;
  }

  /** The same, for a caller that has just read {@link System#nanoTime}. */
  public boolean hasPassedAt(long now) {
    return this != NEVER && nanos - now <= 0;
  }
}
