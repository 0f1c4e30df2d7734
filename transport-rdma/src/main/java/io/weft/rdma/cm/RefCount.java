package io.weft.rdma.cm;

import java.util.concurrent.atomic.AtomicInteger;

/** A reference count that starts at one, and never rises again from zero. Any thread may call. */
final class RefCount {
  private final AtomicInteger count = new AtomicInteger(1);

  /** Adds a reference, unless the last one has gone. */
  boolean tryRetain() {
    return count.getAndUpdate(held -> held == 0 ? 0 : held + 1) > 0;
  }

  /** Releases a reference, and returns whether it was the last. */
  boolean release() {
    return count.getAndUpdate(held -> Math.max(0, held - 1)) == 1;
  }
}
