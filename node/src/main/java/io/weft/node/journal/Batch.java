package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import io.weft.core.settings.Printable;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * What one write and one sync make durable, all or nothing: a batch record, entries, and a record
 * of releases. The node's thread fills it, and leaves its bytes alone while a job writes them.
 */
final class Batch {
  /** With the largest segment before it, a batch still ends at an offset that fits an int. */
  private static final int LARGEST = 1700 << 20;

  private static final int SMALL = 16 << 10;
  private static final int LARGEST_KEPT = 32 << 20;

  /** What to run once the batch is durable. */
  final ArrayDeque<Runnable> waiters = new ArrayDeque<>();

  private byte[] bytes = new byte[SMALL];
  private int end = Records.HEADER;
  private long[] releases = new long[SMALL / Long.BYTES];
  private int releaseCount;

  boolean isEmpty() {
    return end == Records.HEADER && releaseCount == 0;
  }

  int size() {
    return isEmpty() ? 0 : end + releaseCount * Long.BYTES;
  }

  byte[] bytes() {
    return bytes;
  }

  void add(
      long id, int holds, byte[] head, int headLength, byte[] body, int bodyAt, int bodyLength) {
    makeRoom(Records.HEADER + headLength + bodyLength);
    Records.begin(bytes, end, headLength + bodyLength, holds, id);
    System.arraycopy(head, 0, bytes, end + Records.HEADER, headLength);
    System.arraycopy(body, bodyAt, bytes, end + Records.HEADER + headLength, bodyLength);
    end += Records.size(bytes, end);
  }

  void release(long id) {
    if (releaseCount == releases.length) {
      releases = Arrays.copyOf(releases, releaseCount * 2);
    }
    releases[releaseCount++] = id;
  }

  /** Ends the batch, which is to lie at this offset of its segment. */
  void finish(int offset) {
    if (releaseCount > 0) {
      int length = releaseCount * Long.BYTES;
      makeRoom(Records.HEADER + length);
      Records.begin(bytes, end, length, Records.RELEASES, 0);
      end += Records.HEADER;
      for (int i = 0; i < releaseCount; i++, end += Long.BYTES) {
        Bytes.putLong(bytes, end, releases[i]);
      }
      releaseCount = 0;
    }
    Records.begin(bytes, 0, 0, Records.BATCH, offset);
  }

  /** Works out the checksums. Called from the job, to spare the node's thread. */
  void seal(long identity, long segmentsFirstId) {
    for (int at = 0; at < end; at += Records.size(bytes, at)) {
      int slot =
          switch (Records.holds(bytes, at)) {
            case Records.BATCH -> end;
            case Records.RELEASES -> 0;
            default -> (int) (Records.id(bytes, at) - segmentsFirstId);
          };
      Records.sealBody(bytes, at);
      Records.sealHeader(bytes, at, slot, identity);
    }
  }

  void clear() {
    end = Records.HEADER;
    if (bytes.length > LARGEST_KEPT) {
      shrink();
    }
  }

  /** Gives back the memory that a burst took. The batch must be empty. */
  void shrink() {
    if (bytes.length > SMALL) {
      bytes = new byte[SMALL];
    }
    if (releases.length > SMALL / Long.BYTES) {
      releases = new long[SMALL / Long.BYTES];
    }
  }

  private void makeRoom(int more) {
    long needed = (long) end + more;
    if (needed > LARGEST) {
      throw new IllegalStateException(
          "More than " + Printable.size(LARGEST) + " would wait for the journal's disk at once.");
    }
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(LARGEST, Math.max(needed + SMALL, end * 3L / 2)));
    }
  }
}
