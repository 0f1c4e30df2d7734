package io.weft.cli.doctor;

import io.weft.core.settings.Printable;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs each step on a thread of its own, and gives up on one that takes too long. So the doctor
 * ends even if a call into a driver never returns.
 */
final class TimeLimit {
  private TimeLimit() {}

  /** A step failed, or ran out of time. The message is a sentence for users. */
  static final class StepException extends Exception {
    private static final long serialVersionUID = 1;

    StepException(String reason, @Nullable Throwable cause) {
      super(reason.endsWith(".") ? reason : reason + ".", cause);
    }

    String reason() {
      return Printable.reason(this);
    }
  }

  /** A step without a result. */
  interface Action {
    void run() throws Exception;
  }

  static void perform(long millis, Action action) throws StepException {
    run(
        millis,
        () -> {
          action.run();
          return true;
        });
  }

  /** Returns the step's result. A step that is late is interrupted, and not waited for. */
  static <T> T run(long millis, Callable<T> step) throws StepException {
    FutureTask<T> task = new FutureTask<>(step);
    Thread thread = new Thread(task, "weft-doctor");
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(millis, TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new StepException(Printable.reason(cause), cause);
    } catch (TimeoutException e) {
      throw new StepException("It did not finish within " + millis + " ms (--timeout).", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StepException("It was interrupted.", e);
    } finally {
      task.cancel(true);
    }
  }
}
