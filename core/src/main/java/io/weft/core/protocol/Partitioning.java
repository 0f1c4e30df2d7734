package io.weft.core.protocol;

/**
 * Which partition a link leads to. A node of an earlier release gives zeros.
 *
 * @param count how many partitions there are
 * @param identity the same in all of them, and in no other node or cluster; may be 0 unless there
 *     are several
 */
public record Partitioning(int partition, int count, long identity) {
  /** Stands for a partition's number where any partition will do. */
  public static final int ANY = -1;

  public static final Partitioning ONE = new Partitioning(0, 1, 0);

  public boolean hasSeveral() {
    return count > 1;
  }
}
