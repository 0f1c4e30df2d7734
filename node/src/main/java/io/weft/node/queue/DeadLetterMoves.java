package io.weft.node.queue;

import io.weft.node.memory.MemoryAccount;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves one queue's expired messages to its expiry queue, or its undeliverable ones to its
 * dead-letter queue. Each message keeps its place until it has been moved, so waiting costs no
 * memory, and the moves go at the pace of the disk and the {@link MemoryAccount}, as a producer's
 * sends would.
 */
public final class DeadLetterMoves {
  /** How soon to retry while the disk is behind. */
  private static final int BUSY_MILLIS = 2;

  /** How soon to retry while the target has no room. */
  private static final int FULL_MILLIS = 100;

  /** Each retry may have to read the message again, so a large one is retried less often. */
  private static final int REREAD_BYTES_PER_MILLI = 10_000;

  /** Why no consumer will get a message. */
  public enum Reason {
    EXPIRED,
    UNDELIVERABLE
  }

  /** Takes the messages that no consumer will get. */
  public interface Target {
    /**
     * Takes a message, and tells whether it did. If not, it is offered again later.
     *
     * @param failures how many of its deliveries have failed
     * @param remove takes it out of that queue; run as soon as its bytes are no longer needed
     */
    boolean take(
        Reason reason, MessageQueue from, StoredMessage message, int failures, Runnable remove);
  }

  /** The chunks that have such messages, and perhaps some that have them no longer. */
  private final ArrayDeque<Chunk> chunks = new ArrayDeque<>(1);

  /**
   * The retry callback. It is always the same object, since the memory account identifies a waiter
   * by it.
   */
  private final Runnable resume = this::resume;

  private final MessageQueue queue;
  private final QueueContext context;
  private final Reason reason;

  /** Whether {@link #proceed} is running, or is due to run again. */
  private boolean isUnderWay;

  DeadLetterMoves(MessageQueue queue, Reason reason) {
    this.queue = queue;
    this.reason = reason;
    context = queue.context;
  }

  /** Takes over a message that is neither with a consumer nor ready. It may be moved at once. */
  void add(Chunk chunk, int index) {
    if (pending(chunk) == 0) {
      chunks.add(chunk);
    }
    if (reason == Reason.EXPIRED) {
      chunk.expired |= 1L << index;
    } else {
      chunk.undeliverable |= 1L << index;
    }
    if (!isUnderWay) {
      proceed(false);
    }
  }

  private long pending(Chunk chunk) {
    return reason == Reason.EXPIRED ? chunk.expired : chunk.undeliverable;
  }

  private void resume() {
    proceed(false);
  }

  /**
   * Moves messages until one must wait. {@code wasRead} says that the first has just been read from
   * disk, and so has already been admitted by the memory account.
   */
  private void proceed(boolean wasRead) {
    isUnderWay = true;
    boolean isAdmitted = wasRead;
    for (Chunk chunk; (chunk = chunks.peek()) != null; ) {
      if (pending(chunk) == 0) {
        chunks.remove();
      } else if (step(chunk, Long.numberOfTrailingZeros(pending(chunk)), isAdmitted)) {
        isAdmitted = false;
      } else {
        return;
      }
    }
    isUnderWay = false;
  }

  /** Moves one message, or else sees to it that {@link #proceed} runs again. */
  private boolean step(Chunk chunk, int index, boolean isAdmitted) {
    StoredMessage message = chunk.message(index);
    MemoryAccount account = context.heap().account();
    if (message == null || !isAdmitted) {
      if (!context.store().isKeepingUp() || !account.isDiskKeepingUp()) {
        return retryIn(BUSY_MILLIS);
      }
      if (message == null) {
        List<Slot> slots = new ArrayList<>();
        PageReader.addPagedOut(chunk, pending(chunk), slots);
        queue.pageReader.load(slots, 2, resume, () -> proceed(true));
        return false;
      }
      if (!account.admits(message.length, resume)) {
        return false;
      }
    }
    Runnable remove = () -> queue.remove(chunk, index);
    if (context.deadLetters().take(reason, queue, message, chunk.failures(index), remove)) {
      return true;
    }
    if (queue.isDeleted()) {
      // Drop it like the deleted queue's other messages, since nobody could purge it any more.
      remove.run();
      return true;
    }
    return retryIn(Math.max(FULL_MILLIS, chunk.lengths[index] / REREAD_BYTES_PER_MILLI));
  }

  private boolean retryIn(int millis) {
    context.scheduler().at(context.scheduler().now() + millis, resume);
    return false;
  }
}
