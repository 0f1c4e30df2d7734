package io.weft.node.queue;

import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.selector.MessageSelector;
import io.weft.node.store.MessageOutline;
import io.weft.node.store.Store;
import io.weft.node.turn.DeliverySink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one consumer or browser: sends it messages under credit, and tracks each until
 * it is settled. It has a {@link QueueReader} in each of its queues, which is one unless its name
 * is a composite or a wildcard. For the node's thread.
 */
public final class QueueConsumer {
  private static final InFlight.Action REMOVE =
      (chunk, index) -> chunk.queue().remove(chunk, index);
  private static final InFlight.Action RESTORE =
      (chunk, index) -> chunk.queue().restore(chunk, index);

  final ConsumerOptions options;

  /** Whether an exclusive consumer waits for this one to settle its deliveries. */
  boolean isAwaited;

  private final InFlight inFlight = new InFlight();
  private final List<QueueReader> readers = new ArrayList<>(1);
  private final List<Runnable> drains = new ArrayList<>();

  /** The readers whose dispatchers have yet to say that a drain is over. */
  private final Set<QueueReader> undrained = new HashSet<>(2);

  private final int id;
  private final DeliverySink sink;
  private final InFlight.Action fail;
  private long credit;
  private long delivered;

  /** The client has said that its application sees the deliveries up to this one. */
  private long seen;

  /** The client's heap cannot hold a longer message. */
  private int longest = Integer.MAX_VALUE;

  private int epoch;
  private boolean attached = true;

  /** While it reads from a bypass it gets nothing from here, and keeps its credit for later. */
  private boolean isSuspended;

  /** The store that has yet to confirm that the node leads; see {@link #awaitLead}. */
  private @Nullable Store unconfirmed;

  private Runnable onGiveBack = () -> {};

  /** The position of the reader that was last woken first. */
  private int firstWoken;

  private boolean announcesFirstDeliveries;

  public QueueConsumer(int id, DeliverySink sink, ConsumerOptions options) {
    this.id = id;
    this.sink = sink;
    this.options = options;
    fail = (chunk, index) -> chunk.queue().fail(chunk, index, options);
  }

  /** Starts to take the messages of a queue that a selector matches. */
  public void read(MessageQueue queue, @Nullable MessageSelector selector) {
    if (readers.size() == 1) {
      readers.get(0).queue.fence("a consumer reads other queues too");
    }
    QueueReader reader = new QueueReader(this, queue, sink, selector);
    readers.add(reader);
    queue.dispatcher.add(reader);
    queue.addHolder();
    onPolicyOf(queue);
  }

  /**
   * Holds back deliveries and drains until the node is known to lead still. A leader that was
   * deposed unawares has messages that were consumed since, and lacks those that were sent since.
   */
  public void awaitLead(Store store, Runnable onConfirmed) {
    unconfirmed = store;
    store.whenStillLeading(
        () -> {
          unconfirmed = null;
          onConfirmed.run();
          wake();
        });
  }

  /** Leaves a queue that has been deleted, and so has no message with this consumer. */
  public void forget(MessageQueue queue) {
    QueueReader reader =
        readers.stream().filter(each -> each.queue == queue).findAny().orElseThrow();
    readers.remove(reader);
    reader.close();
    onDrained(reader);
  }

  /**
   * Tells the client if the queue allows only one attempt. The client then sends {@code Seen} for
   * first deliveries too, so that a crash counts as that attempt.
   */
  void onPolicyOf(MessageQueue queue) {
    RedeliveryPolicy policy = queue.redeliveryFor(options);
    if (!announcesFirstDeliveries && !isBrowser() && policy.isSpent(1)) {
      announcesFirstDeliveries = true;
      sink.tellPolicy(id, policy);
    }
  }

  boolean isBrowser() {
    return options.mode() == ConsumeMode.BROWSE;
  }

  boolean hasCredit() {
    return credit > 0 && !isSuspended && unconfirmed == null;
  }

  public boolean reads(MessageQueue queue) {
    return readers.stream().anyMatch(reader -> reader.queue == queue);
  }

  boolean readsSeveral() {
    return readers.size() > 1;
  }

  /** How many of a user's {@link StoredBytes} these deliveries are. */
  public long bytesOf(String user, long first, long last) {
    return inFlight.bytesOf(MessageOutline.hash(user), first, last);
  }

  public int id() {
    return id;
  }

  public boolean isAtMostOnce() {
    return options.mode() == ConsumeMode.AT_MOST_ONCE;
  }

  public DeliverySink sink() {
    return sink;
  }

  /** Stops deliveries for a bypass, and returns the number of the last. */
  public long suspend() {
    isSuspended = true;
    return delivered;
  }

  /**
   * Until it resumes, has something run if the consumer gives back what it has fetched, or goes.
   */
  public void onGiveBack(Runnable listener) {
    onGiveBack = listener;
  }

  /** Goes on after a bypass. */
  public void resume() {
    isSuspended = false;
    onGiveBack = () -> {};
    wake();
  }

  /** Passes over the numbers of messages that came by a bypass and have been acknowledged. */
  public void skipTo(long lastNumber) {
    delivered = Math.max(delivered, lastNumber);
  }

  void adopt(Chunk chunk, int index) {
    inFlight.add(++delivered, chunk, index);
  }

  boolean tryDeliver(Chunk chunk, int index) {
    StoredMessage message = chunk.message(index);
    QueueReader reader = readers.size() == 1 ? readers.get(0) : null;
    if (message == null || reader == null || !reader.maySend(message, chunk.ids[index])) {
      return false;
    }
    deliver(reader, chunk, index, message);
    return true;
  }

  int longest() {
    return longest;
  }

