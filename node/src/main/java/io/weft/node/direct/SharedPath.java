package io.weft.node.direct;

import io.weft.core.message.Envelope;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.turn.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A path on one host, whose memory the node holds too. For the node's thread. */
final class SharedPath extends DirectPath {
  final PathSource.Memory memory;
  final PathRing ring;

  /** The marks at the last {@link #measure}, and how many messages had passed each by then. */
  private long head;

  private long acknowledged;
  private long sent;
  private long consumed;
  private long waitingBytes;
  private boolean isClosed;

  /**
   * What a closed ring holds from {@code start} on. The caller holds a reference to each copy.
   *
   * @param isWhole false if a client has damaged the ring or the marks, so that the copies stop
   *     short
   */
  record Unacked(long start, Collection<Copy> copies, boolean isWhole) {}

  SharedPath(
      PathProducer producer,
      PathConsumer consumer,
      PathSource.Memory memory,
      long firstId,
      PathRules rules,
      Scheduler scheduler) {
    super(
        producer,
        consumer,
        new PathOffer(memory.descriptor(PathEnd.Role.CONSUMER), firstId, rules),
        new PathOffer(memory.descriptor(PathEnd.Role.PRODUCER), firstId, rules),
        scheduler);

    this.memory = memory;
    ring = new PathRing(memory.ring(), memory.receipts());
  }

  @Override
  void measure() {
    long latest = ring.acknowledged();
    boolean isWaiting = latest == acknowledged && acknowledged != head;
    waitingSince = isWaiting ? waitingSince : scheduler.now();
    if (!isClosed) {
      moveHead(ring.head());
    }
    int bytes = Mark.bytesBetween(latest, head);
    // A client that scribbles on its marks must not put a backlog into the statistics.
    if (bytes >= 0 && Mark.recordsBetween(latest, head) <= Math.min(sent, bytes / Envelope.SIZE)) {
      acknowledged = latest;
      consumed = sent - Mark.recordsBetween(latest, head);
      waitingBytes = bytes - depth() * PathRing.HEADER;
    } else {
      consumed = sent;
      waitingBytes = 0;
    }
  }

  private void moveHead(long newHead) {
    sent += Mark.recordsBetween(head, newHead);
    head = newHead;
  }

  @Override
  long sent() {
    return sent;
  }

  @Override
  long consumed() {
    return consumed;
  }

  @Override
  long depth() {
    return sent - consumed;
  }

  @Override
  long bytes() {
    return waitingBytes;
  }

  /** Lets the producer publish no more, and returns the final head. */
  long closeHead() {
    isClosed = true;
    moveHead(ring.closeHead());
    return head;
  }

  /**
   * Copies the messages that have not been acknowledged, up to the final head.
   *
   * <p>Consumers go on acknowledging, and the producer may still write over what that frees. So a
   * copy counts only if its record is unacknowledged after it was made.
   */
  Unacked copyUnacked(long end, LongSupplier acknowledgedNow, MessageHeap heap) {
    List<Copy> copies = new ArrayList<>();
    long start = acknowledgedNow.getAsLong();
    long mark = start;
    long stamp = Long.MIN_VALUE;
    // Each pass moves the mark on, so the ring's capacity bounds the work whatever a client writes.
    while (isWithin(mark, end, ring.capacity()) && Mark.bytesBetween(mark, end) > 0) {
      stamp = Math.max(stamp, ring.stampAt(mark));
      StoredMessage message = copy(mark, end, heap);
      long latest = acknowledgedNow.getAsLong();
      if (isWithin(latest, end, Mark.bytesBetween(mark, end) - 1)) {
        copies.forEach(copy -> heap.release(copy.message()));
        copies.clear();
        release(message, heap);
        start = latest;
        mark = latest;
        stamp = Long.MIN_VALUE;
      } else if (message == null) {
        break;
      } else {
        copies.add(new Copy(this, mark, stamp, message));
        mark = markAfter(mark, message);
      }
    }
    return new Unacked(start, copies, mark == end);
  }

  private static boolean isWithin(long mark, long end, int bytes) {
    return Mark.bytesBetween(mark, end) >= 0 && Mark.bytesBetween(mark, end) <= bytes;
  }

  /** Counts all but these messages as consumed. */
  void settle(Unacked unacked) {
    acknowledged = unacked.start();
    sent = Math.max(sent, unacked.copies().size());
    consumed = sent - unacked.copies().size();
  }

  private @Nullable StoredMessage copy(long mark, long end, MessageHeap heap) {
    int length = ring.lengthAt(mark, end);
    if (length < 0 || length > offer.rules().longest()) {
      return null;
    }
    byte[] bytes = heap.lend(length + userStamp.size());
    ring.copyMessage(mark, bytes, length);
    return Upload.admit(bytes, length, offer.rules(), userStamp, heap);
  }

  private static void release(@Nullable StoredMessage message, MessageHeap heap) {
    if (message != null) {
      heap.release(message);
    }
  }

  @Override
  void acknowledge(long mark) {
    ring.setAcknowledged(mark);
  }

  @Override
  int closeReceipts() {
    long last = ring.closeReceipts();
    return Mark.bytesBetween(acknowledged, last) > 0 ? Mark.recordsBetween(acknowledged, last) : 0;
  }
}
