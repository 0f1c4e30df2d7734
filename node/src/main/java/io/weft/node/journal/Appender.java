package io.weft.node.journal;

import io.weft.core.wait.Quietly;
import java.io.Closeable;
import java.io.IOException;

/** Writes batches and checkpoints. Used by one job of the journal's line at a time. */
final class Appender implements Closeable {
  private static final int FEWEST_ZEROS = 1 << 20;
  private static final int MOST_ZEROS = 8 << 20;
  private static final int LARGE_BATCH = 128 << 10;

  private final Disk disk;
  private final DiskQuota space;
  private final long identity;
  private final byte[] marker = new byte[RecordLayout.HEADER];
  private Disk.Handle file;
  private long firstId;
  private int end;
  private long allocated;

  Appender(Disk disk, DiskQuota space, SegmentCatalog catalog) throws IOException {
    this.disk = disk;
    this.space = space;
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

  void append(Batch batch) throws IOException {
    int size = batch.size();
    batch.seal(identity, firstId);
    space.insist(size, () -> batch.writeTo(file, end));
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
      // The next checkpoint will say the same.
      trim();
    }
  }

  /**
   * A sync within the file's size has no metadata to write, and is much faster. Large batches go
   * without, as writing each byte twice would cost them more. The steps grow with the file, since
   * each holds up every sender.
   */
  private void allocateAhead(int batchSize) throws IOException {
    space.measure();
    allocated = end;
    int step = Math.max(FEWEST_ZEROS, Math.min(end, MOST_ZEROS));
    int zeros = Math.min(step, space.segmentBytes - end);
    if (batchSize < Math.min(zeros / 8, LARGE_BATCH) && space.free() > 2L * zeros) {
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
    space.writeFile(next.name, FileFormat.segmentHeader(identity, next));
    disk.syncNames();
    file.close();
    file = disk.open(next.name);
    firstId = next.firstId;
    end = FileFormat.SEGMENT_HEADER;
    allocated = end;
  }

  /** Gives back the zeros ahead. */
  void trim() throws IOException {
    file.resize(end);
    allocated = end;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
