package io.weft.node.queue;

import io.weft.core.selector.MessageSelector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operator's pass over the messages that a queue had when it began, in the order of delivery. It
 * goes a slice at a time, and the queue keeps nothing for it, so it can be dropped after any slice.
 * For the node's thread.
 */
public final class QueueScan {
  /** A slice ends after this many messages, or once it has looked at this many bytes. */
  private static final int SLICE = 1024;

  private static final int SLICE_BYTES = 1 << 20;

  private final Deque<Stretch> ahead = new ArrayDeque<>();
  private final MessageQueue queue;
  private final @Nullable MessageSelector selector;
  private final long most;
  private long taken;
  private long held;
  private long declined;
  private int visited;
  private long visitedBytes;

  /** Goes on with the current slice. */
  private Runnable resume = () -> {};

  /** What is to become of a message. */
  public enum Verdict {
    /** It leaves the queue in this turn. */
    TAKE,
    DECLINE,
    /** The slice ends, and the next one begins with this message. */
    PAUSE
  }

  /** Decides about each selected message that is not with a consumer or a transaction. */
  public interface Judge {
    Verdict judge(StoredMessage message);
  }

  /** The part of one priority level that is still to be scanned. */
  private static final class Stretch {
    final PriorityLevel level;
    final long end;
    long position;

    /** Where to start looking, unless it has been emptied or used again. */
    @Nullable Chunk near;

    Stretch(PriorityLevel level) {
      this.level = level;
      // A repeating message goes to the back at each delivery.
      end = level.queue.isSchedule ? Long.MAX_VALUE : level.end();
    }

    /** Moves on to the next message, and returns its chunk if there is one. */
    @Nullable Chunk seek() {
      Chunk chunk = near != null && near.live != 0 && near.base <= position ? near : level.first();
      for (; chunk != null; chunk = chunk.next) {
        long rest = chunk.live & from(chunk);
        if (rest != 0) {
          position = chunk.base + Long.numberOfTrailingZeros(rest);
          // This chunk may soon be emptied, but the scan has finished with the one before it.
          near = chunk.previous;
          return position < end ? chunk : null;
        }
      }
      return null;
    }

    /** A chunk's places from the position on. */
    long from(Chunk chunk) {
      long passed = Math.max(0, position - chunk.base);
      return passed >= Chunk.SIZE ? 0 : -1L << passed;
    }
  }

  public QueueScan(MessageQueue queue, @Nullable MessageSelector selector, long most) {
    this.queue = queue;
    this.selector = selector;
    this.most = most;
    queue.fence("an operator has purged it or moved its messages");
    queue.afterFence(() -> queue.levels().forEach(level -> ahead.add(new Stretch(level))));
  }

  /**
   * Runs something once the messages that were on direct paths are in the queue. Slice only then.
   */
  public void whenReady(Runnable then) {
    queue.afterFence(then);
  }

  public long taken() {
    return taken;
  }

  /**
   * How many messages were with a consumer or a transaction, whether or not the selector matches
   * them.
   */
  public long held() {
    return held;
  }

  public long declined() {
    return declined;
  }

  public boolean isOver() {
    return ahead.isEmpty() || taken >= most;
  }

  /** Whether the last slice got past any message. */
  public boolean hasAdvanced() {
    return visited > 0;
  }

  /** Whether anyone has a consumer, a browser or an unfinished transaction on the queue. */
  public boolean isQueueInUse() {
    return queue.holders > 0;
  }

  /**
   * Does one slice, and then runs {@code done}: at once, or when the disk has been read.
   *
   * @param judge null takes every selected message, and so reads none unless there is a selector
   */
  public void slice(@Nullable Judge judge, Runnable done) {
    visited = 0;
    visitedBytes = 0;
    resume = () -> proceed(judge, done);
    queue.scannedAt = queue.context.scheduler().now();
    if (queue.isSchedule) {
      // Deliveries pause now, and those under way put their messages back at the sync.
      queue.context.store().whenSynced(resume);
    } else {
      resume.run();
    }
  }

  private void proceed(@Nullable Judge judge, Runnable done) {
    while (!isOver() && visited < SLICE && visitedBytes < SLICE_BYTES) {
      Stretch stretch = ahead.element();
      Chunk chunk = stretch.seek();
      if (chunk == null) {
        ahead.remove();
        continue;
      }
      int index = (int) (stretch.position - chunk.base);
      if ((waiting(chunk) & 1L << index) == 0) {
        held++;
      } else if (judge == null && selector == null) {
        take(chunk, index);
      } else if (chunk.message(index) == null) {
        queue.pageReader.load(pagedOut(stretch, chunk), 2, resume, resume);
        return;
      } else if (!visit(chunk, index, judge)) {
        break;
      }
      stretch.position++;
      visited++;
    }
    done.run();
  }

  private static long waiting(Chunk chunk) {
    return chunk.ready | chunk.delayed | chunk.expired | chunk.undeliverable;
  }

  /** Tells whether the slice goes on. */
  private boolean visit(Chunk chunk, int index, @Nullable Judge judge) {
    StoredMessage message = Objects.requireNonNull(chunk.message(index));
    visitedBytes += message.length;
    if (selector != null
        && !selector.matches(queue.context.heap().view(message), chunk.deliveryCount(index))) {
      return true;
    }
    Verdict verdict = judge == null ? Verdict.TAKE : judge.judge(message);
    if (verdict == Verdict.TAKE) {
      take(chunk, index);
    } else if (verdict == Verdict.DECLINE) {
      declined++;
    }
    return verdict != Verdict.PAUSE;
  }

  private void take(Chunk chunk, int index) {
    queue.remove(chunk, index);
    taken++;
  }

  /** The waiting messages that the rest of the slice may need, and that are only on the disk. */
  private List<Slot> pagedOut(Stretch stretch, Chunk first) {
    List<Slot> slots = new ArrayList<>();
    int left = SLICE - visited;
    for (Chunk chunk = first; chunk != null && left > 0; chunk = chunk.next) {
      long places = stretch.from(chunk);
      left -= Long.bitCount(chunk.live & places);
      PageReader.addPagedOut(chunk, waiting(chunk) & places, slots);
    }
    return slots;
  }
}
