package io.weft.rdma.cm;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Waits for a result from the control thread. The wait is in Java and not in native code, so that a
 * virtual thread does not pin its carrier.
 */
final class ControlThreadWait {
  private ControlThreadWait() {}

  static <T> T await(Future<T> answer, Deadline deadline, String step) throws IOException {
    try {
      return answer.get(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(step + " failed: " + Printable.reason(cause), cause);
    } catch (TimeoutException e) {
      throw new IOException(step + " timed out", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(step + " was interrupted");
    }
  }
}
