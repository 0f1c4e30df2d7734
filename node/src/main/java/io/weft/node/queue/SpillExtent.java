package io.weft.node.queue;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A contiguous range of the spill file that holds some messages of one chunk. */
final class SpillExtent {
  static final int BYTES = 48;

  final long position;
  final int size;

  /** The places whose messages were written. */
  final long places;

  /** The written places whose messages are still in the queue. */
  long live;

  /** The chunk's next extent. */
  @Nullable SpillExtent next;

  SpillExtent(long position, int size, long places) {
    this.position = position;
    this.size = size;
    this.places = places;
  }

  /** The extent that has a paged place's message. */
  static SpillExtent of(Chunk chunk, int index) {
    SpillExtent extent = Objects.requireNonNull(chunk.extents);
    while ((extent.live & 1L << index) == 0) {
      extent = Objects.requireNonNull(extent.next);
    }
    return extent;
  }

  /** Where in the file a paged place's message starts. */
  static long positionOf(Chunk chunk, int index) {
    SpillExtent extent = of(chunk, index);
    long at = extent.position;
    for (long rest = extent.places & ((1L << index) - 1); rest != 0; rest &= rest - 1) {
      at += chunk.lengths[Long.numberOfTrailingZeros(rest)];
    }
    return at;
  }

  void linkTo(Chunk chunk) {
    next = chunk.extents;
    chunk.extents = this;
    chunk.charge(BYTES);
  }

  void unlinkFrom(Chunk chunk) {
    if (chunk.extents == this) {
      chunk.extents = next;
    }
    for (SpillExtent each = chunk.extents; each != null; each = each.next) {
      each.next = each.next == this ? next : each.next;
    }
    chunk.charge(-BYTES);
  }
}
