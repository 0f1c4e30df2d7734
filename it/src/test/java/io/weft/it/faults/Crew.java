package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Applications that each repeat a step on a thread of their own. One thread directs them. */
final class Crew {
  static final long PATIENCE_MILLIS = 60_000;

  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<Throwable> failure;
  private volatile boolean wanted = true;

  interface Step {
    void run() throws Exception;
  }

  /** The first failure is put in {@code failure}, where it ends every wait. */
  Crew(AtomicReference<Throwable> failure) {
    this.failure = failure;
  }

  void repeat(String application, Step step) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (wanted) {
                  step.run();
                }
              } catch (Exception | AssertionError e) {
                failure.compareAndSet(null, new AssertionError(application + " failed", e));
              }
            },
            application);
    threads.add(thread);
    thread.start();
  }

  List<String> applications() {
    return threads.stream().map(Thread::getName).toList();
  }

  void stop() throws InterruptedException {
    wanted = false;
    for (Thread thread : threads) {
      await(thread.getName() + " ends", () -> !thread.isAlive());
    }
  }

  void await(String what, BooleanSupplier condition) throws InterruptedException {
    assertThat(comesTrue(condition)).withFailMessage("Waited in vain until " + what).isTrue();
  }

  boolean comesTrue(BooleanSupplier condition) throws InterruptedException {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (!condition.getAsBoolean() && failure.get() == null && !deadline.hasPassed()) {
      Thread.sleep(5);
    }
    if (failure.get() != null) {
      throw new AssertionError("An application failed", failure.get());
    }
    return condition.getAsBoolean();
  }
}
