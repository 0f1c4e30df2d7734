package io.weft.node.direct;

import io.weft.core.path.PathRing;

/**
 * The size of a grant's rings.
 *
 * @param longest the longest message that they carry
 */
record PathSize(int capacity, int longest) {
  /** Longer messages always go through the node. */
  static final int LONGEST = 2 << 20;

  /** A ring holds at least so many of the longest messages. */
  private static final int MESSAGES = 3;

  /**
   * The size for messages like one of this length.
   *
   * @param leastCapacity a power of two
   * @param maxMessageSize the node's limit
   */
  static PathSize of(int length, int leastCapacity, int maxMessageSize) {
    int longest = Math.max(leastCapacity / 4, Math.min(LONGEST, length + length / 4));
    int capacity = Integer.highestOneBit(MESSAGES * (longest + PathRing.HEADER) - 1) * 2;
    return new PathSize(capacity, Math.min(longest, maxMessageSize));
  }
}
