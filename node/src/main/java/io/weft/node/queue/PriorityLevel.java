package io.weft.node.queue;

import io.weft.node.memory.IndexShare;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue's messages of one priority, in order of arrival. A message keeps its place until it is
 * acknowledged, so one that comes back is in order again at no cost.
 */
final class PriorityLevel {
  private static final int MOST_SPARES = 512;

  final MessageQueue queue;
  final int priority;
  final IndexShare share;
  private final List<Cursor> cursors = new ArrayList<>();
  private @Nullable Chunk first;
  private @Nullable Chunk last;
  private @Nullable Chunk spare;
  private int spares;
  private long end;
  private long endAtTrim;

  /**
   * The first place that paging has not passed, and a chunk at or before it, or null for the first.
   */
  private long pagedUpTo;

  private @Nullable Chunk pagingAt;

  PriorityLevel(MessageQueue queue, int priority, IndexShare share) {
    this.queue = queue;
    this.priority = priority;
    this.share = share;
  }

  @Nullable Chunk first() {
    return first;
  }

  /** The oldest message that is neither with a consumer nor on its way out. */
  @Nullable Slot firstWaiting() {
    for (Chunk chunk = first; chunk != null; chunk = chunk.next) {
      long waiting = chunk.ready | chunk.delayed;
      if (waiting != 0) {
        return Slot.of(chunk, Long.numberOfTrailingZeros(waiting));
      }
    }
    return null;
  }

  /** The position that the next message will have. */
  long end() {
    return end;
  }

  /** Adds a live place that is not ready yet; it is the last filled one of the chunk returned. */
  Chunk append() {
    Chunk chunk = last == null || last.filled == Chunk.SIZE ? grow() : last;
    chunk.live |= 1L << chunk.filled++;
    end++;
    return chunk;
  }

  private Chunk grow() {
    Chunk chunk = spare;
    if (chunk == null) {
      chunk = new Chunk(this);
    } else {
      spare = chunk.next;
      spares--;
    }
    chunk.reuse(end);
    chunk.previous = last;
    if (last == null) {
      first = chunk;
    } else {
      last.next = chunk;
    }
    last = chunk;
    return chunk;
  }

  /** Empties a place, and lets go of its chunk if that was its last message. */
  void remove(Chunk chunk, int index) {
    chunk.live &= ~(1L << index);
    chunk.ready &= ~(1L << index);
    chunk.delayed &= ~(1L << index);
    chunk.expired &= ~(1L << index);
    chunk.undeliverable &= ~(1L << index);
    if (chunk.live == 0 && chunk.filled == Chunk.SIZE) {
      unlink(chunk);
    }
  }

  private void unlink(Chunk chunk) {
    if (chunk.previous == null) {
      first = chunk.next;
    } else {
      chunk.previous.next = chunk.next;
    }
    if (chunk.next == null) {
      last = chunk.previous;
    } else {
      chunk.next.previous = chunk.previous;
    }
    for (int i = 0; i < cursors.size(); i++) {
      cursors.get(i).onUnlink(chunk);
    }
    pagingAt = pagingAt == chunk ? chunk.previous : pagingAt;
    chunk.previous = null;
    chunk.next = null;
    if (spares < MOST_SPARES) {
      chunk.next = spare;
      spare = chunk;
      spares++;
    } else {
      chunk.discard();
    }
  }

  /** Keeps no more chunks for reuse than messages have filled since the last call. */
  void trim() {
    while (spare != null && spares > (end - endAtTrim) / Chunk.SIZE) {
      spare.discard();
      spare = spare.next;
      spares--;
    }
    endAtTrim = end;
  }

  /**
   * Moves a cursor on to the first ready place that may be for it, and returns that chunk, if any.
   */
  @Nullable Chunk seek(Cursor cursor) {
    for (Chunk chunk = cursor.chunk == null ? first : cursor.chunk;
        chunk != null;
        chunk = chunk.next) {
      cursor.chunk = chunk;
      long passed = Math.max(0, cursor.position - chunk.base);
      long ahead =
          passed >= Chunk.SIZE ? 0 : cursor.owner.narrow(chunk, chunk.ready & -1L << passed);
      if (ahead != 0) {
        cursor.position = chunk.base + Long.numberOfTrailingZeros(ahead);
        return chunk;
      }
    }
    cursor.position = end;
    return null;
  }

  /** Brings back the cursors that passed a place before it was ready. */
  void revisit(Chunk chunk, int index) {
    for (int i = 0; i < cursors.size(); i++) {
      Cursor cursor = cursors.get(i);
      if (cursor.hasPassed(chunk.base + index) && cursor.owner.wouldReturnFor(chunk, index)) {
        cursor.returnTo(chunk, chunk.base + index);
      }
    }
  }

  /** Has the consumers look again for the messages of a group that has come free. */
  void revisit(MessageGroups.Group group, @Nullable Chunk near) {
    long from = group.firstPassed(priority);
    for (Cursor cursor : cursors) {
      if (cursor.hasPassed(from) && !cursor.owner.isBrowser()) {
        cursor.returnFor(
            group, near != null && near.level == this && near.base <= from ? near : null, from);
      }
    }
  }

  /** The next live place that paging has not passed, which it passes now. */
  @Nullable Slot nextToPage() {
    for (Chunk chunk = pagingAt == null ? first : pagingAt; chunk != null; chunk = chunk.next) {
      pagingAt = chunk;
      long passed = Math.max(0, pagedUpTo - chunk.base);
      long ahead = passed >= Chunk.SIZE ? 0 : chunk.live & -1L << passed;
      if (ahead != 0) {
        Slot slot = Slot.of(chunk, Long.numberOfTrailingZeros(ahead));
        pagedUpTo = slot.position() + 1;
        return slot;
      }
    }
    return null;
  }

  /** Has paging look at every place again, since a write has failed. */
  void rewindPaging() {
    pagedUpTo = 0;
    pagingAt = null;
  }

  Cursor open(QueueReader owner) {
    Cursor cursor = new Cursor(owner, priority);
    cursors.add(cursor);
    return cursor;
  }

  void close(Cursor cursor) {
    cursors.remove(cursor);
  }

  void rewindAll() {
    for (Cursor cursor : cursors) {
      if (!cursor.owner.isBrowser()) {
        cursor.rewind();
      }
    }
  }
}
