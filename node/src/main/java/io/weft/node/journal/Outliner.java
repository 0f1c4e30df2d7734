package io.weft.node.journal;

import io.weft.core.codec.Encoder;

/**
 * Makes an entry's <em>outline</em>: the few bytes that a {@link ReplayListener} needs in place of
 * it. One job at a time calls.
 */
public interface Outliner {
  /**
   * Appends the outline, which is no longer than the bytes that are given. If it appends nothing,
   * the entry is always replayed whole.
   *
   * @param available how many of the entry's first bytes are in the array
   * @param length the length of the whole entry
   */
  void outline(byte[] bytes, int offset, int available, int length, Encoder out);
}
