package io.weft.node.direct;

import io.weft.core.message.UserStamp;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.PathOffer;
import io.weft.node.queue.StoredMessage;
import io.weft.node.turn.Scheduler;

/** The node's view of the path from one producer to one consumer. For the node's thread. */
abstract sealed class DirectPath permits SharedPath, LinkedPath {
  final PathProducer producer;
  final PathConsumer consumer;

  /** The consumer's. The producer's differs only in what that end alone may know. */
  final PathOffer offer;

  final PathOffer producersOffer;
  final Scheduler scheduler;

  /** What each of its messages gets as the node takes it over. */
  final UserStamp userStamp;

  /** The time since which the oldest message has been waiting, at the least. */
  long waitingSince;

  /** A copy of a message that was in a ring, and where it was. */
  record Copy(DirectPath path, long mark, long stamp, StoredMessage message) {}

  DirectPath(
      PathProducer producer,
      PathConsumer consumer,
      PathOffer offer,
      PathOffer producersOffer,
      Scheduler scheduler) {
    this.producer = producer;
    this.consumer = consumer;
    this.offer = offer;
    this.producersOffer = producersOffer;
    this.scheduler = scheduler;
    userStamp = UserStamp.of(offer.rules().user());
  }

  /** The mark after the record at a mark, of which this is the stamped copy. */
  final long markAfter(long mark, StoredMessage copy) {
    return Mark.after(mark, 1, PathRing.HEADER + copy.length() - userStamp.size());
  }

  /** Brings the figures up to date. Call it at least once a minute. */
  abstract void measure();

  abstract long sent();

  /** How many messages have been acknowledged on the path itself. */
  abstract long consumed();

  /** How many wait on the path. {@link #bytes} and {@link #ageMillis} are of these. */
  abstract long depth();

  abstract long bytes();

  final long ageMillis() {
    return depth() == 0 ? 0 : scheduler.now() - waitingSince;
  }

  /** Acknowledges up to a mark in the consumer's place, as part of its commit. */
  abstract void acknowledge(long mark);

  /**
   * Lets the consumer acknowledge no more, and returns how many of the messages that the queue has
   * taken over from this path it has acknowledged.
   */
  abstract int closeReceipts();
}
