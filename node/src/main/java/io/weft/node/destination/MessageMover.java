package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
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
  private final String target;
  private final MessageHeap heap;

  private @Nullable RefusedException obstacle;

  /** The queue of the last message, which is likely to be that of the next. */
  private @Nullable QueueDestination last;

  /** An empty {@code target} sends each message back to where it died or expired. */
  MessageMover(
      NamedQueues queues, Router router, MessageHeap heap, MessageQueue source, String target) {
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
    last = null;
    return met;
  }

  @Override
  public Verdict judge(StoredMessage message) {
    String name = target.isEmpty() ? originOf(heap.view(message)) : target;
    if (name.isEmpty()) {
      return Verdict.DECLINE;
    }
    try {
      QueueDestination to = last;
      if (to == null || to.isDeleted() || !to.address().name().equals(name)) {
        to = queues.queue(queues.permitted(name, Right.MANAGE));
        last = to;
      }
      if (to.queue().equals(source)) {
        return Verdict.DECLINE;
      }
      put(message, to);
      return Verdict.TAKE;
    } catch (RefusedException refusal) {
      obstacle = refusal;
      return Verdict.PAUSE;
    }
  }

  /**
   * The queue that a dead or expired message came from, or an empty string. Its {@code
   * _AMQ_ORIG_ADDRESS} holds only a name, which is a queue's only if the message was sent to a
   * queue.
   */
  private static String originOf(MessageView message) {
    Address sentTo = message.destination();
    return sentTo != null
            && sentTo.kind() == Address.Kind.QUEUE
            && message.property(DeadLetters.ORIGINAL_ADDRESS) instanceof String name
            && name.length() <= Address.LONGEST_NAME
        ? name
        : "";
  }

  private void put(StoredMessage message, QueueDestination to) throws RefusedException {
    router.checkRoomToMove(to, message);
    StoredMessage moved = withHints(message);
    router.move(to, moved);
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
