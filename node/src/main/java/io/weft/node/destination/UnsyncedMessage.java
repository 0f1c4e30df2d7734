package io.weft.node.destination;

import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A message that waits for a sync before any consumer may see it. The object is reused afterwards,
 * so that persistent messages make no garbage.
 */
final class UnsyncedMessage implements Runnable {
  /** The heap that an instance takes, with its place among the journal's callbacks. */
  static final int BYTES = 144;

  /** The queues that are to hold the message. */
  final List<MessageQueue> queues = new ArrayList<>();

  private final MessageHeap heap;
  private final Consumer<UnsyncedMessage> onFree;
  private @Nullable Destination destination;
  private @Nullable StoredMessage message;
  private long firstHold;
  private long accepted;
  private long origin;

  UnsyncedMessage(MessageHeap heap, Consumer<UnsyncedMessage> onFree) {
    this.heap = heap;
    this.onFree = onFree;
  }

  /**
   * Keeps a message until the sync. {@code hold} is its journal hold for the first of its durable
   * queues, or 0 if it has none.
   */
  void keep(Destination to, StoredMessage kept, long hold, long acceptedAt, long from) {
    to.retain();
    destination = to;
    message = kept.retain();
    firstHold = hold;
    accepted = acceptedAt;
    origin = from;
    heap.account().charge(MemoryUse.PROMISED, promised());
  }

  private long promised() {
    return BYTES + (long) queues.size() * MessageQueue.PLACE_BYTES;
  }

  /** Publishes the message, once it is synced. */
  @Override
  public void run() {
    Destination to = Objects.requireNonNull(destination);
    StoredMessage synced = Objects.requireNonNull(message);
    long hold = firstHold;
    heap.account().charge(MemoryUse.PROMISED, -promised());
    for (int i = 0; i < queues.size(); i++) {
      MessageQueue queue = queues.get(i);
      queue.add(synced, hold > 0 && queue.records().isDurable() ? hold++ : 0);
    }
    to.appendToLogs(synced, accepted, origin);
    heap.release(synced);
    to.release();
    queues.clear();
    destination = null;
    message = null;
    onFree.accept(this);
  }
}
