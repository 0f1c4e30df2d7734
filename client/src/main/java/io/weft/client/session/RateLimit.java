package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.io.EngineDriver;
import io.weft.core.wait.Deadline;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts one producer's or one consumer's messages against a limit for each second. As on Artemis,
 * a second begins with its first message, and its messages may come in a burst. Needs the lock.
 */
final class RateLimit {
  private static final long SECOND_MILLIS = 1000;

  private final EngineDriver driver;
  private final long rate;
  private Deadline secondEnd;
  private long left;

  private RateLimit(EngineDriver driver, long rate) {
    this.driver = driver;
    this.rate = rate;
    secondEnd = driver.deadline(0);
  }

  /** Returns null if the rate is no limit. Needs no lock. */
  static @Nullable RateLimit of(EngineDriver driver, long rate) {
    return rate > 0 ? new RateLimit(driver, rate) : null;
  }

  /** Whether the next message must wait until {@link #secondEnd}. */
  boolean isReached() {
    return left <= 0 && !secondEnd.hasPassed();
  }

  Deadline secondEnd() {
    return secondEnd;
  }

  /** Waits until another message may pass, or until the caller has been closed. */
  void await(BooleanSupplier isClosed) throws ClientException {
    if (isReached()) {
      driver.await(isClosed, secondEnd);
    }
  }

  void count() {
    if (secondEnd.hasPassed()) {
      secondEnd = driver.deadline(SECOND_MILLIS);
      left = rate;
    }
    left--;
  }
}
