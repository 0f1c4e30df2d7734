package io.weft.node.destination;

import io.weft.core.message.Envelope;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.LogOnce;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The one way into a destination, except in recovery: it routes each message to its queues and
 * topic logs. A persistent message is journalled first, and no consumer sees it until that is
 * synced, so that a send which is repeated after a crash cannot arrive twice.
 */
public final class Router {
  private static final int MOST_SPARES = 4096;

  private final List<MessageQueue> targets = new ArrayList<>();
  private final ArrayDeque<UnsyncedMessage> spares = new ArrayDeque<>();
  private final Consumer<UnsyncedMessage> onFree = this::free;
  private final DuplicateIds duplicateIds;
  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final Store store;
  private long[] durable = {};

  public Router(Scheduler scheduler, MessageHeap heap, Store store, long idCacheSize) {
    this.scheduler = scheduler;
    this.heap = heap;
    this.store = store;
    duplicateIds = new DuplicateIds(store, heap.account(), fitInHeap(idCacheSize), id -> id);
  }

  /**
   * Caps the number of duplicate ids. They are never evicted to free memory, so they may take at
   * most a quarter of the heap. They also leave a quarter for a transaction with the largest
   * message, which needs two copies of it.
   */
  private long fitInHeap(long idCacheSize) {
    MemoryAccount account = heap.account();
    long quarter = account.heap() / 4;
    long besideTransaction = account.limit() - quarter - account.heap() / 32;
    long most = Math.max(quarter / 4, Math.min(quarter, besideTransaction)) / DuplicateIds.ID_BYTES;
    if (idCacheSize > most) {
      LogOnce.inform(
          LogOnce.LOG,
          "The node remembers at most "
              + most
              + " duplicate ids, fewer than idCacheSize, since its heap has no room for more");
    }
    return Math.min(idCacheSize, most);
  }

  public DuplicateIds duplicateIds() {
    return duplicateIds;
  }

  public boolean needsJournal(StoredMessage message) {
    return store.isDurable() && Envelope.isPersistent(message.bytes(), 0);
  }

  /** The further heap that publishing a message may take for a while, at the most. */
  public long costOf(Destination destination, StoredMessage message) {
    return (store.isDurable() ? UnsyncedMessage.BYTES : 0)
        + (needsJournal(message) ? message.length() : 0)
        + (long) destination.countQueues() * MessageQueue.PLACE_BYTES;
  }

  /**
   * Publishes a message, unless its duplicate id has been seen there.
   *
   * @param afterSync whether even a non-persistent one waits for the sync, as a transaction's must
   */
  public void publish(
      Destination destination, StoredMessage message, ClientIdentity sender, boolean afterSync) {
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
    if (waits) {
      publishAfterSync(destination, message, sender, journalled);
      return;
    }
    targets.clear();
    destination.addQueues(message, sender, targets);
    for (int i = 0; i < targets.size(); i++) {
      targets.get(i).add(message, 0);
    }
    destination.appendToLogs(message, scheduler.stamp(), sender.origin());
  }

  /**
   * Whether a message that is still in its frame needs no queue, journal or timer, and so may go by
   * {@link #publishToLog} without being stored first.
   */
  public boolean needsOnlyLog(Destination destination, byte[] bytes, int offset) {
    return destination instanceof Topic topic && topic.needsOnlyLog(bytes, offset);
  }

  /** Publishes a message that {@link #needsOnlyLog}. */
  public void publishToLog(
      Destination destination, byte[] bytes, int offset, int length, ClientIdentity sender) {
    ((Topic) destination).appendToLog(bytes, offset, length, sender.origin());
  }

  /** Refuses to move a message to a queue that is full, or to journal it on a disk that is. */
  void checkRoomToMove(QueueDestination to, StoredMessage message) throws RefusedException {
    if (!to.hasRoom()) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The "
              + to.address()
              + " is full: "
              + to.whyFull()
              + ". Consume from it, or raise that limit");
    }
    if (needsJournal(message) && !(store.isKeepingUp() && store.hasRoomFor(message.footprint()))) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node's disk has no room for the messages. Free some, or raise its diskLimit");
    }
  }

  /**
   * Publishes a message that an operator moves. Its duplicate id is not checked, since the queue
   * may have seen this very message before.
   */
  void move(QueueDestination to, StoredMessage message) {
    publishAfterSync(to, message, ClientIdentity.NODE, needsJournal(message));
  }

  private void publishAfterSync(
      Destination destination, StoredMessage message, ClientIdentity sender, boolean journalled) {
    UnsyncedMessage waiting =
        spares.isEmpty() ? new UnsyncedMessage(heap, onFree) : spares.removeLast();
    destination.addQueues(message, sender, waiting.queues);
    long hold = journalled ? journal(message, waiting.queues) : 0;
    waiting.keep(destination, message, hold, scheduler.stamp(), sender.origin());
    store.whenSynced(waiting);
  }

  private long journal(StoredMessage message, List<MessageQueue> queues) {
    if (durable.length < queues.size()) {
      durable = new long[2 * queues.size()];
    }
    int count = 0;
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).records().isDurable()) {
        durable[count++] = queues.get(i).records().define();
      }
    }
    return count == 0 ? 0 : store.addMessage(durable, count, message.bytes(), message.length());
  }

  private void free(UnsyncedMessage done) {
    if (spares.size() < MOST_SPARES) {
      spares.add(done);
    }
  }
}
