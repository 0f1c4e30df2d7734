package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import io.weft.core.wait.Quietly;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;

/**
 * Reads and checks a segment's records through a window that moves along the file. A record that is
 * larger than the window is read in parts, unless its body is asked for as a whole.
 */
final class SegmentReader implements Closeable {
  /** A record of up to this size is in {@link #bytes} as a whole once it has been found. */
  static final int READ_AHEAD = 2 * ChunkedBuffer.CHUNK;

  private static final byte[] NONE = {};

  /** Receives a reader that is positioned at an entry. */
  interface Visitor {
    void visit(SegmentReader reader) throws IOException;
  }

  /** Receives the parts of a record's body in turn. */
  interface Sink {
    void accept(byte[] bytes, int offset, int length) throws IOException;
  }

  private final Disk disk;
  private final String name;
  private final long identity;
  private final Disk.Handle file;
  private final int size;

  private byte[] window = NONE;
  private int windowStart;
  private int windowEnd;
  private int at;

  SegmentReader(Disk disk, String name, long identity) throws IOException {
    this(disk, name, identity, Integer.MAX_VALUE);
  }

  /** Reads nothing past a limit, beyond which another thread may be cutting the file. */
  SegmentReader(Disk disk, String name, long identity, int limit) throws IOException {
    this.disk = disk;
    this.name = name;
    this.identity = identity;
    this.file = disk.open(name);
    try {
      this.size = (int) Math.min(file.size(), limit);
    } catch (IOException e) {
      Quietly.close(file);
      throw e;
    }
  }

  int fileSize() {
    return size;
  }

  /** The array that has the header last found, until the reader is used again. */
  byte[] bytes() {
    return window;
  }

  /** Where that record starts in {@link #bytes}. */
  int at() {
    return at;
  }

  int holds() {
    return RecordLayout.holds(window, at);
  }

  int slot() {
    return RecordLayout.slot(window, at);
  }

  long id() {
    return RecordLayout.id(window, at);
  }

  int recordSize() {
    return RecordLayout.size(window, at);
  }

  void replayTo(ReplayListener replay, LongPredicate isHeld) throws IOException {
    if (!replay.equals(ReplayListener.NONE)) {
      load(windowStart + at, recordSize());
      replay.entry(
          id(), holds(), isHeld, window, at + RecordLayout.HEADER, RecordLayout.length(window, at));
    }
  }

  /** Has {@link #bytes} hold so much of the body of the record last found, after its header. */
  void loadStartOfBody(int length) throws IOException {
    load(windowStart + at, RecordLayout.HEADER + (long) length);
  }

  void forEachRelease(LongConsumer action) throws IOException {
    readBody(
        (bytes, offset, length) -> {
          for (int each = offset; each < offset + length; each += Long.BYTES) {
            action.accept(Bytes.getLong(bytes, each));
          }
        });
  }

  /** Reads the body of the record last found, in parts that cut no id of a release in two. */
  void readBody(Sink sink) throws IOException {
    int start = windowStart + at;
    int end = start + recordSize();
    for (int next = start + RecordLayout.HEADER; next < end; ) {
      int length = Math.min(READ_AHEAD, end - next);
      load(next, length);
      sink.accept(window, at, length);
      next += length;
    }
    load(start, RecordLayout.HEADER);
  }

  void requireHeaderOf(Segment segment) throws IOException {
    byte[] expected = FileFormat.segmentHeader(identity, segment);
    if (!load(0, expected.length)
        || !Arrays.equals(window, at, at + expected.length, expected, 0, expected.length)) {
      throw damage(0, "the header is not that of this segment of this journal");
    }
  }

  boolean isZero(int offset) throws IOException {
    return load(offset, 1) && window[at] == 0;
  }

  private boolean findHeader(int offset) throws IOException {
    return load(offset, RecordLayout.HEADER) && RecordLayout.isHeaderWhole(window, at, identity);
  }

  boolean findRecord(int offset) throws IOException {
    if (!findHeader(offset)) {
      return false;
    }
    long length = (long) RecordLayout.HEADER + RecordLayout.length(window, at);
    if (length <= Math.max(READ_AHEAD, window.length)) {
      return load(offset, length)
          && RecordLayout.isBodyWhole(window, at, window, at + RecordLayout.HEADER);
    }
    if (offset + length > size) {
      return false;
    }
    CRC32C checksum = new CRC32C();
    readBody(checksum::update);
    return RecordLayout.isBodyWhole(window, at, checksum);
  }

  boolean findBatch(int offset) throws IOException {
    return load(offset, RecordLayout.HEADER)
        && holds() == RecordLayout.BATCH
        && id() == offset
        && findRecord(offset);
  }

  void requireRecord(int offset) throws IOException {
    if (!findRecord(offset)) {
      throw badRecord(offset);
    }
  }

  DamageException badRecord(int offset) {
    return damage(offset, "a record that was synced is cut short or has a wrong checksum");
  }

  DamageException damage(int offset, String problem) {
    return new DamageException(disk, name, offset, problem);
  }

  private boolean load(int offset, long length) throws IOException {
    if (offset + length > size) {
      return false;
    }
    if (offset < windowStart || offset + length > windowEnd) {
      int count = (int) Math.max(length, Math.min(READ_AHEAD, size - offset));
      if (count > window.length) {
        // Drop the old window first, so that the heap need not hold both.
        window = NONE;
        window = new byte[count];
      }
      file.read(offset, window, 0, count);
      windowStart = offset;
      windowEnd = offset + count;
    }
    at = offset - windowStart;
    return true;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
