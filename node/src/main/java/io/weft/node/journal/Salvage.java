package io.weft.node.journal;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Copies what is left of a journal into an unused folder. The original is only read. */
public final class Salvage {
  private static final int SEGMENT_BYTES = 64 << 20;

  /** Lost entries may have had the highest ids, which must not be given out again. */
  private static final long ID_GAP = 1L << 40;

  /**
   * The result of a salvage.
   *
   * @param entries how many were copied
   * @param losses a sentence for each thing that could not be read
   */
  public record Report(long entries, List<String> losses) {}

  private final Disk from;
  private final Disk to;
  private final List<String> losses = new ArrayList<>();
  private final List<Segment> packed = new ArrayList<>();
  private long identity;
  private @Nullable SegmentPacker packer;
  private long entries;

  private Salvage(Disk from, Disk to) {
    this.from = from;
    this.to = to;
  }

  public static Report run(Disk from, Disk to) throws IOException {
    Recovery.requireUsed(from);
    requireUnused(to);
    return new Salvage(from, to).run();
  }

  /** Makes an empty journal in place of a partition's, of which nothing is left in its folder. */
  public static Report replaceMissing(String folder, Disk to) throws IOException {
    requireUnused(to);
    Recovery.create(to, new DiskQuota(to, 0, SEGMENT_BYTES), to.random() | 1, List.of(), ID_GAP);
    return new Report(0, List.of("The whole journal in " + folder + " is missing."));
  }

  private static void requireUnused(Disk to) throws IOException {
    if (!Recovery.isUnused(to)) {
      throw new IOException("There is a journal in " + to.locate("") + ". Name an empty folder.");
    }
  }

  private Report run() throws IOException {
    List<String> names = from.list().stream().filter(FileFormat::isSegment).toList();
    Checkpoint checkpoint = readCheckpoint();
    identity = checkpoint == null ? findIdentity(names) : checkpoint.identity();
    List<Segment> sources = sources(checkpoint, names);
    long lastLog =
        sources.stream()
            .filter(each -> !each.isPacked)
            .mapToLong(each -> each.number)
            .max()
            .orElse(0);
    LongStream.Builder releases = LongStream.builder();
    List<IntactEntries> intact = new ArrayList<>();
    long nextId = 1;
    for (Segment source : sources) {
      IntactEntries each = new IntactEntries(from, identity, source);
      if (names.contains(source.name)) {
        boolean isCovered = checkpoint != null && source.number < checkpoint.active().number;
        each.search(source.number == lastLog, isCovered ? id -> {} : releases, losses::add);
        intact.add(each);
      } else {
        losses.add(from.locate(source.name) + " is missing, from id " + source.firstId + " on.");
      }
      nextId = Math.max(nextId, each.endId());
    }
    DiskQuota quota = new DiskQuota(to, 0, SEGMENT_BYTES);
    try {
      merge(intact, releases.build().sorted().toArray(), quota);
    } finally {
      intact.forEach(IntactEntries::close);
      Quietly.close(packer);
    }
    Recovery.create(to, quota, identity, packed, nextId + ID_GAP);
    return new Report(entries, List.copyOf(losses));
  }

  private @Nullable Checkpoint readCheckpoint() throws IOException {
    String problem = " is missing";
    if (from.list().contains(FileFormat.CHECKPOINT)) {
      try {
        return Checkpoint.read(from);
      } catch (DamageException e) {
        problem = " is unreadable";
      }
    }
    losses.add(
        from.locate(FileFormat.CHECKPOINT)
            + problem
            + ", so older releases are forgotten, and a missing segment cannot be noticed.");
    return null;
  }

  private long findIdentity(List<String> names) throws IOException {
    long unchecked = from.random();
    for (String name : names) {
      byte[] header = new byte[FileFormat.SEGMENT_HEADER];
      try (Disk.Handle file = from.open(name)) {
        file.read(0, header, 0, (int) Math.min(header.length, file.size()));
      }
      if (FileFormat.isNewer(header)) {
        throw FileFormat.newer(from, name, header);
      }
      if (FileFormat.isWhole(header)) {
        return FileFormat.identity(header);
      }
      unchecked = FileFormat.identity(header) == 0 ? unchecked : FileFormat.identity(header);
    }
    return unchecked | 1;
  }

  private List<Segment> sources(@Nullable Checkpoint checkpoint, List<String> names)
      throws IOException {
    List<Segment> sources = new ArrayList<>(checkpoint == null ? List.of() : checkpoint.segments());
    boolean isOutdated = false;
    for (String name : names) {
      isOutdated |= checkpoint != null && Recovery.isNewerThan(checkpoint, from, name);
    }
    if (isOutdated) {
      losses.add(
          from.locate(FileFormat.CHECKPOINT) + " is outdated, so some releases are forgotten.");
    }
    if (checkpoint == null || isOutdated) {
      Set<String> unlisted = new LinkedHashSet<>(names);
      sources.forEach(each -> unlisted.remove(each.name));
      for (String name : unlisted) {
        sources.add(new Segment(FileFormat.number(name), FileFormat.isPacked(name), 1));
      }
    }
    return sources;
  }

  /** An interrupted compaction leaves an entry in two files, so they are merged by id. */
  private void merge(List<IntactEntries> intact, long[] releases, DiskQuota quota)
      throws IOException {
    PriorityQueue<IntactEntries> queue =
        new PriorityQueue<>(Comparator.comparingLong(IntactEntries::id));
    intact.stream().filter(IntactEntries::hasEntry).forEach(queue::add);
    long nextId = 0;
    while (!queue.isEmpty()) {
      IntactEntries next = queue.remove();
      if (next.id() >= nextId) {
        nextId = next.id() + next.holds();
        long[] released =
            LongStream.range(next.id(), nextId)
                .filter(id -> !next.isHeld(id) || Arrays.binarySearch(releases, id) >= 0)
                .toArray();
        if (released.length < next.holds()) {
          SegmentPacker target = packerFor(next.id(), nextId, quota);
          next.copyTo(target);
          Arrays.stream(released).forEach(target.segment::release);
          entries++;
        }
      }
      next.advance();
      if (next.hasEntry()) {
        queue.add(next);
      } else {
        next.close();
      }
    }
    finishPacker();
  }

  private SegmentPacker packerFor(long id, long endId, DiskQuota quota) throws IOException {
    if (packer == null
        || packer.segment.length >= quota.segmentBytes
        || endId - packer.segment.firstId > Integer.MAX_VALUE) {
      finishPacker();
      Segment segment = new Segment(packed.size() + 1L, true, id);
      packed.add(segment);
      packer = new SegmentPacker(to, quota, identity, segment);
    }
    return packer;
  }

  private void finishPacker() throws IOException {
    if (packer != null) {
      packer.finish();
      packer.close();
    }
  }
}
