package io.weft.node.queue;

import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorKey;
import io.weft.node.turn.DeliverySink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's place in one queue: it picks that consumer's next message there. For the node's
 * thread.
 */
final class QueueReader {
  final QueueConsumer consumer;
  final MessageQueue queue;

  private final @Nullable Cursor[] cursors = new Cursor[MessageQueue.PRIORITIES];
  private final DeliverySink sink;
  private final @Nullable MessageSelector selector;
  private final SelectorKey[] keys;

  /** Whether the next message waits for the disk, for a sync, or for other large ones to leave. */
  private boolean waiting;

  QueueReader(
      QueueConsumer consumer,
      MessageQueue queue,
      DeliverySink sink,
      @Nullable MessageSelector selector) {
    this.consumer = consumer;
    this.queue = queue;
    this.sink = sink;
    this.selector = selector;
    keys = selector == null ? new SelectorKey[0] : selector.keys().toArray(new SelectorKey[0]);
  }

  boolean isBrowser() {
    return consumer.isBrowser();
  }

  boolean hasSelector() {
    return selector != null || consumer.longest() < Integer.MAX_VALUE;
  }

  /** Whether this reader is known to want every message that another does. */
  boolean wantsAllOf(QueueReader other) {
    return consumer.longest() >= other.consumer.longest()
        && (selector == null
            || (other.selector != null && selector.text().equals(other.selector.text())));
  }

  /**
   * Whether the consumer has been sent all that it can be from this queue. If not, the dispatcher
   * runs again.
   */
  boolean isDrained() {
    return !consumer.hasCredit()
        || (!(waiting && queue.hasReady()) && sink.hasRoom(queue.dispatcher.deferred));
  }

  /** Notes that the dispatcher has nothing for this reader, whatever it was waiting for. */
  void onPassedOver() {
    waiting = false;
  }

  void close() {
    for (PriorityLevel level : queue.levels()) {
      Cursor cursor = cursors[level.priority];
      if (cursor != null) {
        level.close(cursor);
      }
    }
    queue.dispatcher.remove(this);
  }

  /** Whether to go back for a message that has become ready behind the cursor. */
  boolean wouldReturnFor(Chunk chunk, int index) {
    StoredMessage message = chunk.message(index);
    return !isBrowser()
        && narrow(chunk, 1L << index) != 0
        && (message == null || selects(message, chunk.deliveryCount(index)));
  }

  /** Narrows a mask of places to those that the selector may match, going by their tags. */
  long narrow(Chunk chunk, long places) {
    if (keys.length == 0 || !(chunk.hasTags() || SelectorTags.mayGrow(queue.context.heap()))) {
      return places;
    }
    long left = places;
    for (int i = 0; i < keys.length && left != 0; i++) {
      left = chunk.tags().narrow(chunk, left, keys[i], queue.context.heap());
    }
    return left;
  }

  private boolean selects(StoredMessage message, int deliveryCount) {
    return selector == null || selector.matches(queue.context.heap().view(message), deliveryCount);
  }

  /**
   * Sends the best ready message that is for this consumer, if it has credit and there is one. A
   * queue's only consumer may be sent several.
   */
  boolean deliverNext() {
    if (!consumer.hasCredit() || !sink.hasRoom(queue.dispatcher.deferred)) {
      return false;
    }
    List<PriorityLevel> levels = queue.levels();
    waiting = false;
    for (int i = 0; i < levels.size() && !waiting; i++) {
      if (deliverFrom(levels.get(i))) {
        return true;
      }
    }
    if (!waiting) {
      queue.onCaughtUp();
    }
    return false;
  }

  private boolean deliverFrom(PriorityLevel level) {
    Cursor cursor = cursors[level.priority];
    if (cursor == null) {
      cursor = level.open(this);
      cursors[level.priority] = cursor;
    }
    for (Chunk chunk = seek(level, cursor); chunk != null; chunk = seek(level, cursor)) {
      int index = cursor.index();
      StoredMessage message = chunk.message(index);
      if (queue.hasExpired(chunk, index)) {
        queue.expire(chunk, index);
        // That may have freed the chunk, and the place is not ready any more.
        continue;
      }
      if (chunk.lengths[index] > consumer.longest()) {
        cursor.position++;
        continue;
      }
      if (message == null) {
        waiting = true;
        if (hasRoomFor(chunk.lengths[index])) {
          queue.pageReader.loadFrom(chunk, index);
        }
        return false;
      }
      if (selects(message, chunk.deliveryCount(index))) {
        waiting = !maySend(message, chunk.ids[index]);
        if (waiting) {
          return false;
        }
        boolean isGrouped = message.group != 0 && !isBrowser();
        MessageGroups groups = queue.dispatcher.groups;
        if (!isGrouped
            || groups.claim(message.group, this, consumer.nextDelivery(), chunk, index)) {
          cursor.position = chunk.base + index + 1;
          consumer.deliver(this, chunk, index, message);
          if (isGrouped) {
            closeGroupIfLast(message, chunk);
          } else if (queue.dispatcher.hasOneConsumer() && !hasSelector()) {
            deliverRun(cursor, chunk, index + 1);
          }
          return true;
        }
        groups.enforceLimits();
      }
      cursor.position++;
    }
    return false;
  }

  /**
   * Sends the messages that follow in a chunk without a search for each, up to the first that needs
   * any care: one that is large, journalled, paged out, in a group or expired.
   */
  private void deliverRun(Cursor cursor, Chunk chunk, int from) {
    for (int index = from;
        index < chunk.filled && chunk.isReady(index) && consumer.hasCredit();
        index++) {
      StoredMessage message = chunk.message(index);
      if (message == null
          || message.length >= FrameWriter.MIN_LARGE_MESSAGE
          || message.group != 0
          || chunk.ids[index] > 0
          || queue.hasExpired(chunk, index)
          || !sink.hasRoom(queue.dispatcher.deferred)) {
        return;
      }
      cursor.position++;
      consumer.deliver(this, chunk, index, message);
    }
  }

  private static @Nullable Chunk seek(PriorityLevel level, Cursor cursor) {
    cursor.resumeIfDone();
    return level.seek(cursor);
  }

  private boolean hasRoomFor(int length) {
    return !sink.isLarge(length) || sink.hasRoomForLargeMessage(queue.dispatcher.deferred);
  }

  /** Whether a message may be sent now. If not, the dispatcher is woken when it may. */
  boolean maySend(StoredMessage message, long hold) {
    return hasRoomFor(message.length)
        && (isBrowser() || queue.records().expose(hold))
        && (!sink.isLarge(message.length)
            || queue.context.heap().mayPin(message, queue.dispatcher.wake));
  }

  private void closeGroupIfLast(StoredMessage message, Chunk chunk) {
    MessageGroups groups = queue.dispatcher.groups;
    if (queue.context.heap().hint(message, PropertyNames.GROUP_SEQUENCE) instanceof Number sequence
        && sequence.longValue() == -1) {
      groups.close(message.group, chunk);
    }
    groups.enforceLimits();
  }
}
