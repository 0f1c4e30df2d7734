package io.weft.core.protocol;

import io.weft.core.codec.Added;

/**
 * One direct path, as the node describes it to one of its ends.
 *
 * @param descriptor how that end finds its memory, or how the consumer of a linked path reaches the
 *     producer
 * @param firstId the id that its first message has if the node takes it over; see {@link #idOf}. On
 *     a topic's linked path it is random, and the log's records that repeat the path's have it,
 *     plus their index, as their origin
 */
@SuppressWarnings("ArrayRecordComponent")
public record PathOffer(byte[] descriptor, long firstId, PathRules rules, @Added Linked linked) {
  /**
   * The terms of a path between hosts. Each end has a ring of its own, and a link joins them.
   *
   * @param capacity that of the rings; 0 if the path is in shared memory
   * @param ring for a subscriber, how to read the publisher's ring; empty if the link brings the
   *     bytes
   * @param key for a queue's producer, the key with which to seal its records; empty if there is no
   *     need
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Linked(int capacity, byte[] ring, byte[] key) {
    /**
     * A producer publishes only within so long of a {@link Request.PathProgress} that was answered.
     * So this long after a fence, the node knows that it has stopped.
     */
    public static final long LEASE_MILLIS = 2000;
  }

  /** Offers a path in shared memory. */
  public PathOffer(byte[] descriptor, long firstId, PathRules rules) {
    this(descriptor, firstId, rules, new Linked(0, new byte[0], new byte[0]));
  }

  public boolean isLinked() {
    return linked.capacity() != 0;
  }

  /**
   * How many ids a path has. They are used again in turn, long after a message has left the ring
   * and its consumer has forgotten the acknowledgement.
   */
  public static final int IDS = 1 << 20;

  /** The id of the message that follows so many others. */
  public long idOf(int records) {
    return firstId - (records & (IDS - 1));
  }
}
