package io.weft.node.direct;

import io.weft.core.message.Envelope;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathTerms;
import io.weft.core.settings.LogOnce;
import io.weft.core.transport.PathSource;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The node's view of the path from one producer to one consumer. For the node's thread. */
final class DirectPath {
  final PathProducer producer;
  final PathConsumer consumer;
  final PathSource.Memory memory;
  final PathOffer offer;
  final PathRing ring;

  /** The marks at the last {@link #measure}, and how many messages had passed each by then. */
  private long head;

  private long acknowledged;
  private long sent;
  private long consumed;

  /** The time since which the oldest message has been waiting, at the least. */
  private long waitingSince;

  /** A copy of a message that was in the ring, and where it was. */
  record Copy(DirectPath path, long mark, long stamp, StoredMessage message) {}

  DirectPath(
      PathProducer producer,
      PathConsumer consumer,
      PathSource.Memory memory,
      long firstId,
      PathTerms terms) {
    this.producer = producer;
    this.consumer = consumer;
    this.memory = memory;
    offer = new PathOffer(memory.descriptor(), firstId, terms);
    ring = new PathRing(memory.ring(), memory.receipts());
  }

  /** Reads the marks for the statistics. They wrap around, so call it at least once a minute. */
  void measure(long now) {
    long latest = ring.acknowledged();
    boolean isWaiting = latest == acknowledged && acknowledged != head;
    waitingSince = isWaiting ? waitingSince : now;
    count(latest, ring.head());
  }

  private void count(long newAcknowledged, long newHead) {
    int bytes = Mark.bytesBetween(newAcknowledged, newHead);
    // A client that scribbles on its marks must not put a backlog into the statistics.
    if (bytes >= 0 && Mark.recordsBetween(newAcknowledged, newHead) <= bytes / Envelope.SIZE) {
      sent += Mark.recordsBetween(head, newHead);
      consumed = sent - Mark.recordsBetween(newAcknowledged, newHead);
      head = newHead;
      acknowledged = newAcknowledged;
    }
  }

  long sent() {
    return sent;
  }

  long consumed() {
    return consumed;
  }

  /** Adds this path's messages, as last measured, to a queue's statistics. */
  NodeSnapshot.Flow addTo(NodeSnapshot.Flow flow, long now) {
    long depth = sent - consumed;
    return new NodeSnapshot.Flow(
        flow.depth() + depth,
        flow.bytes() + Mark.bytesBetween(acknowledged, head) - depth * PathRing.HEADER,
        Math.max(flow.ageMillis(), depth == 0 ? 0 : now - waitingSince),
        flow.consumers(),
        flow.in() + sent,
        flow.out() + consumed);
  }

  /**
   * Lets the producer publish no more, and copies the messages that have not been acknowledged. The
   * caller holds a reference to each.
   */
  Collection<Copy> close(MessageHeap heap) {
    long end = ring.closeHead();
    ArrayDeque<Copy> copies = new ArrayDeque<>();
    long start = ring.acknowledged();
    long mark = start;
    long stamp = Long.MIN_VALUE;
    // The consumer goes on acknowledging, and the producer may still write over what that frees. So
    // a copy counts only if its record is unacknowledged after it was made.
    while (Mark.bytesBetween(mark, end) != 0) {
      stamp = Math.max(stamp, ring.stampAt(mark));
      StoredMessage message = copy(mark, end, heap);
      long latest = ring.acknowledged();
      if (Mark.bytesBetween(mark, latest) > 0 && Mark.bytesBetween(latest, end) >= 0) {
        copies.forEach(copy -> heap.release(copy.message()));
        copies.clear();
        release(message, heap);
        start = latest;
        mark = latest;
        stamp = Long.MIN_VALUE;
      } else if (message == null) {
        warnOfDamage();
        break;
      } else {
        copies.add(new Copy(this, mark, stamp, message));
        mark = Mark.after(mark, 1, PathRing.HEADER + message.length());
      }
    }
    count(start, mark);
    return copies;
  }

  private @Nullable StoredMessage copy(long mark, long end, MessageHeap heap) {
    int length = ring.lengthAt(mark, end);
    if (length < 0 || length > offer.terms().longest()) {
      return null;
    }
    byte[] bytes = heap.lend(length);
    ring.copyMessage(mark, bytes, length);
    return offer.terms().admitsUnchecked(bytes, length) ? heap.adopt(bytes, length) : null;
  }

  private static void release(@Nullable StoredMessage message, MessageHeap heap) {
    if (message != null) {
      heap.release(message);
    }
  }

  private static void warnOfDamage() {
    String line =
        "A client has damaged the memory of a direct path, so the rest of the messages on it are lost";
    if (LogOnce.isNew(line)) {
      System.getLogger("io.weft.node").log(Level.WARNING, line);
    }
  }

  /**
   * Lets the consumer acknowledge no more, and returns how many of the messages that {@link #close}
   * copied it has acknowledged.
   */
  int closeReceipts() {
    long last = ring.closeReceipts();
    return Mark.bytesBetween(acknowledged, last) > 0 ? Mark.recordsBetween(acknowledged, last) : 0;
  }
}
