package io.weft.micro.stress;

import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Fixtures that cost too much to make for each sample. Any thread may call. */
final class Spares<T> {
  private final ConcurrentLinkedQueue<T> idle = new ConcurrentLinkedQueue<>();
  private final Callable<T> maker;

  Spares(Callable<T> maker) {
    this.maker = maker;
  }

  T take() {
    T spare = idle.poll();
    return spare == null ? unchecked(maker) : spare;
  }

  void giveBack(T spare) {
    idle.add(spare);
  }

  /** An actor may throw no checked exception. */
  static <V> V unchecked(Callable<V> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
