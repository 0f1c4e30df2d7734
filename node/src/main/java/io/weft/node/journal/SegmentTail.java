package io.weft.node.journal;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * The result of scanning the active segment's batches in recovery.
 *
 * <p>A batch is written only when the one before it is synced. So a bad batch was torn by a crash
 * only if the checkpoint does not cover it and no batch starts after it; anything else is damage.
 * The {@link Appender} leaves an empty batch after the last one that it has synced, for that
 * reason.
 *
 * @param lastBatch where the last whole batch starts
 * @param end where it ends
 * @param tornEnd where the bytes other than zeros that follow it end, or {@code end} if none do
 * @param releases the ids that the whole batches release, sorted
 * @param position the last Raft log position that the whole batches record
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many ids to box.
record SegmentTail(int lastBatch, int end, int tornEnd, long[] releases, LogPosition position) {
  static SegmentTail scan(SegmentReader reader, int syncedLength) throws IOException {
    LongStream.Builder releases = LongStream.builder();
    long wholeReleases = 0;
    int lastBatch = FileFormat.SEGMENT_HEADER;
    int end = lastBatch;
    int offset = end;
    LogPosition position = LogPosition.NONE;
    while (reader.findBatch(offset) && reader.slot() > RecordLayout.HEADER) {
      int batchEnd = offset + reader.slot();
      LogPosition reached = position;
      long count = 0;
      while (offset < batchEnd && reader.findRecord(offset)) {
        if (reader.holds() == RecordLayout.RELEASES) {
          reader.forEachRelease(releases);
          count += (reader.recordSize() - RecordLayout.HEADER) / Long.BYTES;
        } else if (reader.holds() == RecordLayout.POSITION) {
          reached = LogPosition.read(reader.bytes(), reader.at() + RecordLayout.HEADER);
        }
        offset += reader.recordSize();
      }
      if (offset != batchEnd) {
        break;
      }
      wholeReleases += count;
      position = reached;
      lastBatch = end;
      end = batchEnd;
    }
    if (end < syncedLength) {
      throw reader.badRecord(offset);
    }
    int tornEnd = offset;
    boolean isMarked =
        offset == end && reader.findBatch(end) && reader.slot() == RecordLayout.HEADER;
    for (int later = offset + (isMarked ? RecordLayout.HEADER : 0);
        later < reader.fileSize();
        later++) {
      if (reader.findBatch(later)) {
        throw reader.badRecord(offset);
      }
      tornEnd = reader.isZero(later) ? tornEnd : later + 1;
    }
    return new SegmentTail(
        lastBatch,
        end,
        tornEnd,
        releases.build().limit(wholeReleases).sorted().toArray(),
        position);
  }

  boolean isTorn() {
    return tornEnd > end;
  }

  /** Releases in a segment what the batches release. */
  void applyTo(Segment segment) {
    int found = Arrays.binarySearch(releases, segment.firstId);
    for (int i = found < 0 ? -found - 1 : found;
        i < releases.length && releases[i] < segment.endId();
        i++) {
      segment.release(releases[i]);
    }
  }

  boolean releases(long id) {
    return Arrays.binarySearch(releases, id) >= 0;
  }
}
