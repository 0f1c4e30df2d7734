package io.weft.node.store;

/** How far the node has taken one session's numbered sends. It outlives the session's link. */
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
