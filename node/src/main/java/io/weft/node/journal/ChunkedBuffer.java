package io.weft.node.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.zip.Checksum;

/**
 * An append-only byte buffer made of small arrays, so that growing copies nothing and needs no
 * large contiguous block of heap. Not thread-safe.
 */
public final class ChunkedBuffer {
  /** With its header, an array of this size fills the garbage collector's regions without a gap. */
  public static final int CHUNK = (128 << 10) - 64;

  private static final byte[] NONE = {};

  private final List<byte[]> chunks = new ArrayList<>();
  private int size;

  /** How many arrays an empty buffer keeps, so that a steady stream allocates none. */
  private int kept = keptIn(Runtime.getRuntime().maxMemory());

  private static int keptIn(long heap) {
    return (int) Math.max(1, Math.min(32 << 20, heap / 256) / CHUNK);
  }

  /** Keeps only as many spare arrays as suit a partition with this share of the heap. */
  public void fitHeap(long heap) {
    kept = keptIn(heap);
  }

  public int size() {
    return size;
  }

  /** Adds bytes whose values are set later, and returns where they start. */
  public int reserve(int length) {
    while ((long) chunks.size() * CHUNK < (long) size + length) {
      chunks.add(new byte[CHUNK]);
    }
    size += length;
    return size - length;
  }

  public void put(byte[] source, int offset, int length) {
    set(reserve(length), source, offset, length);
  }

  /** Moves bytes here from the head of a queue, and removes each buffer that it empties. */
  void put(Queue<ByteBuffer> source, int length) {
    for (int left = length; left > 0; ) {
      ByteBuffer next = source.element();
      int count = run(size, Math.min(left, next.remaining()));
      if (count > 0) {
        int at = reserve(count);
        next.get(chunks.get(at / CHUNK), at % CHUNK, count);
        left -= count;
      }
      if (!next.hasRemaining()) {
        source.remove();
      }
    }
  }

  void set(int position, byte[] source, int offset, int length) {
    for (int done = 0; done < length; ) {
      int at = position + done;
      int count = run(at, length - done);
      System.arraycopy(source, offset + done, chunks.get(at / CHUNK), at % CHUNK, count);
      done += count;
    }
  }

  public void get(int position, byte[] target, int length) {
    for (int done = 0; done < length; ) {
      int at = position + done;
      int count = run(at, length - done);
      System.arraycopy(chunks.get(at / CHUNK), at % CHUNK, target, done, count);
      done += count;
    }
  }

  void update(Checksum checksum, int position, int length) {
    for (int done = 0; done < length; ) {
      int at = position + done;
      int count = run(at, length - done);
      checksum.update(chunks.get(at / CHUNK), at % CHUNK, count);
      done += count;
    }
  }

  void writeTo(Disk.Handle file, long position) throws IOException {
    for (int at = 0; at < size; at += CHUNK) {
      file.write(position + at, chunks.get(at / CHUNK), 0, run(at, size - at));
    }
  }

  /** How many of these bytes lie in the same array as the first. */
  private static int run(int position, int length) {
    return Math.min(length, CHUNK - position % CHUNK);
  }

  /** Lets go of the bytes before a position, which must not be read again. */
  public void discardBefore(int position) {
    for (int i = position / CHUNK - 1; i >= kept && chunks.get(i).length > 0; i--) {
      chunks.set(i, NONE);
    }
  }

  public void clear() {
    clear(kept);
  }

  /** Empties it, and gives back the memory that a burst took. */
  void shrink() {
    clear(1);
  }

  private void clear(int most) {
    size = 0;
    while (chunks.size() > most) {
      chunks.remove(chunks.size() - 1);
    }
  }
}
