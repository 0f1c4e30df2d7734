package io.weft.node.destination;

import io.weft.core.message.Envelope;
import io.weft.core.message.PropertyNames;
import io.weft.node.queue.Heap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Stored;
import io.weft.node.store.Store;
import io.weft.node.turn.Agenda;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Puts messages where they belong. A persistent one is journalled first, and no consumer sees it
 * until that is synced, so that a send which is repeated after a crash cannot arrive twice.
 */
public final class Publisher {
  private final List<MessageQueue> targets = new ArrayList<>();
  private final DuplicateIds duplicateIds;
  private final Agenda agenda;
  private final Heap heap;
  private final Store store;

  Publisher(Agenda agenda, Heap heap, Store store, long idCacheSize) {
    this.agenda = agenda;
    this.heap = heap;
    this.store = store;
    duplicateIds = new DuplicateIds(store, idCacheSize);
  }

  public DuplicateIds duplicateIds() {
    return duplicateIds;
  }

  public boolean needsJournal(Stored message) {
    return store.isDurable() && Envelope.isPersistent(message.bytes(), 0);
  }

  /**
   * Publishes a message, unless its duplicate id has been seen there.
   *
   * @param afterSync whether even a non-persistent one waits for the sync, as a transaction's must
   */
  public void publish(Destination destination, Stored message, Sender sender, boolean afterSync) {
    boolean journalled = needsJournal(message);
    Object id = heap.hint(message, PropertyNames.DUPLICATE_ID);
    if (id != null && !duplicateIds.add(destination.address(), id, journalled)) {
      return;
    }
    boolean waits = journalled || (afterSync && store.isDurable());
    if (!waits && destination instanceof QueueDestination only) {
      only.queue().add(message, 0);
      return;
    }
    targets.clear();
    destination.addQueues(message, sender, targets);
    long accepted = agenda.stamp();
    if (waits) {
      publishAfterSync(destination, message, journalled, accepted, sender.origin());
      return;
    }
    for (int i = 0; i < targets.size(); i++) {
      targets.get(i).add(message, 0);
    }
    destination.appendToLogs(message, accepted, sender.origin());
  }

  private void publishAfterSync(
      Destination destination, Stored message, boolean journalled, long accepted, long origin) {
    List<MessageQueue> queues = List.copyOf(targets);
    long[] durable = new long[queues.size()];
    int count = 0;
    for (MessageQueue queue : queues) {
      if (journalled && queue.records().isDurable()) {
        durable[count++] = queue.records().define();
      }
    }
    long first =
        count == 0
            ? 0
            : store.addMessage(Arrays.copyOf(durable, count), message.bytes(), message.length());
    destination.retain();
    message.retain();
    store.whenSynced(
        () -> {
          long hold = first;
          for (MessageQueue queue : queues) {
            queue.add(message, journalled && queue.records().isDurable() ? hold++ : 0);
          }
          destination.appendToLogs(message, accepted, origin);
          heap.release(message);
          destination.release();
        });
  }
}
