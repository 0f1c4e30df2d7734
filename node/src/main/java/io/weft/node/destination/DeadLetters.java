package io.weft.node.destination;

import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.node.policy.LetterQueue;
import io.weft.node.queue.DeadLetterMoves;
import io.weft.node.queue.DeadLetterMoves.Reason;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.function.BooleanSupplier;

/** Moves messages to the dead-letter and expiry queues that their policies name. */
public final class DeadLetters implements DeadLetterMoves.Target {
  private static final String NO_DISK = "the disk, or diskLimit, has no room for more of it";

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
      Reason reason, MessageQueue from, StoredMessage message, int failures, Runnable remove) {
    LetterQueue letters =
        reason == Reason.EXPIRED ? from.policy().expired() : from.policy().deadLetters();
    Address address = letters.of(from.origin().address());
    if (address == null) {
      remove.run();
      return true;
    }
    QueueDestination target = destinations.homes().queueToMoveTo(address);
    BooleanSupplier move =
        () -> move(new Letter(message, from.origin(), reason, failures), target, remove);
    return reason == Reason.EXPIRED
        ? expire(target, message, from.indexBytes(), move, remove)
        : deadLetter(target, message, from.indexBytes(), move);
  }

  private record Letter(StoredMessage message, Origin origin, Reason reason, int attempts) {}

  /**
   * Moves a message to an expiry queue. If that is full and paging cannot help, the message is
   * dropped, so that expired messages never crowd out live ones.
   */
  private boolean expire(
      QueueDestination target,
      StoredMessage message,
      long sourceIndex,
      BooleanSupplier move,
      Runnable remove) {
    MessageQueue queue = target.queue();
    boolean journalled = router.needsJournal(message);
    boolean hasRoom =
        journalled
            ? store.hasRoomFor(message.footprint() + queue.load().diskLeftToOthers())
            : queue.hasHeapRoom();
    if (!queue.load().isAtQuota()) {
      if (hasRoom && queue.hasIndexRoom(sourceIndex)) {
        return move.getAsBoolean();
      }
      if (!hasRoom && !journalled && queue.canPage()) {
        return false;
      }
    }
    target.warnOfFull(
        "Expired messages are dropped", () -> journalled && !hasRoom ? NO_DISK : queue.whyFull());
    remove.run();
    return true;
  }

  /**
   * Moves a message to a dead-letter queue. While that is full the message stays in its own queue,
   * so only that queue's senders are held up. A full disk alone does not stop the move, which frees
   * as much as it takes.
   */
  private boolean deadLetter(
      QueueDestination target, StoredMessage message, long sourceIndex, BooleanSupplier move) {
    MessageQueue queue = target.queue();
    boolean journalled = router.needsJournal(message);
    boolean isOverDiskShare =
        journalled
            && !store.hasRoomFor(queue.load().diskLeftToOthers())
            && queue.load().journalled() > store.usage().limit() / 2;
    boolean hasRoom = journalled || queue.isUnderOwnLimits();
    if (hasRoom
        && queue.hasIndexRoom(sourceIndex)
        && !queue.load().isAtQuota()
        && !isOverDiskShare) {
      return move.getAsBoolean();
    }
    if (hasRoom || !queue.canPage()) {
      target.warnOfFull(
          "Dead letters wait in their own queues",
          () -> isOverDiskShare ? NO_DISK : queue.whyFull());
    }
    return false;
  }

  /**
   * Dead-letters a message that a plain subscriber has failed to process, once for each id.
   *
   * @throws RefusedException if there is no room now; the subscriber keeps the message, and tries
   *     again
   */
  public void handIn(
      DestinationName from, String id, StoredMessage message, int attempts, UserAccount subscriber)
      throws RefusedException {
    Address address =
        destinations.policies().of(from.parts().get(0).address()).deadLetters().of(from.address());
    if (address == null || handedIn.contains(from.address(), id)) {
      return;
    }
    String overLimit = router.admission().whyOverLimit(subscriber, 0);
    if (overLimit != null) {
      throw new RefusedException(ErrorCode.LIMIT, address.name() + " has no room: " + overLimit);
    }
    QueueDestination target = destinations.homes().queueToMoveTo(address);
    boolean journalled = router.needsJournal(message);
    if (journalled
        && !(router.admission().whyNoDisk(target, message.footprint()) == null
            && store.isKeepingUp())) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          address.name() + " is full: the node's disk, or its diskLimit, has no room");
    }
    Letter letter =
        new Letter(
            message,
            new Origin(Origin.Kind.SUBSCRIBER, from.address()),
            Reason.UNDELIVERABLE,
            attempts);
    if (target.queue().isFull() || !move(letter, target, () -> {})) {
      throw new RefusedException(ErrorCode.LIMIT, address.name() + " is full: " + target.whyFull());
    }
    handedIn.add(from.address(), id, journalled);
  }

  /**
   * Publishes a copy of a message with its provenance. The original is removed before the journal
   * copies the new one, so the heap never holds three copies.
   */
  private boolean move(Letter letter, QueueDestination target, Runnable remove) {
    byte[] marked;
    try {
      marked =
          Provenance.mark(
              heap.view(letter.message()),
              letter.origin(),
              letter.reason(),
              letter.attempts(),
              scheduler.now());
    } catch (OutOfMemoryError e) {
      // Only the copy was being made, so the node is sound.
      heap.dropEvictable();
      return false;
    }
    StoredMessage copy = heap.take(marked, 0, marked.length);
    remove.run();
    router.put(target, target.queue(), copy, false);
    heap.release(copy);
    return true;
  }
}
