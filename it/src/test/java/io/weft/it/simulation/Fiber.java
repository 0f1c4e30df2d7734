package io.weft.it.simulation;

import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * A thread that runs only while the simulation's own thread waits for it. So blocking code can be
 * simulated, and the order of its steps still follows from the seed.
 */
final class Fiber {
  final Thread thread;

  private final Semaphore resumed = new Semaphore(0);
  private final Semaphore yielded = new Semaphore(0);
  private BooleanSupplier condition = () -> true;
  private Throwable failure;
  private boolean killed;
  private boolean ended;

  /** Unwinds a fiber whose process has died. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  Fiber(String name, Runnable work) {
    thread = new Thread(() -> run(work), name);
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Runnable work) {
    try {
      awaitResumption();
      work.run();
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      ended = true;
      yielded.release();
    }
  }

  private void awaitResumption() {
    resumed.acquireUninterruptibly();
    if (killed) {
      throw new Killed();
    }
  }

  /** Called on the fiber. Returns at a step at which the condition holds. */
  void block(BooleanSupplier until) {
    condition = until;
    yielded.release();
    awaitResumption();
  }

  boolean hasEnded() {
    return ended;
  }

  boolean isReady() {
    return !ended && condition.getAsBoolean();
  }

  /** Lets it run until it blocks again or ends. */
  void resume() {
    resumed.release();
    yielded.acquireUninterruptibly();
    if (failure != null && !killed) {
      throw new AssertionError(failure.getMessage(), failure);
    }
  }

  void kill() {
    killed = true;
    while (!ended) {
      resume();
    }
  }
}
