package io.weft.node.journal;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * What the batches of the active segment come to.
 *
 * <p>A batch is written only when the one before it is synced. So a bad batch was torn by a crash
 * only if the checkpoint does not cover it and no batch starts after it; anything else is damage.
 *
 * @param lastBatch where the last whole batch starts
 * @param end where it ends
 * @param isTorn whether anything but zeros follows it
 * @param releases the ids that the whole batches release, sorted
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many ids to box.
record Tail(int lastBatch, int end, boolean isTorn, long[] releases) {
  static Tail scan(SegmentReader reader, int syncedLength) throws IOException {
    LongStream.Builder releases = LongStream.builder();
    long wholeReleases = 0;
    int lastBatch = Format.SEGMENT_HEADER;
    int end = lastBatch;
    int offset = end;
    while (reader.findBatch(offset)) {
      int batchEnd = offset + reader.slot();
      long count = 0;
      while (offset < batchEnd && reader.findRecord(offset)) {
        if (reader.holds() == Records.RELEASES) {
          reader.forEachRelease(releases);
          count += (reader.recordSize() - Records.HEADER) / Long.BYTES;
        }
        offset += reader.recordSize();
      }
      if (offset != batchEnd) {
        break;
      }
      wholeReleases += count;
      lastBatch = end;
      end = batchEnd;
    }
    if (end < syncedLength) {
      throw reader.badRecord(offset);
    }
    boolean isTorn = offset > end;
    for (int later = offset; later < reader.fileSize(); later++) {
      if (reader.findBatch(later)) {
        throw reader.badRecord(offset);
      }
      isTorn |= !reader.isZero(later);
    }
    return new Tail(
        lastBatch, end, isTorn, releases.build().limit(wholeReleases).sorted().toArray());
  }

  boolean releases(long id) {
    return Arrays.binarySearch(releases, id) >= 0;
  }
}
