package io.weft.node.queue;

import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SelectorKey tags} of one chunk's messages, for the headers and properties that
 * selectors ask about. A message is read once for each of those, whoever asks. After that a
 * selector rules out a whole chunk in a few steps, even if its messages are only in the journal.
 */
final class SelectorTags {
  /** The heap that an instance takes without its columns. */
  static final int BYTES = 48;

  private static final int COLUMN_BYTES = 56 + SelectorKey.TAG_BITS * Long.BYTES;

  private final @Nullable Column[] columns = new Column[MessageSelector.MOST_KEYS];

  /** The tags of one header or property, bit-sliced: each plane holds one bit of all 64 tags. */
  private static final class Column {
    final long[] planes = new long[SelectorKey.TAG_BITS];

    /** Any key with this column's subject; null while it is free. */
    @Nullable SelectorKey key;

    long seen;

    /** The places that have been seen, less those that may match any tag. */
    long tagged;

    void assign(SelectorKey first) {
      key = first;
      seen = 0;
      tagged = 0;
      Arrays.fill(planes, 0);
    }

    void set(int index, int tag) {
      seen |= 1L << index;
      if (tag != SelectorKey.ANY_TAG) {
        tagged |= 1L << index;
        for (int bit = 0; bit < SelectorKey.TAG_BITS; bit++) {
          planes[bit] |= (long) ((tag >> bit) & 1) << index;
        }
      }
    }

    long having(int tag, long places) {
      long left = places & tagged;
      for (int bit = 0; bit < SelectorKey.TAG_BITS && left != 0; bit++) {
        left &= planes[bit] ^ (((tag >> bit) & 1) - 1L);
      }
      return left;
    }
  }

  /** Tags only save time, so they get no memory that anything else may need. */
  static boolean mayGrow(MessageHeap heap) {
    return heap.account().freeOfBacklog() > heap.account().heap() / 16;
  }

  /** Forgets every message, since the chunk is being used again. */
  void clear() {
    for (Column column : columns) {
      if (column != null) {
        column.key = null;
      }
    }
  }

  /** Narrows a mask of live places to those whose messages may have this key. */
  long narrow(Chunk chunk, long places, SelectorKey key, MessageHeap heap) {
    Column column = columnFor(chunk, key, heap);
    if (column == null) {
      return places;
    }
    for (long rest = places & ~column.seen; rest != 0; rest &= rest - 1) {
      int index = Long.numberOfTrailingZeros(rest);
      StoredMessage message = chunk.message(index);
      if (message != null) {
        column.set(index, key.tagOf(heap.view(message)));
      }
    }
    long possible = places & ~column.tagged;
    for (int i = 0; i < key.tagCount(); i++) {
      possible |= column.having(key.tag(i), places);
    }
    return possible;
  }

  /**
   * The column for a key's header or property; null if others have taken every column, or memory is
   * short.
   */
  private @Nullable Column columnFor(Chunk chunk, SelectorKey key, MessageHeap heap) {
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      if (column == null && !mayGrow(heap)) {
        return null;
      }
      if (column == null) {
        column = new Column();
        columns[i] = column;
        chunk.charge(COLUMN_BYTES);
      }
      SelectorKey owner = column.key;
      if (owner == null) {
        column.assign(key);
      }
      if (owner == null || owner.hasSubjectOf(key)) {
        return column;
      }
    }
    return null;
  }
}
