package io.weft.client.engine;

import io.weft.core.settings.Printable;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * One pool of a {@link ClientMemory}, which grants reservations and serves waiters in FIFO order.
 * Any thread may call, with a connection's lock held; nothing here takes one.
 *
 * <p>Small holders share an eighth of the limit, which they get even past a large waiter. So a
 * large message that must wait long holds up no small one. It is not starved either, since a pool
 * with no more than that eighth in use admits anything.
 *
 * <p>A holder may itself be waiting for one of the waiters, as when a listener sends a request and
 * waits for the reply. To break that deadlock, one waiter may exceed the limit when none has been
 * served for a second.
 *
 * <p>A queue's consumer reserves before it asks for a large message, but the node may give that
 * message to another consumer. If that one were refused for the first one's reservation, they would
 * pass the message round for ever. So bytes that are only <em>promised</em> can be borrowed.
 */
final class MemoryPool {
  private static final long PATIENCE_NANOS = 1_000_000_000;
  private static final long LONG_WAIT_NANOS = 10 * PATIENCE_NANOS;
  private static final long WARNING_NANOS = 30 * PATIENCE_NANOS;

  private final Set<Reservation> waiters = new LinkedHashSet<>();

  /** Those of the waiters that will still be small once they are served. */
  private final Set<Reservation> smallWaiters = new LinkedHashSet<>();

  private final long limit;
  private volatile long used;
  private long usedBySmall;

  /** The part of {@link #used} that is held for messages which have not begun to arrive. */
  private long promised;

  private long loans;
  private volatile boolean contended;
  private volatile boolean contendedBySmall;

  /**
   * Rises when the queue of waiters advances. A small holder that bypasses the queue does not
   * count.
   */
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

  /** Whether a holder of so many bytes would find others waiting ahead of it. */
  boolean isContendedFor(long bytes) {
    return isSmall(bytes) ? contendedBySmall : contended;
  }

  /** Whether bytes that are not needed now should be given back. */
  boolean isShort() {
    return contended || used > limit / 2;
  }

  /** How much one consumer may fetch ahead while the pool {@link #isShort}. */
  long modestWindow() {
    return Math.max(Reservation.UNCOUNTED / 2, contendedBySmall ? 0 : limit / 256);
  }

  /** Whether the pool is so empty that anything is admitted, even what is larger than the limit. */
  boolean isNearlyEmpty() {
    return used <= limit / 8;
  }

  private boolean fits(long more) {
    return fitsBeside(used, more);
  }

  private boolean fitsBeside(long taken, long more) {
    return taken + more <= limit || taken <= limit / 8;
  }

  private boolean isSmall(long bytes) {
    return bytes <= limit / 16;
  }

  private long ifSmall(long bytes) {
    return isSmall(bytes) ? bytes : 0;
  }

  private boolean fitsAmongSmall(Reservation holder, long bytes) {
    return isSmall(bytes) && usedBySmall - ifSmall(holder.held) + bytes <= limit / 8;
  }

  /**
   * Grows a reservation to {@code bytes} if there is room, unless other holders are waiting for
   * that room.
   */
  synchronized boolean tryGrow(Reservation holder, long bytes) {
    boolean admitted =
        (!contended && fits(bytes - holder.held))
            || (!contendedBySmall && fitsAmongSmall(holder, bytes));
    if (admitted) {
      move(holder, bytes);
    }
    return admitted;
  }

  /**
   * Like {@link #tryGrow}, but on failure queues the holder, which is woken once the bytes are
   * granted.
   */
  synchronized boolean growOrWait(Reservation holder, long bytes, boolean blocksThread) {
    if (holder.held >= bytes || tryGrow(holder, bytes)) {
      set(holder, holder.held);
      return true;
    }
    holder.blocksThread = blocksThread;
    served += contended ? 0 : 1;
    waitFor(holder, bytes);
    return holder.held >= bytes;
  }

  /** Marks some of a holder's bytes as promised, until it calls {@link #redeem}. */
  synchronized void promise(Reservation holder, long bytes) {
    holder.promised = Math.min(bytes, holder.held);
    holder.loansAtPromise = loans;
    promised += holder.promised;
  }

