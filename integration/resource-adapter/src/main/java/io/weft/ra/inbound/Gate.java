package io.weft.ra.inbound;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;

/** Lets deliveries begin until it is shut, and knows when those have ended. Any thread may call. */
final class Gate {
  private final Phaser deliveries = new Phaser(1);
  private final CompletableFuture<Boolean> dismissed = new CompletableFuture<>();
  private volatile boolean shut;

  /** Once the gate is shut, this waits for {@link #dismiss} and returns false. */
  boolean enter() {
    deliveries.register();
    if (!shut) {
      return true;
    }
    leave();
    dismissed.join();
    return false;
  }

  void leave() {
    deliveries.arriveAndDeregister();
  }

  /** Waits for the deliveries that have begun. Called once. */
  void shut() {
    shut = true;
    deliveries.awaitAdvance(deliveries.arriveAndDeregister());
  }

  void dismiss() {
    dismissed.complete(true);
  }
}
