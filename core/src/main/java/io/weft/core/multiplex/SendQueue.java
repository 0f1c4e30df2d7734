package io.weft.core.multiplex;

import io.weft.core.protocol.FrameWriter;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Writes whole frames to a link, and keeps in order the bytes that it has not taken yet. Its owner
 * limits how many those are. Not thread-safe.
 */
final class SendQueue {
  /** The most data in a frame. */
  static final int LONGEST_DATA = 64 * 1024;

  private final Link link;
  private final SublinkBudget budget;

  /** The bytes between its position and its limit wait. Its capacity is taken from the budget. */
  private ByteBuffer kept = ByteBuffer.allocate(0);

  /** How many bytes have ever been kept. */
  private long total;

  /** The bytes kept before this count go by {@link Link#offerLarge}. */
  private long largeUntil;

  SendQueue(Link link, SublinkBudget budget) {
    this.link = link;
    this.budget = budget;
  }

  /** How many bytes wait. */
  int size() {
    return kept.remaining();
  }

  /** The most data that the next frame may have, since it may have to be kept. */
  int longestData() {
    return size() == 0 && (kept.capacity() >= LONGEST_DATA || budget.allows(LONGEST_DATA))
        ? LONGEST_DATA
        : ReceiveWindow.SMALLEST;
  }

  /**
   * Sends a frame, and keeps a copy of what the link does not take.
   *
   * @param isLarge whether it goes by {@link Link#offerLarge}
   * @return a ticket for {@link #hasSent}
   */
  long send(ByteBuffer frame, boolean isLarge) throws IOException {
    if (size() == 0) {
      FrameWriter.offer(link, frame, isLarge);
    }
    if (frame.hasRemaining()) {
      total += frame.remaining();
      largeUntil = isLarge ? total : largeUntil;
      keep(frame);
    }
    return total;
  }

  private void keep(ByteBuffer frame) {
    int needed = size() + frame.remaining();
    if (needed > kept.capacity()) {
      replace(ByteBuffer.allocate(needed + needed / 4).put(kept).flip());
    }
    if (frame.remaining() > kept.capacity() - kept.limit()) {
      kept.compact().flip();
    }
    int end = kept.limit();
    kept.limit(end + frame.remaining()).put(end, frame, frame.position(), frame.remaining());
  }

  private void replace(ByteBuffer next) {
    budget.giveBack(kept.capacity());
    budget.take(next.capacity());
    kept = next;
  }

  boolean hasSent(long ticket) {
    return total - size() >= ticket;
  }

  /** Returns whether the link has taken anything. */
  boolean flush() throws IOException {
    return FrameWriter.offer(link, kept, !hasSent(largeUntil)) > 0;
  }

  /** Frees the memory if nothing waits. */
  void trim() {
    if (size() == 0) {
      clear();
    }
  }

  void clear() {
    if (kept.capacity() > 0) {
      replace(ByteBuffer.allocate(0));
    }
  }
}
