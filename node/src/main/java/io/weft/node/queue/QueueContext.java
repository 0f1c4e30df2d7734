package io.weft.node.queue;

import io.weft.node.memory.MemoryUse;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.LinkedHashSet;
import java.util.Set;

/** What all of a node's queues share. For the node's thread. */
public final class QueueContext {
  /**
   * Queues whose last consumer has gone, and whose exposure (see {@link QueueRecords}) is kept in
   * case another comes.
   */
  final Set<MessageQueue> deserted = new LinkedHashSet<>();

  final GroupTables groupTables;

  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final Paging paging;
  private final Store store;
  private final DeadLetterMoves.Target deadLetters;
  private long lastTransientId;

  public QueueContext(
      Scheduler scheduler,
      MessageHeap heap,
      Store store,
      Paging paging,
      DeadLetterMoves.Target deadLetters) {
    this.scheduler = scheduler;
    this.heap = heap;
    this.store = store;
    this.deadLetters = deadLetters;
    this.paging = paging;
    groupTables = new GroupTables(heap.account());
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public MessageHeap heap() {
    return heap;
  }

  public MessageCache cache() {
    return heap.cache();
  }

  public Paging paging() {
    return paging;
  }

  public Store store() {
    return store;
  }

  DeadLetterMoves.Target deadLetters() {
    return deadLetters;
  }

  /** Sets a timer, and charges the heap that it takes to the memory account until it has run. */
  public void setTimer(long millis, int bytes, Runnable work) {
    heap.account().charge(MemoryUse.INDEX, bytes);
    scheduler.at(
        millis,
        () -> {
          work.run();
          heap.account().charge(MemoryUse.INDEX, -bytes);
        });
  }

  /** Returns the first of so many falling ids. */
  long nextTransientIds(int count) {
    long first = lastTransientId - 1;
    lastTransientId -= count;
    return first;
  }

  /**
   * Withdraws the exposure of the queues that have no consumers, so that a restart does not flag
   * their messages as redelivered.
   */
  public void withdrawExposures() {
    deserted.forEach(queue -> queue.records().withdrawExposure(queue.isEmpty()));
    deserted.clear();
  }
}
