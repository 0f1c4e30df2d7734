package io.weft.node.journal;

import io.weft.core.wait.Quietly;
import java.io.Closeable;
import java.io.IOException;

/** Writes batches and checkpoints. Used by one job at a time, on {@code Host.Line.JOURNAL}. */
final class Appender implements Closeable {
  private static final int FEWEST_ZEROS = 1 << 20;
  private static final int MOST_ZEROS = 8 << 20;
  private static final int LARGE_BATCH = 128 << 10;

  private final Disk disk;
  private final DiskQuota quota;
  private final long identity;
  private final byte[] marker = new byte[RecordLayout.HEADER];
  private Disk.Handle file;
  private long firstId;
  private int end;
  private long allocated;
  private JournalThrottle throttle = JournalThrottle.NONE;

  Appender(Disk disk, DiskQuota quota, SegmentCatalog catalog) throws IOException {
    this.disk = disk;
    this.quota = quota;
    this.identity = catalog.identity;
    this.file = disk.open(catalog.active().name);
    this.firstId = catalog.active().firstId;
    this.end = catalog.active().length;
    this.allocated = end;
    if (end > FileFormat.SEGMENT_HEADER) {
      try {
        markSynced();
      } catch (IOException e) {
        Quietly.close(file);
        throw e;
      }
    }
  }

  void slowTo(JournalThrottle given) {
    throttle = given;
  }

  void append(Batch batch) throws IOException {
    int size = batch.size();
    throttle.await(size);
    batch.seal(identity, firstId);
    quota.insist(size, () -> batch.writeTo(file, end));
    end += size;
    if (end > allocated) {
      allocateAhead(size);
    }
    file.sync();
    markSynced();
  }

  /**
   * Writes an empty batch where the next one will go. It shows that all before it was synced, so
   * that damage there cannot pass for a torn write. It is not synced itself, but outlasts a kill.
   */
  private void markSynced() throws IOException {
    RecordLayout.begin(marker, 0, 0, RecordLayout.BATCH, end);
    RecordLayout.sealHeader(marker, 0, RecordLayout.HEADER, identity);
    try {
      file.write(end, marker, 0, marker.length);
    } catch (Disk.FullException e) {
      // The marker can be left out: the next checkpoint also records what is synced.
      trim();
    }
  }

  /**
   * Preallocates the file by writing zeros, since a sync that does not grow the file writes no
   * metadata and is much faster. It is skipped for large batches, for which writing each byte twice
   * would cost more. The step starts small and grows with the file, since each step holds up every
   * sender.
   */
  private void allocateAhead(int batchSize) throws IOException {
    quota.measure();
    allocated = end;
    int step = Math.max(FEWEST_ZEROS, Math.min(end, MOST_ZEROS));
    int zeros = Math.min(step, quota.segmentBytes - end);
    if (batchSize < Math.min(zeros / 8, LARGE_BATCH) && quota.free() > 2L * zeros) {
      try {
        file.resize((long) end + zeros);
        allocated += zeros;
      } catch (Disk.FullException e) {
        file.resize(end);
      }
    }
  }

  /**
   * Moves on to an empty segment, which a checkpoint must name before anything is appended. Until
   * then it can be repeated.
   */
  void roll(Segment next) throws IOException {
    trim();
    quota.writeFile(next.name, FileFormat.segmentHeader(identity, next));
    disk.syncNames();
    file.close();
    file = disk.open(next.name);
    firstId = next.firstId;
    end = FileFormat.SEGMENT_HEADER;
    allocated = end;
  }

  /** Truncates the preallocated zeros. */
  void trim() throws IOException {
    file.resize(end);
    allocated = end;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
