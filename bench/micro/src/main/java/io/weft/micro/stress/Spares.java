package io.weft.micro.stress;

import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A pool of fixtures that are too expensive to create for each sample. Any thread may call. */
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

  /**
   * Wraps any exception in an unchecked one, because a jcstress actor may not throw checked ones.
   */
  static <V> V unchecked(Callable<V> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
