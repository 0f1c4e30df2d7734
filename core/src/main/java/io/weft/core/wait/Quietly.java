package io.weft.core.wait;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Tear-down steps whose failure leaves the caller nothing to do. */
public final class Quietly {
  private static final Logger LOG = System.getLogger("io.weft");

  private Quietly() {}

  public static void close(@Nullable AutoCloseable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (Exception e) {
      LOG.log(Level.DEBUG, "Closing failed", e);
    }
  }

  /** Waits for another thread to end. An interrupt is kept for the caller, but not obeyed. */
  public static void join(Thread thread, long millis) {
    Deadline deadline = Deadline.afterMillis(millis);
    boolean interrupted = Thread.interrupted();
    while (thread.isAlive() && !thread.equals(Thread.currentThread()) && !deadline.hasPassed()) {
      try {
        thread.join(Math.max(1, deadline.remainingMillis()));
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
