package io.weft.node.queue;

import io.weft.core.message.Address;
import io.weft.node.store.Store;
import io.weft.node.turn.Agenda;
import java.util.LinkedHashSet;
import java.util.Set;

/** What all of a node's queues share. For the node's thread. */
public final class QueueContext {
  /** Queues whose last consumer has gone, and that are still exposed in case another comes. */
  final Set<MessageQueue> deserted = new LinkedHashSet<>();

  private final Agenda agenda;
  private final Heap heap;
  private final Cache cache;
  private final Store store;
  private final Discards discards;
  private long lastTransientId;

  /** Takes the messages that no consumer will get. */
  public interface Discards {
    void expired(Address from, Stored message);

    void undeliverable(Address from, Stored message);
  }

  public QueueContext(Agenda agenda, Heap heap, Store store, Discards discards) {
    this.agenda = agenda;
    this.heap = heap;
    this.store = store;
    this.discards = discards;
    cache = new Cache(heap);
  }

  public Agenda agenda() {
    return agenda;
  }

  public Heap heap() {
    return heap;
  }

  public Cache cache() {
    return cache;
  }

  public Store store() {
    return store;
  }

  public Discards discards() {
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
