package io.weft.it.jms;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A call that runs on a thread of its own. */
public final class Background<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  private Background(Callable<T> call) {
    task = new FutureTask<>(call);
    thread = new Thread(task, "test-background");
    thread.setDaemon(true);
  }

  public static <T> Background<T> start(Callable<T> call) {
    Background<T> background = new Background<>(call);
    background.thread.start();
    return background;
  }

  /** Starts the call and returns once it is asleep. */
  public static <T> Background<T> blocked(Callable<T> call) {
    return blockedIn("", call);
  }

  /** For a call that waits more than once: returns once it is asleep under the named method. */
  public static <T> Background<T> blockedIn(String method, Callable<T> call) {
    Background<T> background = start(call);
    JmsFixture.eventually().until(() -> background.isAsleepIn(method) || background.isDone());
    assertThat(background.task).as("a call that should wait").isNotDone();
    return background;
  }

  /** A thread's state would not do: one in a selector is RUNNABLE, and one at a lock WAITING. */
  private boolean isAsleepIn(String method) {
    String stack = Arrays.toString(thread.getStackTrace());
    return stack.contains(method)
        && (stack.contains("SelectorImpl.select(")
            || (stack.contains("LockSupport.park") && !stack.contains("EngineLock.")));
  }

  public boolean isDone() {
    return task.isDone();
  }

  public void interrupt() {
    thread.interrupt();
  }

  public T result() throws Exception {
    return task.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Throwable failure() {
    Throwable thrown = catchThrowable(this::result);
    assertThat(thrown).isInstanceOf(ExecutionException.class);
    return thrown.getCause();
  }
}
