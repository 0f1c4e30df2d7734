package io.weft.rdma.cm;

import io.weft.core.wait.Bell;
import io.weft.core.wait.Sleeper;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Rings a link's bell once, for the first event after it was armed. Any thread may call. */
public final class ArmedBell {
  private final AtomicBoolean armed = new AtomicBoolean();
  private final CompletableFuture<Sleeper> sleeper = new CompletableFuture<>();
  private volatile @Nullable Bell bell;

  public void attach(Bell newBell) {
    bell = newBell;
    sleeper.complete(newBell.sleeper());
  }

  /** Rings the bell that another rings, which must have been attached. */
  public void attachLike(ArmedBell other) {
    attach(Objects.requireNonNull(other.bell));
  }

  /** Has the bell's sleeper sleep on some completion queues too, for as long as an owner lives. */
  public void sleepOn(CompletionWatch watch, ResourceScope owner) {
    sleeper.thenAccept(attached -> watch.add(attached, owner)).exceptionally(ArmedBell::report);
  }

  private static @Nullable Void report(Throwable failure) {
    System.getLogger("io.weft.rdma")
        .log(System.Logger.Level.ERROR, "A link cannot sleep on its completions", failure);
    return null;
  }

  public void setArmed(boolean value) {
    armed.set(value);
  }

  public void raise() {
    Bell target = bell;
    if (target != null && armed.get() && armed.getAndSet(false)) {
      target.ring();
    }
  }
}
