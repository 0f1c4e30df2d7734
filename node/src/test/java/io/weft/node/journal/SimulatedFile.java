package io.weft.node.journal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A simulated file's contents now, and what a crash may leave of them. */
final class SimulatedFile {
  private static final int[] TEAR_SIZES = {1, 16, 512, 4096, Integer.MAX_VALUE};

  /** Bytes written at a position or, if there are none, a new size. */
  private static final class Change {
    final long position;
    final byte @Nullable [] bytes;

    Change(long position, byte @Nullable [] bytes) {
      this.position = position;
      this.bytes = bytes;
    }
  }

  /** Zeros at the end take no memory. */
  private static final class Contents {
    byte[] bytes = new byte[0];
    long size;

    void write(long position, byte[] source, int offset, int length) {
      int end = Math.toIntExact(position + length);
      if (end > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(end, bytes.length * 2));
      }
      System.arraycopy(source, offset, bytes, (int) position, length);
      size = Math.max(size, end);
    }

    void apply(Change change) {
      if (change.bytes != null) {
        write(change.position, change.bytes, 0, change.bytes.length);
        return;
      }
      size = change.position;
      if (size < bytes.length) {
        Arrays.fill(bytes, (int) size, bytes.length, (byte) 0);
      }
    }
  }

  private final Contents current = new Contents();
  private final Contents durable = new Contents();
  private final List<Change> unsynced = new ArrayList<>();

  long size() {
    return current.size;
  }

  void read(long position, byte[] bytes, int offset, int length) {
    Arrays.fill(bytes, offset, offset + length, (byte) 0);
    if (position < current.bytes.length) {
      int stored = (int) Math.min(length, current.bytes.length - position);
      System.arraycopy(current.bytes, (int) position, bytes, offset, stored);
    }
  }

  void write(long position, byte[] bytes, int offset, int length) {
    change(new Change(position, Arrays.copyOfRange(bytes, offset, offset + length)));
  }

  void resize(long size) {
    change(new Change(size, null));
  }

  private void change(Change change) {
    current.apply(change);
    unsynced.add(change);
  }

  void sync() {
    unsynced.forEach(durable::apply);
    unsynced.clear();
  }

  /** As on Linux, the writes can still be read, but no later sync will save them. */
  void failSync(Random random) {
    keepSome(random);
  }

  void crash(Random random) {
    keepSome(random);
    current.bytes = durable.bytes.clone();
    current.size = durable.size;
  }

  private void keepSome(Random random) {
    if (random.nextInt(4) == 0) {
      Collections.shuffle(unsynced, random);
    }
    for (Change change : unsynced) {
      int fate = random.nextInt(3);
      if (fate == 0) {
        durable.apply(change);
      } else if (fate == 1 && change.bytes != null) {
        tear(change.position, change.bytes, random);
      }
    }
    unsynced.clear();
  }

  private void tear(long position, byte[] bytes, Random random) {
    int piece = Math.min(bytes.length, TEAR_SIZES[random.nextInt(TEAR_SIZES.length)]);
    int lostOneIn = 2 + random.nextInt(8);
    for (int at = 0; at < bytes.length; at += piece) {
      if (random.nextInt(lostOneIn) != 0) {
        durable.write(position + at, bytes, at, Math.min(piece, bytes.length - at));
      }
    }
  }
}
