package io.weft.node.journal;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The file that says which segments make up the journal, how much of each is known to be synced,
 * and which of their holds are released. Replacing it is the one step that adds or drops a segment.
 *
 * <pre>
 * preamble | in version 2: term (8), index (8) | for each segment, in id order | checksum (4)
 *            number (8) | packed (1) | first id (8) | length (4) | n (4) | released bits (n)
 * </pre>
 *
 * @param segments with their lengths and released slots, but no entries yet
 */
record Checkpoint(long identity, LogPosition position, List<Segment> segments) {
  private static final int PER_SEGMENT = 25;

  byte[] encode() {
    List<byte[]> released = segments.stream().map(Segment::releasedBits).toList();
    int size = released.stream().mapToInt(bits -> PER_SEGMENT + bits.length).sum();
    int version = position.isKnown() ? FileFormat.VERSION_WITH_POSITION : FileFormat.VERSION;
    size += FileFormat.PREAMBLE + (position.isKnown() ? LogPosition.BYTES : 0) + Integer.BYTES;
    ByteBuffer out = FileFormat.begin(size, version, identity);
    if (position.isKnown()) {
      out.putLong(position.term()).putLong(position.index());
    }
    for (int i = 0; i < segments.size(); i++) {
      Segment segment = segments.get(i);
      out.putLong(segment.number).put((byte) (segment.isPacked ? 1 : 0));
      out.putLong(segment.firstId).putInt(segment.length);
      out.putInt(released.get(i).length).put(released.get(i));
    }
    return FileFormat.finish(out);
  }

  /** Replaces the checkpoint durably. The segments that it names must be durable already. */
  static void write(Disk disk, DiskQuota quota, byte[] bytes) throws IOException {
    quota.writeFile(FileFormat.NEXT_CHECKPOINT, bytes);
    quota.insist(0, () -> disk.rename(FileFormat.NEXT_CHECKPOINT, FileFormat.CHECKPOINT));
    disk.syncNames();
  }

  static Checkpoint read(Disk disk) throws IOException {
    byte[] bytes;
    try (Disk.Handle file = disk.open(FileFormat.CHECKPOINT)) {
      bytes = new byte[(int) Math.min(file.size(), 1 << 30)];
      file.read(0, bytes, 0, bytes.length);
    }
    if (FileFormat.isNewer(bytes)) {
      throw FileFormat.newer(disk, FileFormat.CHECKPOINT, bytes);
    }
    if (!FileFormat.isWhole(bytes)) {
      throw new DamageException(disk, FileFormat.CHECKPOINT, 0, "the file's checksum is wrong");
    }
    Decoder in =
        new Decoder(bytes, FileFormat.PREAMBLE, bytes.length - FileFormat.PREAMBLE - Integer.BYTES);
    List<Segment> segments = new ArrayList<>();
    LogPosition position = LogPosition.NONE;
    try {
      if (FileFormat.version(bytes) == FileFormat.VERSION_WITH_POSITION) {
        position = LogPosition.read(bytes, in.skip(LogPosition.BYTES));
      }
      do {
        segments.add(readSegment(in));
      } while (in.remaining() > 0);
    } catch (MalformedException e) {
      throw new DamageException(
          disk, FileFormat.CHECKPOINT, in.position(), "it has " + e.getMessage());
    }
    return new Checkpoint(FileFormat.identity(bytes), position, segments);
  }

  private static Segment readSegment(Decoder in) {
    long number = in.getLong();
    boolean isPacked = in.getBoolean();
    long firstId = in.getLong();
    int length = in.getInt();
    if (firstId < 0 || length < FileFormat.SEGMENT_HEADER) {
      throw new MalformedException("a segment of " + length + " bytes from entry " + firstId);
    }
    int size = in.getInt();
    BitSet released = BitSet.valueOf(ByteBuffer.wrap(in.array(), in.skip(size), size));
    Segment segment = new Segment(number, isPacked, firstId, released);
    segment.length = length;
    return segment;
  }

  Segment active() {
    return segments.get(segments.size() - 1);
  }
}
