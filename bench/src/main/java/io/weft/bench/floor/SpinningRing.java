package io.weft.bench.floor;

import io.weft.bench.measure.SharedLongs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * One end of a ring of byte records in shared memory, with one writer and one reader. Both spin
 * while they wait, and trust each other. An end is for one thread, which only writes or only reads.
 *
 * <p>A record is its length in eight bytes, and then its bytes, padded to a multiple of eight. One
 * that would pass the end of the ring starts at the front, and {@link #WRAP} stands in its place.
 */
final class SpinningRing {
  private static final int HEAD = 0;
  private static final int TAIL = 1;
  private static final int HEADER = Long.BYTES;
  private static final int WRAP = -1;

  /** The reader frees the ring in this many parts, so that it seldom writes the shared tail. */
  private static final int PARTS = 8;

  private final SharedLongs positions;
  private final ByteBuffer bytes;
  private final int capacity;
  private long position;

  /** How far this end may go, as of its last look at the other's position. */
  private long limit;

  private long freed;

  /** The capacity is a power of two, and at least three times a record's size. */
  SpinningRing(Path file, int capacity) throws IOException {
    this.capacity = capacity;
    positions = new SharedLongs(Path.of(file + ".positions"), TAIL + 1);
    bytes = SharedLongs.map(file, capacity).order(ByteOrder.nativeOrder());
  }

  /** Appends a record of two parts, which the reader sees after the next {@link #publish}. */
  void write(byte[] first, int firstLength, ByteBuffer second) {
    int length = firstLength + second.remaining();
    int size = sizeOf(length);
    int at = offset();
    if (size > capacity - at) {
      awaitRoom(capacity - at);
      bytes.putInt(at, WRAP);
      position += capacity - at;
      at = 0;
    }
    awaitRoom(size);
    bytes.putInt(at, length);
    bytes.put(at + HEADER, first, 0, firstLength);
    bytes.put(at + HEADER + firstLength, second, second.position(), second.remaining());
    position += size;
  }

  void publish() {
    positions.set(HEAD, position);
  }

  /** Waits for the next record, and returns a copy. */
  byte[] read() {
    int length = awaitLength();
    if (length == WRAP) {
      position += capacity - offset();
      length = awaitLength();
    }
    byte[] record = new byte[length];
    bytes.get(offset() + HEADER, record);
    position += sizeOf(length);
    if (position - freed >= capacity / PARTS) {
      freed = position;
      positions.set(TAIL, freed);
    }
    return record;
  }

  private void awaitRoom(int size) {
    if (position + size > limit) {
      // The reader can free only what it has been shown.
      publish();
      while (position + size > limit) {
        Thread.onSpinWait();
        limit = positions.get(TAIL) + capacity;
      }
    }
  }

  private int awaitLength() {
    while (position == limit) {
      Thread.onSpinWait();
      limit = positions.get(HEAD);
    }
    return bytes.getInt(offset());
  }

  private int offset() {
    return (int) position & (capacity - 1);
  }

  private static int sizeOf(int length) {
    return HEADER + ((length + HEADER - 1) & -HEADER);
  }
}