  /** Ends a holder's promise. Returns false if the bytes have been lent and are still in use. */
  synchronized boolean redeem(Reservation holder) {
    long bytes = holder.promised;
    boolean stands = holder.loansAtPromise == loans || fitsBeside(used - promised, bytes);
    promised -= bytes;
    holder.promised = 0;
    return stands;
  }

  /** Grows a reservation out of turn, if there is room once promised bytes count as free. */
  synchronized boolean borrow(Reservation holder, long bytes) {
    boolean admitted = fitsBeside(used - promised, bytes - holder.held);
    if (admitted) {
      loans++;
      move(holder, bytes);
    }
    return admitted;
  }

  /** Queues a holder. One that is already queued keeps its place. */
  private void waitFor(Reservation holder, long bytes) {
    holder.wanted = bytes;
    waiters.add(holder);
    if (isSmall(bytes)) {
      smallWaiters.add(holder);
    } else {
      smallWaiters.remove(holder);
    }
    serve();
  }

  /**
   * If the holder is queued, subtracts these bytes from both what it holds and what it waits for.
   */
  synchronized void shrinkInLine(Reservation holder, long bytes) {
    if (waiters.contains(holder)) {
      move(holder, Math.max(0, holder.held - bytes));
      waitFor(holder, Math.max(0, holder.wanted - bytes));
    }
  }

  /** Gives a holder exactly so much, whatever the limit, and ends its wait. */
  synchronized void set(Reservation holder, long bytes) {
    move(holder, bytes);
    if (contended) {
      leaveLine(holder);
      serve();
    }
  }

  private synchronized void move(Reservation holder, long bytes) {
    used += bytes - holder.held;
    usedBySmall += ifSmall(bytes) - ifSmall(holder.held);
    holder.held = bytes;
  }

  private void leaveLine(Reservation holder) {
    waiters.remove(holder);
    smallWaiters.remove(holder);
  }

  private void serve() {
    while (!waiters.isEmpty() && fits(first(waiters).lacking())) {
      grant(first(waiters));
      served++;
    }
    while (!smallWaiters.isEmpty()
        && fitsAmongSmall(first(smallWaiters), first(smallWaiters).wanted)) {
      grant(first(smallWaiters));
    }
    contended = !waiters.isEmpty();
    contendedBySmall = !smallWaiters.isEmpty();
  }

  private static Reservation first(Set<Reservation> line) {
    return line.iterator().next();
  }

  private void grant(Reservation waiter) {
    leaveLine(waiter);
    move(waiter, waiter.wanted);
    waiter.onGranted();
  }

  /** Called at each tick of each connection. */
  synchronized void tick(long nanos) {
    if (served != servedAtLastLook) {
      servedAtLastLook = served;
      lookedAt = nanos;
    } else if (contended && nanos - lookedAt >= PATIENCE_NANOS) {
      overdraw(nanos - lookedAt);
    }
  }

  private void overdraw(long waitedNanos) {
    Reservation chosen =
        waiters.stream()
            .filter(each -> mayOverdraw(each, waitedNanos))
            .min(
                Comparator.<Reservation, Boolean>comparing(each -> !each.blocksThread)
                    .thenComparingLong(Reservation::lacking))
            .orElse(null);
    if (chosen != null) {
      grant(chosen);
      served++;
      serve();
    } else if (waitedNanos >= WARNING_NANOS) {
      Engine.warnOnce(
          ("A large message has waited 30 s for memory, because messages that are still in use"
                  + " fill the %s that this JVM has for them. If their listeners wait for that"
                  + " message, raise -Xmx")
              .formatted(Printable.size(limit)));
    }
  }

  /**
   * Whether a waiter may exceed the limit. Listeners never exceed twice the limit, so that a thread
   * that is blocked in a call can always be admitted. They go that far only after a long wait,
   * which suggests that listeners are waiting for each other.
   */
  private boolean mayOverdraw(Reservation waiter, long waitedNanos) {
    if (waiter.blocksThread) {
      return used <= 2 * limit;
    }
    return used + waiter.lacking() <= limit + (waitedNanos < LONG_WAIT_NANOS ? limit / 2 : limit);
  }
}
