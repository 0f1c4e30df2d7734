package io.weft.node.journal;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads sealed segments in the background, one at a time: to write the index of one that holds a
 * backlog, and to check one that recovery has loaded from its index. Its jobs share a line with the
 * deletion of segments, so a file outlasts the job that reads it. Belongs to the node's thread.
 */
final class Indexer {
  /** The bytes of segments to index after one tick. Closing the journal may wait for as much. */
  private static final long INDEXED_EACH_TICK = 1 << 30;

  /** Checks are slower, since they read from the disk, which senders are waiting for. */
  private static final long CHECKED_EACH_TICK = 128 << 20;

  private final Disk disk;
  private final DiskQuota quota;
  private final SegmentCatalog catalog;
  private final JournalJobs jobs;
  private final LongConsumer onWritten;

  private @Nullable Outliner outliner;
  private long leftToIndex;
  private long leftToCheck;
  private boolean isBusy;

  /** {@code onWritten} is told the length of each new index. */
  Indexer(
      Disk disk,
      DiskQuota quota,
      SegmentCatalog catalog,
      JournalJobs jobs,
      LongConsumer onWritten) {
    this.disk = disk;
    this.quota = quota;
    this.catalog = catalog;
    this.jobs = jobs;
    this.onWritten = onWritten;
  }

  void use(Outliner given) {
    outliner = given;
  }

  /** While disk space {@code isShort}, no index is written. */
  void tick(boolean isShort) {
    leftToIndex = isShort ? 0 : INDEXED_EACH_TICK;
    leftToCheck = CHECKED_EACH_TICK;
    startNext();
  }

  private void startNext() {
    for (Segment segment : catalog.sealed()) {
      if (isBusy) {
        return;
      } else if (outliner != null && leftToIndex > 0 && wantsIndex(segment)) {
        index(segment, outliner);
      } else if (leftToCheck > 0 && segment.isUnchecked) {
        check(segment);
      }
    }
  }

  /** A sparse segment is soon packed or dropped, and a small one is quickly read. */
  private boolean wantsIndex(Segment segment) {
    return segment.indexBytes == 0
        && segment.liveBytes() > Math.max(segment.garbage(), quota.segmentBytes / 16);
  }

  private void index(Segment segment, Outliner with) {
    isBusy = true;
    leftToIndex -= segment.length;
    Segment copy = segment.copy();
    jobs.call(
        Host.Line.COMPACTION,
        () -> write(copy, with),
        length -> {
          segment.indexBytes = length;
          onWritten.accept(length);
          leftToIndex = length == 0 ? 0 : leftToIndex;
          onDone();
        });
  }

  /** Runs as a job. Returns the index's length, or 0 if the disk has no room for it. */
  private int write(Segment segment, Outliner with) throws IOException {
    quota.measure();
    if (quota.free() < segment.length) {
      return 0;
    }
    try {
      return IndexWriter.write(disk, catalog.identity, segment, with);
    } catch (Disk.FullException e) {
      disk.delete(segment.indexName());
      return 0;
    }
  }

  private void check(Segment segment) {
    isBusy = true;
    leftToCheck -= segment.length;
    segment.isUnchecked = false;
    Segment copy = segment.copy();
    jobs.run(Host.Line.COMPACTION, () -> checkRecords(copy), this::onDone);
  }

  /** Runs as a job. */
  private void checkRecords(Segment segment) throws IOException {
    try {
      segment.check(disk, catalog.identity, entry -> {});
    } catch (IOException e) {
      IndexWriter.discard(disk, segment.name);
      throw e;
    }
  }

  private void onDone() {
    isBusy = false;
    startNext();
  }
}
