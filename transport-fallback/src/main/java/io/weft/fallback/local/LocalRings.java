package io.weft.fallback.local;

import io.weft.core.ring.Ring;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The rings that one link's node end has shared, by ticket. Any thread may call. */
final class LocalRings {
  private final Map<Long, Ring> rings = new ConcurrentHashMap<>();
  private final AtomicLong tickets = new AtomicLong();

  long newTicket() {
    return tickets.incrementAndGet();
  }

  /** The caller holds a reference to the ring's region until {@link #remove} has returned. */
  void add(long ticket, Ring ring) {
    rings.put(ticket, ring);
  }

  void remove(long ticket) {
    rings.remove(ticket);
  }

  /** Finds a ring and adds a reference to its region, in one step that a removal cannot split. */
  @Nullable Ring retain(long ticket) {
    return rings.computeIfPresent(
        ticket,
        (same, ring) -> {
          ring.region().retain();
          return ring;
        });
  }
}
