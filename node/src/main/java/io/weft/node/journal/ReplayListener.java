package io.weft.node.journal;

import java.io.IOException;
import java.util.function.LongPredicate;

/** Receives the entries that a journal holds when it is opened. */
public interface ReplayListener {
  /**
   * The listener for callers that only check or keep a journal. No entry is read into memory for
   * it.
   */
  ReplayListener NONE = (firstId, holds, isHeld, bytes, offset, length) -> {};

  /**
   * Called in id order for each entry that has a hold left. The array and the predicate are good
   * only during the call.
   */
  void entry(long firstId, int holds, LongPredicate isHeld, byte[] bytes, int offset, int length)
      throws IOException;

  /**
   * Called first if an index has the outline that an {@link Outliner} made of the entry. Returns
   * true if that was enough; otherwise the entry is read, and {@link #entry} follows.
   */
  default boolean outline(
      long firstId, int entryLength, LongPredicate isHeld, byte[] bytes, int offset, int length)
      throws IOException {
    return false;
  }
}
