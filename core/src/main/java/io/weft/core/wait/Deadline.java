package io.weft.core.wait;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** A moment on the monotonic clock, or never. */
public final class Deadline {
  public static final Deadline NEVER = new Deadline(0, () -> 0);

  private static final long CENTURY_MILLIS = TimeUnit.DAYS.toMillis(36_500);

  private final long nanos;

  private final LongSupplier clock;

  private Deadline(long nanos, LongSupplier clock) {
    this.clock = clock;
    this.nanos = nanos;
  }

  public static Deadline afterMillis(long millis) {
    return afterMillis(millis, System::nanoTime);
  }

  /** A deadline on another clock of nanoseconds, such as a simulation's. */
  public static Deadline afterMillis(long millis, LongSupplier clock) {
    return millis >= CENTURY_MILLIS
        ? NEVER
        : new Deadline(
            clock.getAsLong() + TimeUnit.MILLISECONDS.toNanos(Math.max(0, millis)), clock);
  }

  public long remainingNanos() {
    return this == NEVER ? Long.MAX_VALUE : Math.max(0, nanos - clock.getAsLong());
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
