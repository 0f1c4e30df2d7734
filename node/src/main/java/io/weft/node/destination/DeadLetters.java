package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.node.queue.DeadLetterMoves;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.Map;

/**
 * Moves messages to {@code DLQ} and {@code ExpiryQueue}, with the properties that Artemis sets on
 * such messages.
 */
public final class DeadLetters implements DeadLetterMoves.Target {
  static final Address DLQ = new Address(Address.Kind.QUEUE, "DLQ");
  private static final String EXPIRY_QUEUE = "ExpiryQueue";
  static final String ORIGINAL_ADDRESS = "_AMQ_ORIG_ADDRESS";

  private final Destinations destinations;
  private final Router router;
  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final Store store;

  /**
   * The ids of the dead letters that plain subscribers have handed in, since a client may repeat
   * its call.
   */
  private final DuplicateIds handedIn;

  DeadLetters(
      Destinations destinations,
      Router router,
      Scheduler scheduler,
      MessageHeap heap,
      Store store) {
    this.destinations = destinations;
    this.router = router;
    this.scheduler = scheduler;
    this.heap = heap;
    this.store = store;
    long most = heap.account().heap() / 64 / DuplicateIds.ID_BYTES;
    handedIn =
        new DuplicateIds(
            store,
            heap.account(),
            Math.min(100_000, most),
            id -> new Entry.DeadLetterId(id.high(), id.low()));
  }

  public DuplicateIds handedIn() {
    return handedIn;
  }

  @Override
  public boolean take(
      DeadLetterMoves.Reason reason,
      Address from,
      StoredMessage message,
      long sourceIndex,
      Runnable remove) {
    return reason == DeadLetterMoves.Reason.EXPIRED
        ? expire(from, message, sourceIndex, remove)
        : deadLetter(from, message, sourceIndex, remove);
  }

  /**
   * Moves a message to {@code ExpiryQueue}. If that is full and paging cannot help, the message is
   * dropped, so that expired messages never crowd out live ones.
   */
  private boolean expire(Address from, StoredMessage message, long sourceIndex, Runnable remove) {
    QueueDestination target = destinations.queue(EXPIRY_QUEUE);
    MessageQueue queue = target.queue();
    boolean journalled = router.needsJournal(message);
    boolean hasRoom = journalled ? store.hasRoomFor(message.footprint()) : queue.hasHeapRoom();
    if (hasRoom && queue.hasIndexRoom(sourceIndex)) {
      return move(
          message,
          target,
          Map.of(ORIGINAL_ADDRESS, from.name(), "_AMQ_ACTUAL_EXPIRY", scheduler.now()),
          remove);
    }
    if (!hasRoom && !journalled && queue.canPage()) {
      return false;
    }
    target.warnOfFull(
        "Expired messages are dropped",
        () -> journalled && !hasRoom ? "the disk, or diskLimit, has no room" : queue.whyFull());
    remove.run();
    return true;
  }

  /**
   * Moves a message to DLQ. While DLQ is full the message stays in its own queue, so only that
   * queue's senders are held up. A full disk does not stop the move, which frees as much as it
   * takes.
   */
  private boolean deadLetter(
      Address from, StoredMessage message, long sourceIndex, Runnable remove) {
    QueueDestination target = destinations.queue(DLQ.name());
    MessageQueue queue = target.queue();
    boolean hasRoom = router.needsJournal(message) || queue.isUnderOwnLimits();
    if (hasRoom && queue.hasIndexRoom(sourceIndex)) {
      return move(message, target, Map.of(ORIGINAL_ADDRESS, from.name()), remove);
    }
    if (hasRoom || !queue.canPage()) {
      target.warnOfFull("Dead letters wait in their own queues", queue::whyFull);
    }
    return false;
  }

  /**
   * Puts a message that a plain subscriber has failed to process in DLQ, once for each id.
   *
   * @throws RefusedException if there is no room now; the subscriber keeps the message, and tries
   *     again
   */
  public void handIn(Address from, String id, StoredMessage message) throws RefusedException {
    if (handedIn.contains(from, id)) {
      return;
    }
    QueueDestination target = destinations.queue(DLQ.name());
    boolean journalled = router.needsJournal(message);
    if (journalled && !(store.hasRoomFor(message.footprint()) && store.isKeepingUp())) {
      throw new RefusedException(
          ErrorCode.LIMIT, "DLQ is full: the node's disk, or its diskLimit, has no room");
    }
    if (!target.hasRoom()
        || !move(message, target, Map.of(ORIGINAL_ADDRESS, from.name()), () -> {})) {
      throw new RefusedException(ErrorCode.LIMIT, "DLQ is full: " + target.whyFull());
    }
    handedIn.add(from, id, journalled);
  }

  /**
   * Publishes a copy of a message with added properties. The original is removed before the journal
   * copies the new one, so the heap never holds three copies.
   */
  private boolean move(
      StoredMessage message,
      QueueDestination target,
      Map<String, Object> properties,
      Runnable remove) {
    byte[] marked;
    try {
      marked = heap.view(message).rerouted(properties);
    } catch (OutOfMemoryError e) {
      // Only the copy was being made, so the node is sound.
      heap.dropEvictable();
      return false;
    }
    StoredMessage copy = heap.take(marked, 0, marked.length);
    remove.run();
    router.publish(target, copy, ClientIdentity.NODE, false);
    heap.release(copy);
    return true;
  }
}
