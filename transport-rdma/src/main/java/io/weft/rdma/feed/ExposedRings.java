package io.weft.rdma.feed;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The rings that the clients of one protection domain may read. Each is registered once, for as
 * long as it is held. Any thread may call; calls may block.
 */
public final class ExposedRings {
  record Exposure(ResourceScope scope, MemoryRegion memory) {}

  private final SharedDomain domain;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Ring, Exposure> rings = new ConcurrentHashMap<>();

  public ExposedRings(SharedDomain domain) {
    this.domain = domain;
  }

  public SharedDomain domain() {
    return domain;
  }

  /**
   * Registers a ring, or retains its existing registration. The caller closes the result's scope.
   */
  Exposure retain(Ring ring) throws IOException {
    lock.lock();
    try {
      Exposure exposure = rings.get(ring);
      if (exposure == null || !exposure.scope.tryRetain()) {
        exposure = ResourceScope.build(scope -> expose(scope, ring));
        rings.put(ring, exposure);
      }
      return exposure;
    } finally {
      lock.unlock();
    }
  }

  private Exposure expose(ResourceScope scope, Ring ring) throws IOException {
    Region region = ring.region().retain();
    scope.onFree(region::release);
    MemoryRegion memory =
        domain.expose(scope, region.buffer().slice(Ring.DATA_OFFSET, ring.capacity()));
    Exposure exposure = new Exposure(scope, memory);
    scope.onFree(() -> rings.remove(ring, exposure));
    return exposure;
  }
}
