package io.weft.rdma.verbs;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * A pointer that cannot be freed twice, or while a call is using it. Any thread may call.
 *
 * <p>It costs two atomic additions a call, and turns a use after close from a crash into an
 * exception.
 */
final class Handle {
  private static final int CLOSED = 1 << 30;

  private final long pointer;
  private final LongConsumer destroy;
  private final AtomicInteger users = new AtomicInteger();

  Handle(long pointer, LongConsumer destroy) {
    this.pointer = pointer;
    this.destroy = destroy;
  }

  /** Returns the pointer, which is good until {@link #exit}. */
  long enter() throws IOException {
    if (users.incrementAndGet() >= CLOSED) {
      exit();
      throw new IOException("the RDMA resource is closed");
    }
    return pointer;
  }

  void exit() {
    users.decrementAndGet();
  }

  /** A native call on the pointer. */
  interface Use<T> {
    T on(long pointer) throws IOException;
  }

  /**
   * Runs a call on the pointer. Only for calls off the per-message path, where allocating a lambda
   * does no harm.
   */
  <T> T use(Use<T> use) throws IOException {
    long entered = enter();
    try {
      return use.on(entered);
    } finally {
      exit();
    }
  }

  /** Waits for the calls in progress, and frees the pointer. */
  void close() {
    if (users.getAndUpdate(count -> count | CLOSED) < CLOSED) {
      while (users.get() != CLOSED) {
        LockSupport.parkNanos(10_000);
      }
      destroy.accept(pointer);
    }
  }
}
