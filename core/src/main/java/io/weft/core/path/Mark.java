package io.weft.core.path;

import io.weft.core.protocol.FrameKind;

/**
 * A boundary between two records of a {@link PathRing}, packed into a long so that one atomic step
 * moves it. The low half counts bytes and the next 31 bits count records. Both counts wrap around.
 * The sign bit is set by the node, and ends all further moves.
 */
public final class Mark {
  static final long CLOSED = Long.MIN_VALUE;

  /** What a message costs in credit beyond the bytes of its record. */
  private static final int OVERHEAD = FrameKind.cost(0) - PathRing.HEADER;

  private Mark() {}

  /** The mark that lies so many records and bytes further on. */
  public static long after(long mark, int records, int bytes) {
    return (long) ((records(mark) + records) & Integer.MAX_VALUE) << Integer.SIZE
        | Integer.toUnsignedLong(position(mark) + bytes);
  }

  public static int records(long mark) {
    return (int) (mark >>> Integer.SIZE) & Integer.MAX_VALUE;
  }

  public static int position(long mark) {
    return (int) mark;
  }

  public static int recordsBetween(long from, long to) {
    return (records(to) - records(from)) & Integer.MAX_VALUE;
  }

  /** How many records precede a mark in all, given a count that is within a billion of that. */
  public static long count(long mark, long near) {
    return near + ((records(mark) - (int) near) << 1 >> 1);
  }

  /** Negative if {@code to} is the earlier one. */
  public static int bytesBetween(long from, long to) {
    return position(to) - position(from);
  }

  /** The credit that all messages before a mark have taken. It wraps around too. */
  public static int cost(long mark) {
    return position(mark) + OVERHEAD * records(mark);
  }
}
