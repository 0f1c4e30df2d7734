package io.weft.node.queue;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sixty-four neighbouring places of a lane. Each set of places is one bit mask, so that a backlog
 * costs a few bytes for each message and a scan passes a chunk in one step.
 */
final class Chunk {
  static final int SIZE = Long.SIZE;

  final Lane lane;
  final @Nullable Stored[] messages = new Stored[SIZE];
  @Nullable Chunk previous;
  @Nullable Chunk next;

  /** The lane position of the first place. */
  long base;

  int filled;

  /** Places whose message is still in the queue. */
  long live;

  /** Live places that are neither with a consumer nor waiting for their time. */
  long ready;

  /** Places whose message an application may have seen, though no failure was counted. */
  long doubted;

  /** Nothing here expires before this. */
  long soonestExpiry = Long.MAX_VALUE;

  private short @Nullable [] failures;

  Chunk(Lane lane) {
    this.lane = lane;
  }

  void reuse(long newBase) {
    base = newBase;
    filled = 0;
    doubted = 0;
    soonestExpiry = Long.MAX_VALUE;
    failures = null;
    next = null;
  }

  Stored message(int index) {
    return Objects.requireNonNull(messages[index]);
  }

  boolean isReady(int index) {
    return (ready & 1L << index) != 0;
  }

  int failures(int index) {
    return failures == null ? 0 : failures[index];
  }

  void setFailures(int index, int count) {
    if (failures == null) {
      failures = new short[SIZE];
    }
    failures[index] = (short) Math.min(count, Short.MAX_VALUE);
  }

  /** The JMSXDeliveryCount of the next delivery. */
  int deliveryCount(int index) {
    return Math.max(failures(index), (int) (doubted >>> index) & 1) + 1;
  }
}
