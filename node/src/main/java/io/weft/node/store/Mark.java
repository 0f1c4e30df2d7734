package io.weft.node.store;

/** How far the node has taken one session's numbered sends. It outlives the session's link. */
public final class Mark {
  final long session;
  long sequence;
  long entry;
  boolean dirty;

  /** Ticks since its session was lost, or -1 while it is open. */
  int absent = -1;

  Mark(long session) {
    this.session = session;
  }

  public long sequence() {
    return sequence;
  }
}
