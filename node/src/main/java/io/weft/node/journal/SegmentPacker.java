package io.weft.node.journal;

import java.io.Closeable;
import java.io.IOException;

/** Writes a packed segment: entries only, in id order. Used by one job. */
final class SegmentPacker implements Closeable {
  private static final int LARGEST_BUFFER = 256 << 10;

  final Segment segment;

  private final DiskQuota quota;
  private final long identity;
  private final byte[] buffer;
  private final Disk.Handle file;
  private int buffered;
  private int written;

  SegmentPacker(Disk disk, DiskQuota quota, long identity, Segment segment) throws IOException {
    this.segment = segment;
    this.quota = quota;
    this.identity = identity;
    this.buffer = new byte[Math.min(LARGEST_BUFFER, quota.segmentBytes)];
    quota.request(0, () -> disk.create(segment.name).close());
    this.file = disk.open(segment.name);
    buffered = FileFormat.SEGMENT_HEADER;
    System.arraycopy(FileFormat.segmentHeader(identity, segment), 0, buffer, 0, buffered);
  }

  /** Copies the entry that the reader has found. */
  void add(SegmentReader reader) throws IOException {
    int size = reader.recordSize();
    RecordLayout.sealHeader(reader.bytes(), reader.at(), segment.slots(), identity);
    segment.add(reader.id(), reader.holds(), segment.length, size);
    segment.length += size;
    put(reader.bytes(), reader.at(), RecordLayout.HEADER);
    reader.readBody(this::put);
  }

  private void put(byte[] bytes, int offset, int length) throws IOException {
    if (length > buffer.length - buffered) {
      drain();
    }
    if (length > buffer.length) {
      write(bytes, offset, length);
    } else {
      System.arraycopy(bytes, offset, buffer, buffered, length);
      buffered += length;
    }
  }

  /** Syncs the file's contents, but not its name. */
  void finish() throws IOException {
    drain();
    file.sync();
    segment.trim();
  }

  private void drain() throws IOException {
    write(buffer, 0, buffered);
    buffered = 0;
  }

  private void write(byte[] bytes, int offset, int length) throws IOException {
    quota.request(length, () -> file.write(written, bytes, offset, length));
    written += length;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
