package io.weft.client.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Charges the large messages that {@code receive} has returned to the memory account while they are
 * probably in use. Threads that each receive in a loop, as Spring's listener containers do, then
 * take turns as listeners would.
 *
 * <p>An application does not say when it is done with a message. So one counts until its thread or
 * its consumer receives again, its thread returns from a listener, or its consumer is closed, and
 * for ten seconds at most. Any thread may call.
 */
final class ReturnedMessages {
  private static final long LONGEST_NANOS = 10_000_000_000L;

  private record Hold(Object consumer, Reservation reservation, long since) {}

  private final Map<Thread, Hold> holds = new LinkedHashMap<>();
  private final MemoryPool pool;
  private final long smallest;

  /** Read without the monitor, so that receiving takes no lock here while nothing is counted. */
  private volatile boolean isEmpty = true;

  /** Messages of fewer than {@code smallest} bytes are not counted. */
  ReturnedMessages(MemoryPool pool, long smallest) {
    this.pool = pool;
    this.smallest = smallest;
  }

  boolean counts(int length) {
    return length >= smallest;
  }

  /** Counts a message that the calling thread is about to get. */
  synchronized void add(Object consumer, long bytes, long nanos) {
    releaseOwn();
    Reservation reservation = new Reservation(pool, () -> {});
    reservation.hold(bytes);
    holds.put(Thread.currentThread(), new Hold(consumer, reservation, nanos));
    isEmpty = false;
  }

  /** Stops counting the message that the calling thread got last. */
  void releaseOwn() {
    if (isEmpty) {
      return;
    }
    synchronized (this) {
      Hold own = holds.remove(Thread.currentThread());
      if (own != null) {
        own.reservation().hold(0);
        isEmpty = holds.isEmpty();
      }
    }
  }

  void releaseOf(Object consumer) {
    if (!isEmpty) {
      release(hold -> hold.getValue().consumer().equals(consumer));
    }
  }

  /** Called at each tick of each connection. */
  void tick(long nanos) {
    if (!isEmpty) {
      release(hold -> !hold.getKey().isAlive() || nanos - hold.getValue().since() >= LONGEST_NANOS);
    }
  }

  private synchronized void release(Predicate<Map.Entry<Thread, Hold>> isDone) {
    for (var each = holds.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Thread, Hold> hold = each.next();
      if (isDone.test(hold)) {
        hold.getValue().reservation().hold(0);
        each.remove();
      }
    }
    isEmpty = holds.isEmpty();
  }
}
