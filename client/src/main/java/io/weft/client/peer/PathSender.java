package io.weft.client.peer;

import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The producer's end of a linked path: one ring, and a link to each consumer that gets its records.
 * That is one consumer of a queue, or all subscribers of a topic. The ring's receipts are those of
 * the slowest, so no record is overwritten while anyone may need it.
 */
public final class PathSender extends LinkedEnd {
  private final ConsumerLink[] consumers;
  private final @Nullable RecordSeal seal;
  private final @Nullable HeadNotices notices;
  private final Step ship = this::ship;

  /** The mark up to which records have been sealed and are being sent, and the bytes before it. */
  private long head;

  private long position;
  private long acknowledged;

  /** With {@code notices}, the consumers read the ring themselves. */
  public PathSender(
      PathRing ring,
      int longest,
      List<Link> links,
      @Nullable RecordSeal seal,
      @Nullable HeadNotices notices) {
    super(ring, longest);
    this.seal = seal;
    this.notices = notices;
    consumers =
        links.stream()
            .map(link -> new ConsumerLink(link, records, notices))
            .toArray(ConsumerLink[]::new);
  }

  @Override
  public void wakePeer() {
    attempt(ship);
  }

  private void ship() throws IOException {
    long published = ring.head();
    for (long mark = head; seal != null && mark != published; ) {
      int length = ring.lengthAt(mark, published);
      ring.setStamp(mark, seal(seal, mark, length));
      mark = Mark.after(mark, 1, PathRing.HEADER + length);
    }
    position += Mark.bytesBetween(head, published);
    head = published;
    if (notices != null) {
      notices.announce(records, position);
    }
    for (ConsumerLink consumer : consumers) {
      if (notices == null || !consumer.hearsNotices) {
        consumer.tellUpTo(position);
        consumer.send();
      }
    }
    // A queue's consumer sends receipts as it goes, and they would use up its link's credit.
    if (consumers.length == 1) {
      pump();
    }
    if (isWaiting()) {
      // The thread that watches the connection may be asleep already.
      arm();
      pump();
    }
  }

  @Override
  void pump() throws IOException {
    boolean hasNews = false;
    try {
      for (ConsumerLink consumer : consumers) {
        hasNews |= consumer.receive();
        consumer.send();
      }
    } finally {
      if (hasNews) {
        mergeReceipts();
      }
    }
    if (notices != null) {
      notices.repeatIfDue();
    }
  }

  private void mergeReceipts() {
    int free = Mark.bytesBetween(acknowledged, head);
    int credit = Integer.MAX_VALUE;
    for (ConsumerLink consumer : consumers) {
      free = Math.min(free, Mark.bytesBetween(acknowledged, consumer.acknowledged));
      credit = Math.min(credit, consumer.credit - Mark.cost(head));
    }
    // Record by record, since a consumer could name a place inside one.
    while (acknowledged != head) {
      int size = PathRing.HEADER + ring.lengthAt(acknowledged, head);
      if (size > free) {
        break;
      }
      free -= size;
      acknowledged = Mark.after(acknowledged, 1, size);
    }
    ring.setAcknowledged(acknowledged);
    ring.setCredit(Mark.cost(head) + credit);
  }

  /** Whether only a consumer's answer lets the producer go on. Otherwise receipts ring no bell. */
  private boolean isWaiting() {
    for (ConsumerLink consumer : consumers) {
      if (consumer.isBlocked()) {
        return true;
      }
    }
    return !ring.hasRoom(head, acknowledged, ring.credit(), longest);
  }

  private void arm() throws IOException {
    for (ConsumerLink consumer : consumers) {
      consumer.link.arm(true);
    }
  }

  @Override
  public void setArmed(boolean isArmed) {
    if (!isArmed) {
      for (ConsumerLink consumer : consumers) {
        consumer.link.disarm();
      }
    } else if (isWaiting()) {
      attempt(this::arm);
    }
  }

  /** Sends the head over every link, in case the notices have stopped arriving. */
  @Override
  public void tick() {
    for (ConsumerLink consumer : consumers) {
      consumer.tellUpTo(position);
    }
    attempt(this::pump);
  }

  @Override
  public void close() {
    attempt(this::pump);
    stop();
    for (ConsumerLink consumer : consumers) {
      consumer.link.close();
    }
  }
}
