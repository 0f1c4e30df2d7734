package io.weft.node.journal;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Frees space: drops segments that have no live entry, and packs the live entries of sparse ones
 * into a new file. A segment leaves the catalog at once, but its file stays until a checkpoint
 * without it is durable and earlier reads are done. Belongs to the node's thread.
 */
final class Compactor {
  private final Disk disk;
  private final DiskQuota quota;
  private final SegmentCatalog catalog;
  private final JournalJobs jobs;

  private List<Segment> packing = List.of();
  private final List<Segment> retired = new ArrayList<>();
  private int undeleted;
  private long sealedBytes;
  private boolean isDue = true;
  private boolean isSurveying;
  private boolean waitsForSpace;

  Compactor(Disk disk, DiskQuota quota, SegmentCatalog catalog, JournalJobs jobs) {
    this.disk = disk;
    this.quota = quota;
    this.catalog = catalog;
    this.jobs = jobs;
    this.sealedBytes = bytes(catalog.sealed());
  }

  /** The bytes that the segments and their indexes take, those that wait to be deleted included. */
  long usedBytes() {
    return sealedBytes + catalog.active().length;
  }

  void onSealed(Segment segment) {
    sealedBytes += segment.length;
    isDue = true;
  }

  void onIndexed(long bytes) {
    sealedBytes += bytes;
  }

  void lookAgain() {
    isDue = true;
  }

  boolean isDue() {
    return isDue;
  }

  /** Whether a compaction or a deletion that will free space is under way. */
  boolean isWorking() {
    return !packing.isEmpty() || undeleted > 0;
  }

  boolean needsCheckpoint() {
    return !retired.isEmpty();
  }

  void tick(boolean isShort) {
    waitsForSpace = false;
    reclaim(isShort);
    catalog.segments().forEach(segment -> segment.isDraining = false);
    if (!isSurveying) {
      isSurveying = true;
      jobs.run(Host.Line.COMPACTION, quota::replenish, () -> isSurveying = false);
    }
  }

  void reclaim(boolean isShort) {
    isDue = false;
    List<Segment> dead =
        catalog.sealed().stream()
            .filter(segment -> segment.liveBytes() == 0 && !packing.contains(segment))
            .toList();
    if (!dead.isEmpty()) {
      catalog.sealed().removeAll(dead);
      retire(dead);
    }
    // One copy at a time, so that compaction never needs more than one segment's space.
    if (!isWorking() && !waitsForSpace) {
      packing = new CompactionPicker(catalog.sealed(), quota, isShort).choose();
      if (!packing.isEmpty()) {
        List<Segment> sources = packing.stream().map(Segment::copy).toList();
        Segment target = new Segment(catalog.newNumber(), true, sources.get(0).firstId);
        jobs.call(Host.Line.COMPACTION, () -> pack(sources, target), done -> adopt(target, done));
      }
    }
  }

  /** Returns what to run once a checkpoint of the catalog as it is now has become durable. */
  Runnable onCheckpoint() {
    if (retired.isEmpty()) {
      return () -> {};
    }
    List<Segment> gone = List.copyOf(retired);
    retired.clear();
    return () -> jobs.run(Host.Line.PAGING, () -> {}, () -> delete(gone));
  }

  /**
   * Copies the live entries of the sources into the target. Runs as a job, and returns false if the
   * disk is too full.
   */
  private boolean pack(List<Segment> sources, Segment target) throws IOException {
    try (SegmentPacker packer = new SegmentPacker(disk, quota, catalog.identity, target)) {
      for (Segment source : sources) {
        source.forEachLive(disk, catalog.identity, packer::add);
      }
      packer.finish();
    } catch (Disk.FullException e) {
      disk.delete(target.name);
      return false;
    }
    disk.syncNames();
    return true;
  }

  private void adopt(Segment packed, boolean isWritten) {
    if (isWritten) {
      int from = catalog.sealed().indexOf(packing.get(0));
      for (Segment source : packing) {
        packed.adoptReleases(source);
      }
      catalog.sealed().removeAll(packing);
      catalog.sealed().add(from, packed);
      sealedBytes += packed.length;
      retire(packing);
    }
    packing = List.of();
    waitsForSpace = !isWritten;
    isDue = true;
  }

  private void retire(List<Segment> segments) {
    retired.addAll(segments);
    undeleted += segments.size();
  }

  private void delete(List<Segment> gone) {
    jobs.run(
        Host.Line.COMPACTION,
        () -> {
          for (Segment segment : gone) {
            disk.delete(segment.indexName());
            disk.delete(segment.name);
          }
          quota.replenish();
        },
        () -> {
          sealedBytes -= bytes(gone);
          undeleted -= gone.size();
          isDue = true;
        });
  }

  private static long bytes(List<Segment> segments) {
    return segments.stream().mapToLong(segment -> (long) segment.length + segment.indexBytes).sum();
  }
}
