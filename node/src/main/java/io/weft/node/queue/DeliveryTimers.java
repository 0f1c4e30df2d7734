package io.weft.node.queue;

import io.weft.node.memory.IndexShare;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Holds back one queue's messages until their delivery or redelivery time. Neighbours with the same
 * time share a timer, so the rollback of a large transaction needs few.
 */
final class DeliveryTimers {
  private static final int TIMER_BYTES = 88;

  private final Scheduler scheduler;
  private final Store store;
  private final IndexShare share;
  private final InFlight.Action onDue;
  private @Nullable Timer latest;
  private int pending;

  private final class Timer implements Runnable {
    final Chunk chunk;
    final long base;
    final long millis;
    long places;

    Timer(Chunk chunk, long millis) {
      this.chunk = chunk;
      this.millis = millis;
      base = chunk.base;
    }

    boolean belongsTo(DeliveryTimers owner) {
      return owner == DeliveryTimers.this;
    }

    @Override
    public void run() {
      latest = equals(latest) ? null : latest;
      pending--;
      // Confirm the lead first: a new leader that recovered before this time would treat these
      // messages as never delivered.
      store.whenStillLeading(this::release);
    }

    private void release() {
      share.charge(-TIMER_BYTES);
      for (long rest = places; rest != 0; rest &= rest - 1) {
        long place = Long.lowestOneBit(rest);
        // An operator may have taken the message, and the chunk may have been used again.
        if (chunk.base == base && (chunk.delayed & place) != 0) {
          chunk.delayed &= ~place;
          onDue.apply(chunk, Long.numberOfTrailingZeros(place));
        }
      }
    }
  }

  DeliveryTimers(Scheduler scheduler, Store store, IndexShare share, InFlight.Action onDue) {
    this.scheduler = scheduler;
    this.store = store;
    this.share = share;
    this.onDue = onDue;
  }

  void add(long millis, Chunk chunk, int index) {
    Timer timer = latest;
    if (timer == null
        || timer.chunk != chunk
        || timer.base != chunk.base
        || timer.millis != millis) {
      timer = new Timer(chunk, millis);
      latest = timer;
      share.charge(TIMER_BYTES);
      scheduler.at(millis, timer);
      pending++;
    }
    timer.places |= 1L << index;
    chunk.delayed |= 1L << index;
  }

  /** Drops the timers of a queue that has been deleted, which would keep it in the heap. */
  void cancel() {
    if (pending > 0) {
      scheduler.cancel(work -> work instanceof Timer timer && timer.belongsTo(this));
      pending = 0;
      latest = null;
    }
  }
}
