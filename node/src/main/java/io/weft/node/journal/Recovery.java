package io.weft.node.journal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Recovers a journal from its folder. All that it reads is checked before {@link #repair} makes the
 * first change.
 */
final class Recovery {
  private static final System.Logger LOG = System.getLogger("io.weft.node");

  final SegmentCatalog catalog;
  final SegmentTail tail;

  private final Disk disk;

  /** Checks every record and replays the entries that are held. */
  Recovery(Disk disk, ReplayListener replay) throws IOException {
    this(disk, replay, Set.of());
  }

  /** Leaves each sealed segment that has a good index to be checked later, by {@link Indexer}. */
  static Recovery fromIndexes(Disk disk, ReplayListener replay) throws IOException {
    return new Recovery(disk, replay, Set.copyOf(disk.list()));
  }

  private Recovery(Disk disk, ReplayListener replay, Set<String> indexes) throws IOException {
    this.disk = disk;
    Checkpoint checkpoint = readCheckpoint(disk);
    Segment active = checkpoint.active();
    try (SegmentReader reader = new SegmentReader(disk, active.name, checkpoint.identity())) {
      reader.requireHeaderOf(active);
      tail = SegmentTail.scan(reader, active.length);
    }
    active.length = tail.end();
    LogPosition position = tail.position().isKnown() ? tail.position() : checkpoint.position();
    catalog =
        new SegmentCatalog(
            checkpoint.identity(), checkpoint.segments(), tail.releases().length, position);
    for (Segment segment : catalog.segments()) {
      if (!segment.equals(active)
          && indexes.contains(segment.indexName())
          && IndexReader.load(disk, catalog.identity, segment)) {
        segment.isUnchecked = true;
        segment.trim();
        tail.applyTo(segment);
        SegmentReplay.run(disk, catalog.identity, segment, replay);
      } else {
        load(segment, replay);
      }
    }
  }

  /** Whether the folder has no journal, or only what a crash left of the making of one. */
  static boolean isUnused(Disk disk) throws IOException {
    for (String name : disk.list()) {
      boolean isEmptyFirst =
          name.equals(FileFormat.segmentName(1, false)) && !hasRecords(disk, name);
      if (name.equals(FileFormat.CHECKPOINT) || (FileFormat.isSegment(name) && !isEmptyFirst)) {
        return false;
      }
    }
    return true;
  }

  static void requireUsed(Disk disk) throws IOException {
    if (isUnused(disk)) {
      throw new IOException(
          "There is no journal in " + disk.locate("") + ". Name a node's data folder.");
    }
  }

  /** Makes a journal of these segments and an empty active one. */
  static void create(Disk disk, DiskQuota quota, long identity, List<Segment> sealed, long nextId)
      throws IOException {
    List<Segment> segments = new ArrayList<>(sealed);
    Segment active = new Segment(sealed.size() + 1L, false, nextId);
    segments.add(active);
    quota.writeFile(active.name, FileFormat.segmentHeader(identity, active));
    disk.syncNames();
    Checkpoint.write(disk, quota, new Checkpoint(identity, LogPosition.NONE, segments).encode());
  }

  private static boolean hasRecords(Disk disk, String name) throws IOException {
    try (Disk.Handle file = disk.open(name)) {
      return file.size() > FileFormat.SEGMENT_HEADER;
    }
  }

  private static Checkpoint readCheckpoint(Disk disk) throws IOException {
    Set<String> names = new LinkedHashSet<>(disk.list());
    if (!names.contains(FileFormat.CHECKPOINT)) {
      throw new DamageException(disk, FileFormat.CHECKPOINT, 0, "the file is missing");
    }
    Checkpoint checkpoint = Checkpoint.read(disk);
    for (Segment segment : checkpoint.segments()) {
      if (!names.remove(segment.name)) {
        throw new DamageException(disk, segment.name, 0, "the file is missing");
      }
    }
    for (String name : names) {
      if (isNewerThan(checkpoint, disk, name)) {
        throw new DamageException(disk, name, 0, "the file is newer than the checkpoint");
      }
    }
    return checkpoint;
  }

  /**
   * Whether a file is a segment with records that is newer than the checkpoint. No crash leaves
   * one, since batches go only to a segment that a durable checkpoint names.
   */
  static boolean isNewerThan(Checkpoint checkpoint, Disk disk, String name) throws IOException {
    return FileFormat.isSegment(name)
        && !FileFormat.isPacked(name)
        && FileFormat.number(name) > checkpoint.active().number
        && hasRecords(disk, name);
  }

  private void load(Segment segment, ReplayListener replay) throws IOException {
    LongPredicate isHeld = segment::holds;
    try (SegmentReader reader = new SegmentReader(disk, segment.name, catalog.identity)) {
      reader.requireHeaderOf(segment);
      for (int at = FileFormat.SEGMENT_HEADER; at < segment.length; at += reader.recordSize()) {
        reader.requireRecord(at);
        if (reader.holds() > 0 && add(segment, reader, at)) {
          reader.replayTo(replay, isHeld);
        }
      }
    }
    segment.trim();
  }

  /** Adds the entry that the reader has found, and says whether it is live. */
  private boolean add(Segment segment, SegmentReader reader, int offset) throws IOException {
    long id = reader.id();
    int slot = segment.slots();
    long end = id + reader.holds();
    boolean fits = segment.fits(id, reader.holds(), reader.recordSize());
    if (reader.slot() != slot || !fits || catalog.segmentOf(end - 1) != segment) {
      throw reader.damage(offset, "entry " + id + " does not belong there");
    }
    segment.add(id, reader.holds(), offset, reader.recordSize());
    for (long each = id; each < end; each++) {
      if (tail.releases(each)) {
        segment.release(each);
      }
    }
    return segment.isLive(slot);
  }

  /**
   * Cuts off a torn tail, deletes what an interrupted step left, and makes durable what was read,
   * since a process that died may have left it in the page cache only.
   */
  void repair(DiskQuota quota) throws IOException {
    Segment active = catalog.active();
    if (tail.isTorn()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Cutting off a write that a crash tore, at offset "
              + tail.end()
              + " of "
              + disk.locate(active.name)
              + ". "
              + keepTornBytes(quota));
    }
    try (Disk.Handle file = disk.open(active.name)) {
      file.resize(tail.end());
      // Linux marks pages as clean when their sync fails, so only writing them again saves them.
      byte[] part = new byte[Math.min(ChunkedBuffer.CHUNK, tail.end() - tail.lastBatch())];
      for (int at = tail.lastBatch(); at < tail.end(); at += part.length) {
        int position = at;
        int length = Math.min(part.length, tail.end() - at);
        file.read(position, part, 0, length);
        quota.insist(length, () -> file.write(position, part, 0, length));
      }
      file.sync();
    }
    disk.syncNames();
    Set<String> unlisted = new LinkedHashSet<>(disk.list());
    for (Segment segment : catalog.segments()) {
      unlisted.remove(segment.name);
      if (segment.indexBytes > 0) {
        unlisted.remove(segment.indexName());
      }
    }
    for (String name : unlisted) {
      if (FileFormat.isSegment(name)
          || FileFormat.isIndex(name)
          || name.equals(FileFormat.NEXT_CHECKPOINT)) {
        disk.delete(name);
      }
    }
  }

  /**
   * Copies the torn bytes to a file of their own, and returns a sentence about that for the log.
   */
  private String keepTornBytes(DiskQuota quota) throws IOException {
    List<String> taken = disk.list();
    String name =
        IntStream.iterate(1, attempt -> attempt + 1)
            .mapToObj(attempt -> FileFormat.cutName(catalog.active().number, tail.end(), attempt))
            .filter(each -> !taken.contains(each))
            .findFirst()
            .orElseThrow();
    try {
      quota.request(tail.tornEnd() - tail.end(), () -> copyTornBytes(name));
    } catch (Disk.FullException e) {
      disk.delete(name);
      return "The disk has no room to keep its bytes.";
    }
    disk.syncNames();
    return "Its bytes are kept in " + disk.locate(name) + ", which may be deleted.";
  }

  private void copyTornBytes(String name) throws IOException {
    byte[] part = new byte[Math.min(ChunkedBuffer.CHUNK, tail.tornEnd() - tail.end())];
    try (Disk.Handle from = disk.open(catalog.active().name);
        Disk.Handle to = disk.create(name)) {
      for (int at = tail.end(); at < tail.tornEnd(); at += part.length) {
        int length = Math.min(part.length, tail.tornEnd() - at);
        from.read(at, part, 0, length);
        to.write((long) at - tail.end(), part, 0, length);
      }
      to.sync();
    }
  }
}
