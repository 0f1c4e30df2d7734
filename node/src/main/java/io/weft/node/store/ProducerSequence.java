package io.weft.node.store;

/**
 * The highest sequence number that the node has accepted from one session. It outlives the
 * session's link.
 */
public final class ProducerSequence {
  static final long OPEN = Long.MAX_VALUE;

  final long session;
  long sequence;
  long entry;
  boolean dirty;

  /** When its session was lost, or {@link #OPEN}. */
  long lostAt = OPEN;

  ProducerSequence(long session) {
    this.session = session;
  }

  public long sequence() {
    return sequence;
  }
}
