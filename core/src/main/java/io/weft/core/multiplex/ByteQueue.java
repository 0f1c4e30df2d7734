package io.weft.core.multiplex;

import java.nio.ByteBuffer;

/** A circular buffer that grows as needed. Its owner limits what it holds. Not thread-safe. */
final class ByteQueue {
  private static final byte[] NONE = {};

  private byte[] bytes = NONE;
  private int start;
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  /** Appends a buffer's next bytes. {@code most} is the most that the queue may come to hold. */
  void add(ByteBuffer from, int length, int most) {
    if (size + length > bytes.length) {
      byte[] larger = new byte[Math.min(most, 2 * (size + length))];
      size = moveTo(ByteBuffer.wrap(larger));
      bytes = larger;
    }
    int end = (start + size) % bytes.length;
    int first = Math.min(length, bytes.length - end);
    from.get(bytes, end, first).get(bytes, 0, length - first);
    size += length;
  }

  /** Moves as many bytes as fit, and returns how many. */
  int moveTo(ByteBuffer into) {
    int length = Math.min(size, into.remaining());
    if (length > 0) {
      int first = Math.min(length, bytes.length - start);
      into.put(bytes, start, first).put(bytes, 0, length - first);
      size -= length;
      start = size == 0 ? 0 : (start + length) % bytes.length;
    }
    return length;
  }

  /** Frees the memory if the queue is empty and has room for more than so many bytes. */
  void trimTo(int most) {
    if (size == 0 && bytes.length > most) {
      bytes = NONE;
    }
  }

  void clear() {
    bytes = NONE;
    start = 0;
    size = 0;
  }
}