  long nextDelivery() {
    return delivered + 1;
  }

  /** How many more messages the consumer would take before one of a lower priority gets any. */
  long reserved() {
    return Math.max(0, (long) options.prefetch() - inFlight.size());
  }

  boolean isSettled() {
    return inFlight.size() == 0;
  }

  private void take(long first, long last, InFlight.Action action) {
    inFlight.take(first, last, action);
    if (isAwaited && isSettled()) {
      isAwaited = false;
      wake();
    }
  }

  /** Takes in an {@code ACK} frame. */
  public void acknowledge(long delivery, int moreCredit) {
    take(0, delivery, REMOVE);
    if (moreCredit > 0) {
      credit += moreCredit;
      wake();
    }
  }

  /**
   * The first queue to be woken may take all of the credit, so the queues that have messages take
   * turns at being first.
   */
  private void wake() {
    int count = readers.size();
    if (count == 1) {
      readers.get(0).queue.dispatcher.wake();
      return;
    }
    int start = firstWoken + 1;
    boolean isFirst = true;
    for (int i = 0; i < count; i++) {
      int position = (start + i) % count;
      MessageQueue queue = readers.get(position).queue;
      if (queue.hasReady()) {
        firstWoken = isFirst ? position : firstWoken;
        isFirst = false;
        queue.dispatcher.wake();
      }
    }
  }

  public void settle(long first, long last, DeliveryOutcome outcome) {
    InFlight.Action action =
        switch (outcome) {
          case ACKNOWLEDGED -> REMOVE;
          case FAILED -> fail;
          case EXPIRED -> (chunk, index) -> chunk.queue().expire(chunk, index);
          case UNSEEN -> RESTORE;
        };
    take(first, last, action);
  }

  public void onSeen(long delivery) {
    seen = Math.max(seen, delivery);
  }

  /**
   * Passes over longer messages from now on, and goes back for those that a higher limit admits.
   */
  public void limitSize(int length) {
    for (QueueReader reader : readers) {
      if (length > longest) {
        reader.queue.dispatcher.reconsider();
      } else {
        reader.queue.dispatcher.wake();
      }
    }
    longest = length;
  }

  /** Hands deliveries over to a global transaction. */
  public void yieldTo(long first, long last, Consumer<ClaimedDelivery> transaction) {
    take(
        first,
        last,
        (chunk, index) -> transaction.accept(new ClaimedDelivery(chunk, index, options)));
  }

  /** Takes back what the application never saw, and stops until there is new credit. */
  public void giveBack(long handed) {
    if (handed < delivered) {
      delivered = Math.max(0, handed);
      readers.forEach(reader -> reader.queue.dispatcher.groups.releaseAfter(reader, delivered));
    }
    seen = Math.min(seen, delivered);
    take(delivered + 1, Long.MAX_VALUE, RESTORE);
    credit = 0;
    epoch++;
    onGiveBack.run();
  }

  /** Runs {@code done} once all that is ready for this consumer has been sent. */
  public void drain(Runnable done) {
    if (unconfirmed != null) {
      unconfirmed.whenStillLeading(() -> drain(done));
      return;
    }
    for (int i = 0; attached && i < readers.size(); i++) {
      Bypass bypass = readers.get(i).queue.bypass;
      if (bypass != null && bypass.isFencing()) {
        bypass.afterFence(() -> drain(done));
        return;
      }
    }
    drains.add(done);
    for (int i = 0; attached && i < readers.size(); i++) {
      QueueReader reader = readers.get(i);
      if ((readers.size() == 1 || reader.queue.hasReady()) && undrained.add(reader)) {
        reader.queue.dispatcher.drain(reader);
      }
    }
    finishDrains();
  }

  void onDrained(QueueReader reader) {
    undrained.remove(reader);
    finishDrains();
  }

  private void finishDrains() {
    if (undrained.isEmpty()) {
      drains.forEach(Runnable::run);
      drains.clear();
    }
  }

  /** Ends deliveries. */
  public void detach() {
    attached = false;
    onGiveBack.run();
    undrained.clear();
    finishDrains();
    readers.forEach(QueueReader::close);
  }

  /**
   * Counts a failed delivery for each message that a cleanly closed consumer has left unsettled.
   */
  public void release() {
    take(0, Long.MAX_VALUE, fail);
    readers.forEach(reader -> reader.queue.removeHolder());
  }

  /**
   * Returns a lost client's unsettled deliveries to the queue. Only the oldest counts as a failure,
   * and only if the application saw it: it may be what killed the client, while the others may
   * never have arrived.
   */
  public void lose() {
    if (isAtMostOnce()) {
      take(0, Long.MAX_VALUE, REMOVE);
    } else {
      take(0, Math.min(seen, inFlight.oldest()), fail);
      take(0, Long.MAX_VALUE, (chunk, index) -> chunk.queue().doubt(chunk, index));
    }
    release();
  }

  void deliver(QueueReader from, Chunk chunk, int index, StoredMessage message) {
    delivered++;
    credit -= FrameKind.cost(message.length);
    long messageId = chunk.ids[index];
    int count = chunk.deliveryCount(index);
    if (sink.isLarge(message.length)) {
      MessageHeap heap = from.queue.context.heap();
      heap.pin(message);
      ByteBuffer bytes = ByteBuffer.wrap(message.bytes, 0, message.length);
      sink.deliverLarge(id, epoch, delivered, messageId, count, bytes, () -> heap.unpin(message));
    } else {
      sink.deliver(id, epoch, delivered, messageId, count, message.bytes, message.length);
    }
    if (!isBrowser()) {
      from.queue.take(chunk, index);
      inFlight.add(delivered, chunk, index);
    }
  }
}
