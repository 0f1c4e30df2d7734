package io.weft.node.journal;

/**
 * A journal's disk usage and sync statistics.
 *
 * @param limit the size at which it will refuse more, by its quota or by what the disk has free
 */
public record JournalUsage(long bytes, long limit, boolean hasRoom, long syncs, long syncNanos) {
  /** The usage of a node without a journal. */
  public static final JournalUsage NONE = new JournalUsage(0, 0, true, 0, 0);
}
