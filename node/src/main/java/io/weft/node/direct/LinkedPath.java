package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.PathOffer;
import io.weft.node.turn.Scheduler;
import java.util.ArrayList;
import java.util.List;

/**
 * A path between hosts. The node sees neither of its rings, and goes by what the two clients
 * report. It counts records by their index, from 0. For the node's thread.
 */
final class LinkedPath extends DirectPath {
  /** What a queue's consumer gives back as it leaves. */
  final Upload fromConsumer;

  /**
   * Messages from that upload which wait for the producer's hand-over, to take their places with
   * it.
   */
  final List<Copy> held = new ArrayList<>();

  /** The marks as last reported. */
  private long headMark;

  private long acknowledgedMark;

  private long sent;
  private long acknowledged;

  /** The index after the last record that the destination has taken over, and how many it has. */
  private long takenEnd;

  private long taken;

  LinkedPath(
      PathProducer producer,
      PathConsumer consumer,
      PathOffer offer,
      PathOffer producersOffer,
      Scheduler scheduler) {
    super(producer, consumer, offer, producersOffer, scheduler);

    fromConsumer = new Upload(offer.linked().capacity());
  }

  long indexOf(long mark) {
    return Mark.count(mark, sent);
  }

  /** Notes that the records before a mark have been sent. */
  void onHead(long mark) {
    if (indexOf(mark) > sent) {
      waitingSince = depth() == 0 ? scheduler.now() : waitingSince;
      sent = indexOf(mark);
      headMark = mark;
    }
  }

  @Override
  void acknowledge(long mark) {
    if (indexOf(mark) > acknowledged) {
      acknowledged = indexOf(mark);
      acknowledgedMark = mark;
      waitingSince = scheduler.now();
    }
  }

  /** Whether the record at a mark is neither acknowledged nor taken over. */
  boolean isOutstanding(long mark) {
    return indexOf(mark) >= Math.max(acknowledged, takenEnd);
  }

  /**
   * Notes that the destination has taken over the record at a mark, which is later than any before.
   */
  void onTaken(long mark) {
    takenEnd = indexOf(mark) + 1;
    taken++;
  }

  @Override
  void measure() {}

  @Override
  long sent() {
    return sent;
  }

  long acknowledged() {
    return acknowledged;
  }

  /** How many of the messages the destination has not taken over. */
  long passed() {
    return sent - taken;
  }

  @Override
  long consumed() {
    return passed() - depth();
  }

  @Override
  long depth() {
    return Math.max(0, sent - Math.max(acknowledged, takenEnd));
  }

  @Override
  long bytes() {
    long bytes = Mark.bytesBetween(acknowledgedMark, headMark) - depth() * PathRing.HEADER;
    return depth() == 0 ? 0 : Math.max(0, Math.min(bytes, offer.linked().capacity()));
  }

  /**
   * Until the consumer has left, the records that were taken over are consecutive and end at {@code
   * takenEnd}, so this counts how far its acknowledgements reach into them.
   */
  @Override
  int closeReceipts() {
    return (int) Math.max(0, Math.min(taken, acknowledged - (takenEnd - taken)));
  }
}
