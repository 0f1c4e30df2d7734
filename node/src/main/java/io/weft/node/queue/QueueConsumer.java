package io.weft.node.queue;

import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorKey;
import io.weft.node.turn.DeliverySink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one consumer or browser of a queue: picks its next message, sends it under
 * credit, and tracks it until it is settled. For the node's thread.
 */
public final class QueueConsumer {
  private final InFlight inFlight = new InFlight();
  private final @Nullable Cursor[] cursors = new Cursor[10];
  private final List<Runnable> drains = new ArrayList<>();
  private final int id;
  private final MessageQueue queue;
  private final DeliverySink sink;
  private final @Nullable MessageSelector selector;
  private final SelectorKey[] keys;
  private final ConsumeMode consumeMode;
  private final InFlight.Action remove;
  private long credit;
  private long delivered;

  /** The client has said that its application sees the deliveries up to this one. */
  private long seen;

  /** The client's heap cannot hold a longer message. */
  private int longest = Integer.MAX_VALUE;

  private int epoch;
  private boolean attached = true;

  /**
   * Whether the consumer's next message waits for the disk, for a sync, or for other large ones to
   * leave.
   */
  private boolean waiting;

  public QueueConsumer(
      int id,
      MessageQueue queue,
      DeliverySink sink,
      @Nullable MessageSelector selector,
      ConsumeMode consumeMode) {
    this.id = id;
    this.queue = queue;
    this.sink = sink;
    this.selector = selector;
    keys = selector == null ? new SelectorKey[0] : selector.keys().toArray(new SelectorKey[0]);
    this.consumeMode = consumeMode;
    remove = queue::remove;
    queue.dispatcher.add(this);
    queue.addHolder();
  }

  boolean isBrowser() {
    return consumeMode == ConsumeMode.BROWSE;
  }

  boolean hasSelector() {
    return selector != null || longest < Integer.MAX_VALUE;
  }

  /** Takes in an {@code ACK} frame. */
  public void acknowledge(long delivery, int moreCredit) {
    inFlight.take(0, delivery, remove);
    if (moreCredit > 0) {
      credit += moreCredit;
      queue.dispatcher.wake();
    }
  }

  public void settle(long first, long last, DeliveryOutcome outcome) {
    InFlight.Action action =
        switch (outcome) {
          case ACKNOWLEDGED -> remove;
          case FAILED -> queue::fail;
          case EXPIRED -> queue::expire;
          case UNSEEN -> queue::restore;
        };
    inFlight.take(first, last, action);
  }

  public void onSeen(long delivery) {
    seen = Math.max(seen, delivery);
  }

  /**
   * Passes over longer messages from now on, and goes back for those that a higher limit admits.
   */
  public void limitSize(int length) {
    if (length > longest) {
      queue.dispatcher.reconsider();
    }
    longest = length;
  }

  /** Hands deliveries over to a global transaction. */
  public void yieldTo(long first, long last, Consumer<ClaimedDelivery> transaction) {
    inFlight.take(
        first,
        last,
        (chunk, index) -> transaction.accept(new ClaimedDelivery(queue, chunk, index)));
  }

  /** Takes back what the application never saw, and stops until there is new credit. */
  public void giveBack(long handed) {
    if (handed < delivered) {
      delivered = Math.max(0, handed);
      queue.dispatcher.groups.releaseAfter(this, delivered);
    }
    seen = Math.min(seen, delivered);
    inFlight.take(delivered + 1, Long.MAX_VALUE, queue::restore);
    credit = 0;
    epoch++;
  }

  /** Runs {@code done} once all that is ready for this consumer has been sent. */
  public void drain(Runnable done) {
    drains.add(done);
    queue.dispatcher.drain(this);
  }

  boolean finishDrains() {
    if (attached
        && credit > 0
        && ((waiting && queue.hasReady()) || !sink.hasRoom(queue.dispatcher.deferred))) {
      return false;
    }
    drains.forEach(Runnable::run);
    drains.clear();
    return true;
  }

  /** Ends deliveries. */
  public void detach() {
    attached = false;
    finishDrains();
    for (PriorityLevel level : queue.levels()) {
      Cursor cursor = cursors[level.priority];
      if (cursor != null) {
        level.close(cursor);
      }
    }
    queue.dispatcher.remove(this);
  }

  /**
   * Counts a failed delivery for each message that a cleanly closed consumer has left unsettled.
   */
  public void release() {
    inFlight.take(0, Long.MAX_VALUE, queue::fail);
    queue.removeHolder();
  }

  /**
   * Returns a lost client's unsettled deliveries to the queue. Only the oldest counts as a failure,
   * and only if the application saw it: it may be what killed the client, while the others may
   * never have arrived.
   */
  public void lose() {
    if (consumeMode == ConsumeMode.AT_MOST_ONCE) {
      inFlight.take(0, Long.MAX_VALUE, remove);
    } else {
      inFlight.take(0, Math.min(seen, inFlight.oldest()), queue::fail);
      inFlight.take(0, Long.MAX_VALUE, queue::doubt);
    }
    queue.removeHolder();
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
    if (credit <= 0 || !sink.hasRoom(queue.dispatcher.deferred)) {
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
      if (chunk.lengths[index] > longest) {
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
        if (!isGrouped || groups.claim(message.group, this, delivered + 1, chunk, index)) {
          cursor.position = chunk.base + index + 1;
          deliver(chunk, index, message);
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
    for (int index = from; index < chunk.filled && chunk.isReady(index) && credit > 0; index++) {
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
      deliver(chunk, index, message);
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
  private boolean maySend(StoredMessage message, long hold) {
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

  private void deliver(Chunk chunk, int index, StoredMessage message) {
    delivered++;
    credit -= FrameKind.cost(message.length);
    long messageId = chunk.ids[index];
    int count = chunk.deliveryCount(index);
    if (sink.isLarge(message.length)) {
      MessageHeap heap = queue.context.heap();
      heap.pin(message);
      ByteBuffer bytes = ByteBuffer.wrap(message.bytes, 0, message.length);
      sink.deliverLarge(id, epoch, delivered, messageId, count, bytes, () -> heap.unpin(message));
    } else {
      sink.deliver(id, epoch, delivered, messageId, count, message.bytes, message.length);
    }
    if (!isBrowser()) {
      queue.take(chunk, index);
      inFlight.add(delivered, chunk, index);
    }
  }
}
