package io.weft.node.queue;

import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * A pool of the byte arrays of released messages, for reuse. Sizes go up in steps of 64 bytes, and
 * then of a sixteenth of a power of two. They are used again in the order in which they left, which
 * for a queue is their order in memory, so that the processor can fetch them ahead.
 */
final class ArrayPool {
  private static final int STEP = 64;
  static final int LARGEST = 4 << 20;

  private final Shelf[] shelves = new Shelf[indexOf(LARGEST) + 1];
  private final long limit;
  private long bytes;

  private static final class Shelf {
    final ArrayDeque<StoredMessage> messages = new ArrayDeque<>(0);
    boolean used;
  }

  ArrayPool(long limit) {
    this.limit = limit;
    Arrays.setAll(shelves, index -> new Shelf());
  }

  /** The base-two logarithm of the step between the sizes around a length. */
  private static int shiftOf(int length) {
    return 27 - Integer.numberOfLeadingZeros(Math.max(16 * STEP, length - 1));
  }

  private static int indexOf(int length) {
    int shift = shiftOf(length);
    return 16 * (shift - 6) + ((length - 1) >> shift);
  }

  /** A message whose array has room for this length, which is at least 1. */
  StoredMessage take(int length) {
    if (length > LARGEST) {
      return new StoredMessage(new byte[length]);
    }
    Shelf shelf = shelves[indexOf(length)];
    shelf.used = true;
    StoredMessage spare = shelf.messages.pollFirst();
    if (spare == null) {
      StoredMessage made = new StoredMessage(new byte[roundUp(length)]);
      made.reusable = true;
      return made;
    }
    bytes -= spare.footprint();
    return spare;
  }

  private static int roundUp(int length) {
    return ((length - 1) | ((1 << shiftOf(length)) - 1)) + 1;
  }

  /** Keeps a message that came from {@link #take} if there is room, and tells whether it did. */
  boolean offer(StoredMessage message) {
    if (!message.reusable || bytes + message.footprint() > limit) {
      return false;
    }
    shelves[indexOf(message.bytes.length)].messages.addLast(message);
    bytes += message.footprint();
    return true;
  }

  long bytes() {
    return bytes;
  }

  void clear() {
    Arrays.setAll(shelves, index -> new Shelf());
    bytes = 0;
  }

  /** Lets go of the sizes that nobody has asked for since the last call. */
  void trim() {
    for (Shelf shelf : shelves) {
      while (!shelf.used && !shelf.messages.isEmpty()) {
        bytes -= shelf.messages.remove().footprint();
      }
      shelf.used = false;
    }
  }
}
