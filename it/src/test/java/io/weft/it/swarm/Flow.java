package io.weft.it.swarm;

/**
 * One destination's messages in a round of the swarm, and how they are sent and received.
 *
 * @param subscriptions how many copies a topic makes of each message
 * @param perCommit messages in each of a sender's transactions; 0 for none
 * @param consumers of the queue, or of each subscription; 0 leaves all to expire
 * @param absent whether its consumers come only when everything has been sent
 */
record Flow(
    String name,
    Kind kind,
    int subscriptions,
    boolean persistent,
    int size,
    boolean mixedSizes,
    int count,
    int senders,
    int perCommit,
    long timeToLive,
    long delay,
    boolean priorities,
    Grouping grouping,
    boolean duplicateIds,
    int consumers,
    boolean absent,
    boolean selectors,
    Failing failing,
    boolean slowLink) {

  /** A last-value queue has so many keys. */
  static final int KEYS = 1000;

  enum Kind {
    QUEUE,
    LAST_VALUE,
    DURABLE,
    PLAIN
  }

  enum Grouping {
    NONE,
    FEW,
    UNIQUE,
    CLOSING
  }

  enum Failing {
    NEVER,
    /** Each batch of deliveries is rolled back once. */
    ONCE,
    /** Every message is rolled back until it is in DLQ. */
    ALWAYS
  }

  int sizeOf(int number) {
    return mixedSizes ? 1 + (int) ((size - 1L) * Math.floorMod(number * 7919L, 101) / 100) : size;
  }

  /** Whether a message must arrive. One that a later value replaces need not. */
  boolean isOwed(int number) {
    return kind != Kind.LAST_VALUE || number >= count - KEYS;
  }
}
