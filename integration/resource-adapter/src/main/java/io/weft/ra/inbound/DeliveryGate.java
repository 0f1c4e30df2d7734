package io.weft.ra.inbound;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets deliveries begin until it is shut, and knows when those have ended. Any thread may call. */
final class DeliveryGate {
  /** The running deliveries, and one more until the gate is shut. */
  private final AtomicInteger inside = new AtomicInteger(1);

  private final CompletableFuture<Boolean> emptied = new CompletableFuture<>();
  private final CompletableFuture<Boolean> dismissed = new CompletableFuture<>();
  private volatile boolean shut;

  /**
   * Begins a delivery and returns true. Once the gate is shut, this waits for {@link #dismiss} and
   * returns false.
   */
  boolean enter() {
    inside.incrementAndGet();
    if (!shut) {
      return true;
    }
    leave();
    dismissed.join();
    return false;
  }

  void leave() {
    if (inside.decrementAndGet() == 0) {
      emptied.complete(true);
    }
  }

  /** Refuses further deliveries. Call it only once. */
  void shut() {
    shut = true;
    leave();
  }

  /** Whether the deliveries that had begun end within this time. An interrupt is kept. */
  boolean awaitEmpty(long millis) {
    boolean interrupted = Thread.interrupted();
    try {
      return emptied.get(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
      return false;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Runs an action now if no delivery is left, and else on the thread of the last. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to hear of a failure.
  void whenEmpty(Runnable action) {
    emptied.thenRun(action);
  }

  void dismiss() {
    dismissed.complete(true);
  }
}
