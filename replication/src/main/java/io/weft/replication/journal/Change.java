package io.weft.replication.journal;

import io.weft.core.codec.Bytes;
import io.weft.core.settings.Printable;
import io.weft.node.journal.ChunkedBuffer;
import io.weft.node.journal.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * One atomic batch of the journal entries that a leader adds and the holds that it releases. It is
 * stored in the Raft log, so its layout is part of the on-disk format. Not thread-safe.
 *
 * <pre>
 * the first id that it gives out (8), then any of:
 *   an entry:   holds (4) | length (4) | bytes
 *   a release:  0 (4)     | id (8)
 * </pre>
 *
 * <p>A journal records the last Raft log entry that it has applied. A journal in format 1 has no
 * such record, but ids only rise, so it can tell which changes it has, and applying a change again
 * does nothing.
 */
public final class Change {
  private static final int RELEASE = 0;

  /** The maximum size of a change, which each replica must fit into one batch of its journal. */
  private static final int LARGEST = 1 << 30;

  private final ChunkedBuffer out = new ChunkedBuffer();
  private final byte[] number = new byte[Long.BYTES];
  private long nextId;

  public Change(long firstId) {
    begin(firstId);
  }

  /** Clears this change for reuse. */
  void begin(long firstId) {
    out.clear();
    putLong(firstId);
    nextId = firstId;
  }

  long add(int holds, byte[] head, int headLength, byte[] body, int bodyLength) {
    if ((long) out.size() + headLength + bodyLength > LARGEST) {
      throw new IllegalStateException(
          "More than " + Printable.size(LARGEST) + " would wait for the replicas at once.");
    }
    putInt(holds);
    putInt(headLength + bodyLength);
    out.put(head, 0, headLength);
    out.put(body, 0, bodyLength);
    nextId += holds;
    return nextId - holds;
  }

  void release(long id) {
    putInt(RELEASE);
    putLong(id);
  }

  private void putInt(int value) {
    Bytes.putInt(number, 0, value);
    out.put(number, 0, Integer.BYTES);
  }

  private void putLong(long value) {
    Bytes.putLong(number, 0, value);
    out.put(number, 0, Long.BYTES);
  }

  long nextId() {
    return nextId;
  }

  boolean isEmpty() {
    return out.size() == Long.BYTES;
  }

  /**
   * Returns a range of the bytes in small arrays, and discards everything up to the range's end, so
   * that a large change is not in memory twice while it goes into the log.
   */
  public List<ByteBuffer> take(int offset, int length) {
    List<ByteBuffer> taken = new ArrayList<>();
    for (int at = offset; at < offset + length; at += ChunkedBuffer.CHUNK) {
      byte[] chunk = new byte[Math.min(ChunkedBuffer.CHUNK, offset + length - at)];
      out.get(at, chunk, chunk.length);
      taken.add(ByteBuffer.wrap(chunk));
    }
    out.discardBefore(offset + length);
    return taken;
  }

  public int size() {
    return out.size();
  }

  /**
   * Applies a change to a journal, skipping entries that the journal already has, and consumes the
   * queue. Returns true if the journal is now exactly at this change; false for an empty change,
   * where that cannot be known.
   *
   * @param isNext whether the journal is known to lack this change
   */
  static boolean apply(Queue<ByteBuffer> change, Journal journal, boolean isNext)
      throws IOException {
    long firstId = read(change, Long.BYTES);
    if (change.isEmpty()) {
      return false;
    }
    if (firstId > journal.nextId()) {
      throw new IOException(
          "This replica's journal lacks the entries %d to %d, so it is not the one that belongs with its log. Empty the data folder, and the replica will catch up."
              .formatted(journal.nextId(), firstId - 1));
    }
    boolean isNew = firstId == journal.nextId();
    if (isNext && !isNew) {
      throw new IOException(
          "This replica's journal has entries %d to %d that the group's has not. Keep a copy of the data folder, then empty it, and the replica will catch up."
              .formatted(firstId, journal.nextId() - 1));
    }
    while (!change.isEmpty()) {
      int holds = (int) read(change, Integer.BYTES);
      if (holds == RELEASE) {
        journal.release(read(change, Long.BYTES));
      } else if (isNew) {
        journal.copy(holds, (int) read(change, Integer.BYTES), change);
      } else {
        skip(change, (int) read(change, Integer.BYTES));
      }
    }
    return isNew;
  }

  /** Reads a little-endian number, which may span buffers. */
  private static long read(Queue<ByteBuffer> source, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      ByteBuffer next = source.element();
      value |= Byte.toUnsignedLong(next.get()) << (Byte.SIZE * i);
      if (!next.hasRemaining()) {
        source.remove();
      }
    }
    return value;
  }

  private static void skip(Queue<ByteBuffer> source, int bytes) {
    for (int left = bytes; left > 0; ) {
      ByteBuffer next = source.element();
      int count = Math.min(left, next.remaining());
      left -= count;
      if (!next.position(next.position() + count).hasRemaining()) {
        source.remove();
      }
    }
  }
}
