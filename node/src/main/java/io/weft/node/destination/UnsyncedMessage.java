package io.weft.node.destination;

import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A message that waits for a sync before any consumer may see it. The object is reused afterwards,
 * so that persistent messages make no garbage.
 */
final class UnsyncedMessage implements Runnable {
  /** The heap that an instance takes, with its place among the journal's callbacks. */
  static final int BYTES = 224;

  final Routing routing;

  private final MessageHeap heap;
  private final Consumer<UnsyncedMessage> onFree;
  private boolean entersLogs;
  private @Nullable StoredMessage message;
  private long firstHold;
  private long accepted;
  private long origin;

  UnsyncedMessage(MessageHeap heap, Consumer<UnsyncedMessage> onFree) {
    this.heap = heap;
    this.onFree = onFree;
    routing = new Routing(heap);
  }

  /**
   * Keeps a message until the sync. {@code hold} is its journal hold for the first of its durable
   * queues, or 0 if it has none.
   */
  void keep(StoredMessage kept, long hold, long acceptedAt, long from, boolean forLogs) {
    for (int i = 0; i < routing.destinations.size(); i++) {
      routing.destinations.get(i).retain();
    }
    for (int i = 0; i < routing.queues.size(); i++) {
      routing.queues.get(i).load().expect(1, kept.length());
      heap.storedBytes().add(kept.sender(), kept.length());
    }
    entersLogs = forLogs;
    message = kept.retain();
    firstHold = hold;
    accepted = acceptedAt;
    origin = from;
    heap.account().charge(MemoryUse.PROMISED, promised());
  }

  private long promised() {
    return BYTES + (long) routing.queues.size() * MessageQueue.PLACE_BYTES;
  }

  /** Publishes the message, once it is synced. */
  @Override
  public void run() {

    StoredMessage synced = Objects.requireNonNull(message);
    long hold = firstHold;
    heap.account().charge(MemoryUse.PROMISED, -promised());
    for (int i = 0; i < routing.queues.size(); i++) {
      MessageQueue queue = routing.queues.get(i);
      queue.load().expect(-1, synced.length());
      heap.storedBytes().add(synced.sender(), -synced.length());
      queue.add(synced, hold > 0 && queue.records().isDurable() ? hold++ : 0);
    }
    for (int i = 0; i < routing.destinations.size(); i++) {
      Destination to = routing.destinations.get(i);
      if (entersLogs) {
        to.appendToLogs(synced, accepted, origin);
      }
      to.release();
    }
    heap.release(synced);
    routing.clear();
    message = null;
    onFree.accept(this);
  }
}
