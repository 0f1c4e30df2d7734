package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;

/**
 * The records that one write and one sync make durable, all or nothing: a batch record, entries, a
 * record of releases, and a replica's position. The node's thread fills it, and leaves its bytes
 * alone while a job writes them.
 */
final class Batch {
  /** With the largest segment before it, a batch still ends at an offset that fits an int. */
  private static final int LARGEST = 1700 << 20;

  /** What to run once the batch is durable. */
  final ArrayDeque<Runnable> waiters = new ArrayDeque<>();

  private final ChunkedBuffer records = new ChunkedBuffer();
  private final ChunkedBuffer releases = new ChunkedBuffer();
  private final CRC32C checksum = new CRC32C();

  /** The header of the record at hand, which may lie across two of the buffer's arrays. */
  private final byte[] header = new byte[RecordLayout.HEADER];

  private final byte[] id = new byte[Long.BYTES];

  private LogPosition position = LogPosition.NONE;

  /** See {@link ChunkedBuffer#fitHeap}. */
  void fitHeap(long heap) {
    records.fitHeap(heap);
    releases.fitHeap(heap);
  }

  boolean isEmpty() {
    return size() == 0;
  }

  int size() {
    return records.size() + releases.size();
  }

  void add(long firstId, int holds, byte[] head, int headLength, byte[] body, int bodyLength) {
    begin(headLength + bodyLength, holds, firstId);
    records.put(head, 0, headLength);
    records.put(body, 0, bodyLength);
  }

  void add(long firstId, int holds, int length, Queue<ByteBuffer> source) {
    begin(length, holds, firstId);
    records.put(source, length);
  }

  private void begin(int length, int holds, long firstId) {
    if ((long) records.size() + RecordLayout.HEADER + length > LARGEST) {
      throw new IllegalStateException(
          "More than " + Printable.size(LARGEST) + " would wait for the journal's disk at once.");
    }
    leaveRoomForBatchRecord();
    RecordLayout.begin(header, 0, length, holds, firstId);
    records.put(header, 0, RecordLayout.HEADER);
  }

  private void leaveRoomForBatchRecord() {
    if (records.size() == 0) {
      records.reserve(RecordLayout.HEADER);
    }
  }

  void release(long released) {
    leaveRoomForBatchRecord();
    Bytes.putLong(id, 0, released);
    releases.put(id, 0, Long.BYTES);
  }

  LogPosition position() {
    return position;
  }

  void setPosition(LogPosition reached) {
    leaveRoomForBatchRecord();
    position = reached;
  }

  private void putLong(long value) {
    Bytes.putLong(id, 0, value);
    records.put(id, 0, Long.BYTES);
  }

  /** Ends the batch, which is to lie at this offset of its segment. */
  void finish(int offset) {
    if (releases.size() > 0) {
      begin(releases.size(), RecordLayout.RELEASES, 0);
      for (int at = 0; at < releases.size(); at += Long.BYTES) {
        releases.get(at, id, Long.BYTES);
        records.put(id, 0, Long.BYTES);
      }
      releases.shrink();
    }
    if (position.isKnown()) {
      begin(LogPosition.BYTES, RecordLayout.POSITION, 0);
      putLong(position.term());
      putLong(position.index());
    }
    RecordLayout.begin(header, 0, 0, RecordLayout.BATCH, offset);
    records.set(0, header, 0, RecordLayout.HEADER);
  }

  /** Works out the checksums. Called from the job, to spare the node's thread. */
  void seal(long identity, long segmentsFirstId) {
    for (int at = 0; at < records.size(); at += RecordLayout.size(header, 0)) {
      records.get(at, header, RecordLayout.HEADER);
      int slot =
          switch (RecordLayout.holds(header, 0)) {
            case RecordLayout.BATCH -> records.size();
            case RecordLayout.RELEASES, RecordLayout.POSITION -> 0;
            default -> (int) (RecordLayout.id(header, 0) - segmentsFirstId);
          };
      checksum.reset();
      records.update(checksum, at + RecordLayout.HEADER, RecordLayout.length(header, 0));
      RecordLayout.sealBody(header, 0, checksum);
      RecordLayout.sealHeader(header, 0, slot, identity, checksum);
      records.set(at, header, 0, RecordLayout.HEADER);
    }
  }

  void writeTo(Disk.Handle file, long position) throws IOException {
    records.writeTo(file, position);
  }

  /** Indexes the entries of a finished batch at the end of a segment, and tells of its releases. */
  void applyTo(Segment segment, LongConsumer onRelease) {
    for (int at = RecordLayout.HEADER; at < records.size(); at += RecordLayout.size(header, 0)) {
      records.get(at, header, RecordLayout.HEADER);
      int holds = RecordLayout.holds(header, 0);
      int size = RecordLayout.size(header, 0);
      if (holds == RecordLayout.RELEASES) {
        for (int each = at + RecordLayout.HEADER; each < at + size; each += Long.BYTES) {
          records.get(each, id, Long.BYTES);
          onRelease.accept(Bytes.getLong(id, 0));
        }
      } else if (holds > 0) {
        segment.add(RecordLayout.id(header, 0), holds, segment.length + at, size);
      }
    }
    segment.length += records.size();
  }

  void clear() {
    records.clear();
    position = LogPosition.NONE;
  }

  /** Gives back the memory that a burst took. The batch must be empty. */
  void shrink() {
    records.shrink();
  }
}
