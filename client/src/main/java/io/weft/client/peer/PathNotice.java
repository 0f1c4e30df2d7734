package io.weft.client.peer;

import io.weft.core.protocol.NoticeFrame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The layout of what a publisher sends on the link to a subscriber that reads its ring.
 *
 * <pre>
 *  0  long  the ring's head, or {@link #KEY}
 *  8  int   how many bytes follow
 * 12        the ring's bytes just before the head, if they are few and the subscriber hears no multicast
 * </pre>
 */
final class PathNotice {
  static final int HEAD = 0;
  static final int LENGTH = 8;
  static final int HEADER = 12;
  static final int LARGEST = HEADER + NoticeFrame.MOST_BYTES;

  /** In place of a head: the bytes are the key of the records in multicast notices. */
  static final long KEY = -1;

  private PathNotice() {}

  /**
   * Writes a header at the start of a buffer, and leaves the buffer ready to send it and the bytes
   * behind it.
   */
  static void begin(ByteBuffer out, long head, int length) {
    out.clear()
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(HEAD, head)
        .putInt(LENGTH, length)
        .limit(HEADER + length);
  }
}
