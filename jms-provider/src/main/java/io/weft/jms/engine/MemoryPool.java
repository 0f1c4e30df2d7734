package io.weft.jms.engine;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * One part of a {@link ClientMemory}. Those who must wait are served in order. Any thread may call,
 * with a connection's lock held; nothing here takes one.
 *
 * <p>Whoever holds the bytes may be waiting for one of the waiters, as a listener does that makes a
 * request. So when nobody has been served for a second, one waiter is let past the limit.
 */
final class MemoryPool {
  private static final long PATIENCE_NANOS = 1_000_000_000;

  private final Set<Reservation> waiters = new LinkedHashSet<>();
  private final long limit;
  private volatile long used;
  private volatile boolean contended;
  private long served;
  private long servedAtLastLook = -1;
  private long lookedAt;

  MemoryPool(long limit) {
    this.limit = limit;
  }

  long used() {
    return used;
  }

  /** Whether anyone is waiting. */
  boolean isContended() {
    return contended;
  }

  /** Whether bytes that are not needed now should be given back. */
  boolean isShort() {
    return contended || used > limit / 2;
  }

  /** Whether it is so empty that anything is admitted, even what is larger than the limit. */
  boolean isNearlyEmpty() {
    return used <= limit / 8;
  }

  private boolean fits(long more) {
    return used + more <= limit || isNearlyEmpty();
  }

  /** Takes bytes that are free, unless others wait for them. */
  synchronized boolean tryGrow(Reservation holder, long bytes) {
    boolean admitted = !contended && fits(bytes - holder.held);
    if (admitted) {
      move(holder, bytes);
    }
    return admitted;
  }

  /** Like {@link #tryGrow}, and otherwise has the holder woken once it has them. */
  synchronized boolean growOrWait(Reservation holder, long bytes, boolean blocksThread) {
    if (holder.held >= bytes) {
      set(holder, holder.held);
      return true;
    }
    if (tryGrow(holder, bytes)) {
      return true;
    }
    holder.wanted = bytes;
    holder.blocksThread = blocksThread;
    served += contended ? 0 : 1;
    waiters.add(holder);
    serve();
    return holder.held >= bytes;
  }

  /** Gives a holder exactly so much, whatever the limit, and ends its wait. */
  synchronized void set(Reservation holder, long bytes) {
    move(holder, bytes);
    if (contended) {
      waiters.remove(holder);
      serve();
    }
  }

  private synchronized void move(Reservation holder, long bytes) {
    used += bytes - holder.held;
    holder.held = bytes;
  }

  private void serve() {
    while (!waiters.isEmpty() && fits(waiters.iterator().next().lacking())) {
      grant(waiters.iterator().next());
    }
    contended = !waiters.isEmpty();
  }

  private void grant(Reservation waiter) {
    waiters.remove(waiter);
    move(waiter, waiter.wanted);
    served++;
    waiter.onGranted();
  }

  /** Called at each tick of each connection. */
  synchronized void tick(long nanos) {
    if (served != servedAtLastLook) {
      servedAtLastLook = served;
      lookedAt = nanos;
    } else if (contended && nanos - lookedAt >= PATIENCE_NANOS) {
      waiters.stream()
          .filter(this::mayOverdraw)
          .min(
              Comparator.<Reservation, Boolean>comparing(each -> !each.blocksThread)
                  .thenComparingLong(Reservation::lacking))
          .ifPresent(this::grant);
      serve();
    }
  }

  /** Listeners stop short, so that they always leave room for a thread that waits in a call. */
  private boolean mayOverdraw(Reservation waiter) {
    return waiter.blocksThread ? used <= 2 * limit : used + waiter.lacking() <= limit + limit / 2;
  }
}
