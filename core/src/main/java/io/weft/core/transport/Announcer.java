package io.weft.core.transport;

/**
 * Sends notices of a ring's head. It never blocks and never fails. A partition's thread calls it,
 * perhaps while another partition calls it too, or uses the same link.
 */
public interface Announcer {
  void announce(long head);

  /**
   * Announces a head with a notice that carries the records before it, which must fit its {@link
   * #room}.
   */
  default void announce(SealedRecords records) {
    announce(records.head());
  }

  /** How many sealed bytes a notice can carry. */
  default int room() {
    return 0;
  }

  /** Whether a notice can be lost, so that the node must repeat the last one. */
  boolean isLossy();
}
