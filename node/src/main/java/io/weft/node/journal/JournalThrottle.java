package io.weft.node.journal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds one journal to a number of bytes a second, as a slow disk of its own would. Only the
 * benchmark asks for that, by a system property. For the journal's writing job.
 */
public final class JournalThrottle {
  /** The system property that gives the bytes a second. */
  public static final String PROPERTY = "weft.journalRate";

  /** Never waits. */
  static final JournalThrottle NONE = new JournalThrottle(0);

  /** How much idle time later writes may make up for, so that syncs do not lower the rate. */
  private static final long CREDIT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final long bytesPerSecond;
  private long paidUntil = System.nanoTime();

  JournalThrottle(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** Makes the throttle of one journal, which never waits unless the property is set. */
  public static JournalThrottle fromProperty() {
    return new JournalThrottle(Long.getLong(PROPERTY, 0));
  }

  /** Waits until so many more bytes may be written. */
  public void await(int bytes) {
    if (bytesPerSecond <= 0) {
      return;
    }
    long now = System.nanoTime();
    long idle = Math.min(now - paidUntil, CREDIT_NANOS);
    paidUntil = now - idle + TimeUnit.SECONDS.toNanos(bytes) / bytesPerSecond;
    for (long left = paidUntil - now; left > 0; left = paidUntil - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }
}
