package io.weft.rdma.link;

import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.verbs.MemoryRegion;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A pooled buffer that one direction of a link has only while its traffic outgrows an idle link's
 * memory. Not thread-safe.
 */
final class BusyBuffer {
  /** How often traffic must outgrow the link's own memory before this is worth registering. */
  private static final int DEMANDS = 8;

  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final BufferPool.Account pool;
  private @Nullable MemoryRegion held;
  private int demands;
  private long demandedAt;

  BusyBuffer(BufferPool.Account pool) {
    this.pool = pool;
  }

  /** Notes that the link's own memory is, or would have been, too small. */
  void onDemand() {
    long now = System.nanoTime();
    demands = now - demandedAt > QUIET_NANOS ? 1 : Math.min(DEMANDS, demands + 1);
    demandedAt = now;
    if (held == null && demands == DEMANDS) {
      held = pool.take();
      if (held == null) {
        pool.order();
      }
    }
  }

  /** The buffer, if there is one and it has been in demand lately. */
  @Nullable MemoryRegion ifBusy() {
    return held != null && System.nanoTime() - demandedAt <= QUIET_NANOS ? held : null;
  }

  /** Gives the buffer back unless it is in demand. Call only while the device cannot access it. */
  void releaseIfQuiet() {
    if (held != null && ifBusy() == null) {
      pool.giveBack(held);
      held = null;
    }
  }
}
