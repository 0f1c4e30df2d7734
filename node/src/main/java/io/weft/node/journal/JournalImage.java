package io.weft.node.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A point-in-time view of a journal. It is valid only during the job that it is given to, since
 * files are deleted afterwards.
 *
 * <p>A folder is a complete journal if it has the checkpoint, and each segment up to the length
 * that the checkpoint records. Those bytes never change, so a hard link to the file serves as a
 * copy.
 */
public final class JournalImage {
  /** Work that may block. */
  public interface Job {
    void run(JournalImage image) throws IOException;
  }

  /** Puts a segment in another folder, under the same name. */
  public interface Linker {
    void link(String name) throws IOException;
  }

  private final Disk disk;
  private final long identity;
  private final LogPosition position;
  private final List<Segment> segments;

  JournalImage(Disk disk, SegmentCatalog catalog) {
    this.disk = disk;
    identity = catalog.identity;
    position = catalog.position();
    segments = catalog.segments().stream().map(Segment::copy).toList();
  }

  /** Whether a file in a data folder is one of those that make up its journal. */
  public static boolean isPart(String name) {
    return name.equals(FileFormat.CHECKPOINT) || FileFormat.isSegment(name);
  }

  /** Whether a file in a data folder is a segment's index, which a journal can do without. */
  public static boolean isIndex(String name) {
    return FileFormat.isIndex(name);
  }

  /** Whether a file in a data folder is the journal's reserve of space, which holds nothing. */
  public static boolean isReserve(String name) {
    return name.equals(FileFormat.RESERVE);
  }

  /** Whether a folder has a journal. */
  public static boolean isIn(Disk folder) throws IOException {
    return !Recovery.isUnused(folder);
  }

  /** The files of the image in a folder, and how many bytes of each are part of it. */
  public static Map<String, Long> partsIn(Path folder) throws IOException {
    Map<String, Long> lengths = new LinkedHashMap<>();
    try (Disk disk = FileDisk.open(folder)) {
      Checkpoint.read(disk).segments().forEach(each -> lengths.put(each.name, (long) each.length));
    }
    lengths.put(FileFormat.CHECKPOINT, Files.size(folder.resolve(FileFormat.CHECKPOINT)));
    return lengths;
  }

  public LogPosition position() {
    return position;
  }

  /** The id that the next entry would get. */
  public long nextId() {
    return segments.get(segments.size() - 1).endId();
  }

  /** Replays each entry that is held, in id order. */
  public void replay(ReplayListener replay) throws IOException {
    for (Segment segment : segments) {
      SegmentReplay.run(disk, identity, segment, replay);
    }
  }

  /** Writes this image as a journal in an empty folder, durably. */
  public void writeTo(Disk target, Linker linker) throws IOException {
    for (Segment segment : segments) {
      // An active segment that has no batch may not have its file yet.
      if (segment.length == FileFormat.SEGMENT_HEADER) {
        write(target, segment.name, FileFormat.segmentHeader(identity, segment));
      } else {
        linker.link(segment.name);
      }
    }
    write(target, FileFormat.CHECKPOINT, new Checkpoint(identity, position, segments).encode());
    target.syncNames();
  }

  /** Opens a copy of this image, which stays valid after the job. */
  public JournalCopy openCopy() throws IOException {
    JournalCopy copy = new JournalCopy();
    try {
      for (Segment segment : segments) {
        if (segment.length == FileFormat.SEGMENT_HEADER) {
          copy.add(segment.name, FileFormat.segmentHeader(identity, segment));
        } else {
          copy.add(segment.name, disk.open(segment.name), segment.length);
        }
      }
    } catch (IOException e) {
      copy.close();
      throw e;
    }
    copy.add(FileFormat.CHECKPOINT, new Checkpoint(identity, position, segments).encode());
    return copy;
  }

  private static void write(Disk target, String name, byte[] bytes) throws IOException {
    try (Disk.Handle file = target.create(name)) {
      file.write(0, bytes, 0, bytes.length);
      file.sync();
    }
  }
}
