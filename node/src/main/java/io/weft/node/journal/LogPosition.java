package io.weft.node.journal;

import io.weft.core.codec.Bytes;

/**
 * The term and index of the last Raft log entry that a journal has applied. It is written
 * atomically with that entry's changes, so the two never disagree.
 */
public record LogPosition(long term, long index) {
  /** The position of a single node's journal, and of a replica's in format 1. */
  public static final LogPosition NONE = new LogPosition(0, 0);

  static final int BYTES = 2 * Long.BYTES;

  static LogPosition read(byte[] bytes, int offset) {
    return new LogPosition(Bytes.getLong(bytes, offset), Bytes.getLong(bytes, offset + Long.BYTES));
  }

  public boolean isKnown() {
    return index > 0;
  }

  /** Whether no log can have both this and another entry, since terms never fall along a log. */
  public boolean contradicts(long otherTerm, long otherIndex) {
    return isKnown()
        && ((otherIndex <= index && otherTerm > term) || (otherIndex >= index && otherTerm < term));
  }
}
