package io.weft.core.multiplex;

import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Writes whole frames to a link, and keeps in order those that it has not taken yet. Not
 * thread-safe.
 */
final class SendQueue {
  /** The most data in a frame. */
  static final int LONGEST_DATA = 64 * 1024;

  private final ArrayDeque<Unsent> frames = new ArrayDeque<>();
  private final Link link;
  private final ChannelBudget budget;

  private record Unsent(ByteBuffer bytes, boolean isLarge, Runnable onSent) {
    /** What it takes beyond that for which its channel is charged. */
    int borrowed() {
      return Math.max(0, bytes.capacity() - ReceiveWindow.SMALLEST);
    }
  }

  SendQueue(Link link, ChannelBudget budget) {
    this.link = link;
    this.budget = budget;
  }

  int size() {
    return frames.size();
  }

  /** The most data that the next frame may have, since it may have to be kept. */
  int longestData() {
    return frames.isEmpty() && budget.allows(LONGEST_DATA) ? LONGEST_DATA : ReceiveWindow.SMALLEST;
  }

  /**
   * Sends a frame, or keeps a copy of what the link does not take.
   *
   * @param isLarge whether it goes by {@link Link#offerLarge}
   * @param onSent runs once the link has taken such a copy
   * @return false if a copy is kept
   */
  boolean send(ByteBuffer frame, boolean isLarge, Runnable onSent) throws IOException {
    if (frames.isEmpty() && offer(frame, isLarge)) {
      return true;
    }
    Unsent rest =
        new Unsent(ByteBuffer.allocate(frame.remaining()).put(frame).flip(), isLarge, onSent);
    budget.take(rest.borrowed());
    frames.add(rest);
    return false;
  }

  void flush() throws IOException {
    for (Unsent next = frames.peek();
        next != null && offer(next.bytes, next.isLarge);
        next = frames.peek()) {
      budget.giveBack(frames.remove().borrowed());
      next.onSent.run();
    }
  }

  private boolean offer(ByteBuffer bytes, boolean isLarge) throws IOException {
    int taken;
    do {
      taken = isLarge ? link.offerLarge(bytes) : link.offer(bytes);
    } while (taken > 0 && bytes.hasRemaining());
    return !bytes.hasRemaining();
  }

  void clear() {
    frames.forEach(each -> budget.giveBack(each.borrowed()));
    frames.clear();
  }
}
