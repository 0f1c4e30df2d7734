package io.weft.rdma.cm;

import io.weft.core.wait.Bell;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Rings a link's bell once, for the first event after it was armed. Any thread may call. */
public final class ArmedBell {
  private final AtomicBoolean armed = new AtomicBoolean();
  private volatile @Nullable Bell bell;

  public void attach(Bell newBell) {
    bell = newBell;
  }

  /** Rings the bell that another rings, which must have been attached. */
  public void attachLike(ArmedBell other) {
    bell = other.bell;
  }

  public void setArmed(boolean value) {
    armed.set(value);
  }

  public boolean isArmed() {
    return armed.get();
  }

  public void raise() {
    Bell target = bell;
    if (target != null && armed.get() && armed.getAndSet(false)) {
      target.ring();
    }
  }
}
