package io.weft.core.transport;

/** Sends notices of a ring's head. Called on the node's thread; never blocks and never fails. */
public interface Announcer {
  void announce(long head);

  /** Whether a notice can be lost, so that the node must repeat the last one. */
  boolean isLossy();
}
