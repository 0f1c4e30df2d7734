package io.weft.node.queue;

import io.weft.node.store.Store;
import io.weft.node.turn.Agenda;
import java.util.LinkedHashSet;
import java.util.Set;

/** What all of a node's queues share. For the node's thread. */
public final class QueueContext {
  /** Queues whose last consumer has gone, and that are still exposed in case another comes. */
  final Set<MessageQueue> deserted = new LinkedHashSet<>();

  final GroupTables groupTables;

  private final Agenda agenda;
  private final Heap heap;
  private final Paging paging;
  private final Store store;
  private final Discards.Target discards;
  private long lastTransientId;

  public QueueContext(
      Agenda agenda, Heap heap, Store store, Paging paging, Discards.Target discards) {
    this.agenda = agenda;
    this.heap = heap;
    this.store = store;
    this.discards = discards;
    this.paging = paging;
    groupTables = new GroupTables(heap.account());
  }

  public Agenda agenda() {
    return agenda;
  }

  public Heap heap() {
    return heap;
  }

  public Cache cache() {
    return heap.cache();
  }

  public Paging paging() {
    return paging;
  }

  public Store store() {
    return store;
  }

  Discards.Target discards() {
    return discards;
  }

  long nextTransientId() {
    return --lastTransientId;
  }

  /** Records that nothing of the queues that have no consumers is in doubt. */
  public void withdrawExposures() {
    deserted.forEach(queue -> queue.records().withdrawExposure(queue.isEmpty()));
    deserted.clear();
  }
}
