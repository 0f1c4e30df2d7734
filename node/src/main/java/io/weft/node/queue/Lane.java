package io.weft.node.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue's messages of one priority, in order of arrival. A message keeps its place until it is
 * acknowledged, so one that comes back is in order again at no cost.
 */
final class Lane {
  private static final int MOST_SPARES = 512;

  final int priority;
  private final List<Cursor> cursors = new ArrayList<>();
  private @Nullable Chunk first;
  private @Nullable Chunk last;
  private @Nullable Chunk spare;
  private int spares;
  private long end;
  private long endAtTrim;

  Lane(int priority) {
    this.priority = priority;
  }

  @Nullable Chunk first() {
    return first;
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
      if (cursors.get(i).chunk == chunk) {
        cursors.get(i).chunk = chunk.previous;
      }
    }
    chunk.previous = null;
    chunk.next = null;
    if (spares < MOST_SPARES) {
      chunk.next = spare;
      spare = chunk;
      spares++;
    }
  }

  /** Keeps no more chunks for reuse than messages have filled since the last call. */
  void trim() {
    while (spare != null && spares > (end - endAtTrim) / Chunk.SIZE) {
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
      if (cursor.position > chunk.base + index && cursor.owner.wouldReturnFor(chunk, index)) {
        cursor.chunk = chunk;
        cursor.position = chunk.base + index;
      }
    }
  }

  Cursor open(QueueConsumer owner) {
    Cursor cursor = new Cursor(owner);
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
