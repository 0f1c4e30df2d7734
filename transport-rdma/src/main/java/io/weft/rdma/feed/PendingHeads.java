package io.weft.rdma.feed;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free queue of the series that have a head to announce, which keeps only the newest head of
 * each. A thread that finds another one sending leaves its work to that thread.
 */
final class PendingHeads<S extends PendingHeads.Entry<S>> {
  /** One series. One thread at a time may put it. */
  static class Entry<S> {
    private final AtomicBoolean queued = new AtomicBoolean();
    private volatile long head;
    private @Nullable S below;

    final long head() {
      return head;
    }
  }

  private final Runnable sender;

  /** The series that have been put since the last {@link #count}, as a linked stack. */
  private final AtomicReference<@Nullable S> top = new AtomicReference<>();

  /**
   * The calls of {@link #flush} that are not yet served. The thread that raises this from 0 runs
   * the sender until all are.
   */
  private final AtomicInteger calls = new AtomicInteger();

  private final ArrayDeque<S> waiting = new ArrayDeque<>();

  /** The sender runs on one thread at a time, and takes as many heads as it has room for. */
  PendingHeads(Runnable sender) {
    this.sender = sender;
  }

  /**
   * Queues a head for sending. Returns false if it only replaced a head that was already waiting.
   */
  boolean put(S series, long head) {
    Entry<S> entry = series;
    entry.head = head;
    if (entry.queued.getAndSet(true)) {
      return false;
    }
    do {
      entry.below = top.get();
    } while (!top.compareAndSet(entry.below, series));
    flush();
    return true;
  }

  /** Makes the sender run once more, on this thread or another. Any thread may call. */
  void flush() {
    if (calls.getAndIncrement() == 0) {
      for (int served = 1; served > 0; served = calls.addAndGet(-served)) {
        sender.run();
      }
    }
  }

  /** Returns how many series are waiting for {@link #take}. Only the sender may call. */
  int count() {
    for (S each = top.getAndSet(null); each != null; each = ((Entry<S>) each).below) {
      waiting.add(each);
    }
    return waiting.size();
  }

  /**
   * Removes the next series. Only the sender may call, and it must read the head afterwards, so
   * that it cannot miss a newer one.
   */
  S take() {
    S series = waiting.remove();
    ((Entry<S>) series).queued.set(false);
    return series;
  }
}
