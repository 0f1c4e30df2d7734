package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.PropertyNames;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.QueueScan;
import io.weft.node.queue.QueueScan.Verdict;
import io.weft.node.queue.StoredMessage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Puts the messages that a {@link QueueScan} takes into another queue. Each is journalled there in
 * the turn that releases it here, so a crash leaves it in exactly one. For the node's thread.
 */
public final class MessageMover implements QueueScan.Judge {
  private final NamedQueues queues;
  private final Router router;
  private final MessageQueue source;
  private final @Nullable Address target;
  private final MessageHeap heap;

  private @Nullable RefusedException obstacle;

  /** Where the last message went, which is likely to be where the next one goes. */
  private @Nullable Origin lastOrigin;

  private NamedQueues.@Nullable Place last;

  /** A null {@code target} sends each message back to where it died or expired. */
  MessageMover(
      NamedQueues queues,
      Router router,
      MessageHeap heap,
      MessageQueue source,
      @Nullable Address target) {
    this.queues = queues;
    this.router = router;
    this.source = source;
    this.target = target;
    this.heap = heap;
  }

  /** Why the slice that has just ended was cut short, if it was. */
  public @Nullable RefusedException endSlice() {
    RefusedException met = obstacle;
    obstacle = null;
    lastOrigin = null;
    last = null;
    return met;
  }

  @Override
  public Verdict judge(StoredMessage message) {
    Origin origin =
        target == null
            ? Provenance.read(heap.view(message))
            : new Origin(Origin.Kind.QUEUE, target);
    if (origin == null) {
      return Verdict.DECLINE;
    }
    try {
      if (!origin.equals(lastOrigin) || last == null || last.queue().isDeleted()) {
        last = queues.placeOf(origin);
        lastOrigin = origin;
      }
      NamedQueues.Place to = last;
      if (to == null || to.queue().equals(source)) {
        return Verdict.DECLINE;
      }
      put(message, to);
      return Verdict.TAKE;
    } catch (RefusedException refusal) {
      obstacle = refusal;
      return Verdict.PAUSE;
    }
  }

  private void put(StoredMessage message, NamedQueues.Place to) throws RefusedException {
    router.checkRoomToMove(to.queue(), message);
    StoredMessage moved = withHints(message);
    router.put(to.owner(), to.queue(), moved, true);
    heap.release(moved);
  }

  /**
   * Returns the message with its group id in effect again, since the move to DLQ or ExpiryQueue hid
   * that from dispatch. The caller releases the result.
   */
  private StoredMessage withHints(StoredMessage message) {
    if (Envelope.hasHints(message.bytes(), 0)
        || heap.view(message).property(PropertyNames.GROUP_ID) == null) {
      return message.retain();
    }
    byte[] copy = Arrays.copyOf(message.bytes(), message.length());
    Envelope.showHints(copy);
    return heap.store(copy, 0, copy.length);
  }
}
