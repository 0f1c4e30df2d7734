package io.weft.client.engine;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The deliveries that wait in one inbox, oldest first. Its caller holds the connection's lock.
 *
 * <p>Storing a reference in a long-lived object, such as an {@code ArrayDeque}'s array, costs the
 * garbage collector a memory fence. So they are kept in short arrays, each of which is used once.
 */
final class DeliveryQueue {
  private static final int SEGMENT = 32;

  private static final class Segment {
    final @Nullable Delivery[] deliveries = new Delivery[SEGMENT];
    @Nullable Segment next;
  }

  private Segment head = new Segment();
  private Segment tail = head;

  /**
   * {@code taken} is the index of the oldest delivery in the head segment, and {@code filled} that
   * of the first free slot in the tail segment.
   */
  private int taken;

  private int filled;

  boolean isEmpty() {
    return peek() == null;
  }

  /** The oldest, or null. */
  @Nullable Delivery peek() {
    return head.deliveries[taken];
  }

  void add(Delivery delivery) {
    // Allocated first, so that running out of heap leaves the queue as it was.
    Segment next = filled == SEGMENT - 1 ? new Segment() : null;
    tail.deliveries[filled++] = delivery;
    if (next != null) {
      tail.next = next;
      tail = next;
      filled = 0;
    }
  }

  /** Removes the oldest, which must exist. */
  void remove() {
    head.deliveries[taken++] = null;
    if (taken == SEGMENT) {
      Segment used = head;
      head = Objects.requireNonNull(used.next);
      // Unlink it: a dead segment in the old generation would keep all later segments alive through
      // young collections.
      used.next = null;
      taken = 0;
    }
  }
}
