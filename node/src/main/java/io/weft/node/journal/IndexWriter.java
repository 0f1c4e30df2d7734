package io.weft.node.journal;

import io.weft.core.codec.Encoder;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * Writes a sealed segment's index, from which the segment can be loaded and replayed without being
 * read. The file is never synced: one that is not whole is ignored. Used by one job.
 *
 * <p>It has the segment's header, and then records in the {@link RecordLayout}. Their holds give
 * their kind, their slot is that of their first entry, and their id is the segment's number.
 *
 * <pre>
 * places     for each entry, as varints: ids skipped, holds, bytes skipped, size
 * outlines   for each entry: a varint length, which is 0 for a dead one, and its outline
 * end        the header of the segment's last entry, and the segment's length (4); its slot is the number of slots
 * </pre>
 *
 * <p>Another layout needs other kinds, since a release ignores an index with a kind it does not
 * know.
 */
final class IndexWriter {
  static final int PLACES = 1;
  static final int OUTLINES = 2;
  static final int END = 3;

  /** A record ends once it is this long, and an outline is made from no more of its entry. */
  private static final int BLOCK = SegmentReader.READ_AHEAD / 4;

  private final Disk.Handle file;
  private final long identity;
  private final Segment segment;
  private final Encoder block = new Encoder(256);
  private final Encoder outline = new Encoder(256);
  private int firstSlot;
  private int written;

  private IndexWriter(Disk.Handle file, long identity, Segment segment) {
    this.file = file;
    this.identity = identity;
    this.segment = segment;
    block.reserve(RecordLayout.HEADER);
  }

  /** Checks every record of a segment as it writes the index, and returns the index's length. */
  static int write(Disk disk, long identity, Segment segment, Outliner outliner)
      throws IOException {
    try (Disk.Handle file = disk.create(segment.indexName())) {
      IndexWriter writer = new IndexWriter(file, identity, segment);
      byte[] header = FileFormat.segmentHeader(identity, segment);
      writer.append(header, header.length);
      writer.writePlaces();
      segment.check(disk, identity, entry -> writer.addOutline(entry, outliner));
      writer.endBlock(OUTLINES, 0);
      writer.writeEnd(fingerprint(disk, segment));
      return writer.written;
    }
  }

  /**
   * The header of a segment's last entry, which has that entry's checksum, and the segment's
   * length. They tell the segment from another of the same name, as after a restore, and from
   * itself before it grew. The file must have its whole length.
   */
  static byte[] fingerprint(Disk disk, Segment segment) throws IOException {
    byte[] header = new byte[RecordLayout.HEADER];
    try (Disk.Handle file = disk.open(segment.name)) {
      file.read(segment.length - 1L, header, 0, 1);
      if (segment.slots() > 0) {
        file.read(segment.offset(segment.slots() - 1), header, 0, header.length);
      }
    }
    return new Encoder(0).putRaw(header, 0, header.length).putInt(segment.length).toArray();
  }

  /**
   * Deletes the index of a file that is damaged or cannot be read. The next start then reads that
   * file and refuses it, where it would otherwise serve for a while and stop again.
   */
  static void discard(Disk disk, String file) {
    if (FileFormat.isSegment(file)) {
      Quietly.close(
          () -> {
            disk.delete(FileFormat.indexName(FileFormat.number(file)));
            disk.syncNames();
          });
    }
  }

  private void writePlaces() throws IOException {
    long endId = segment.firstId;
    int end = FileFormat.SEGMENT_HEADER;
    for (int slot = 0; slot < segment.slots(); ) {
      int next = segment.nextEntry(slot);
      block.putVarint(segment.id(slot) - endId).putVarint(next - slot);
      block.putVarint(segment.offset(slot) - end).putVarint(segment.size(slot));
      endId = segment.id(next - 1) + 1;
      end = segment.offset(slot) + segment.size(slot);
      slot = next;
      if (block.size() >= BLOCK) {
        endBlock(PLACES, slot);
      }
    }
    endBlock(PLACES, 0);
  }

  private void addOutline(SegmentReader entry, Outliner outliner) throws IOException {
    outline.truncate(0);
    if (segment.isLive(entry.slot())) {
      int length = entry.recordSize() - RecordLayout.HEADER;
      int available = Math.min(length, BLOCK);
      entry.loadStartOfBody(available);
      outliner.outline(entry.bytes(), entry.at() + RecordLayout.HEADER, available, length, outline);
    }
    block.putVarint(outline.size()).putRaw(outline.array(), 0, outline.size());
    if (block.size() >= BLOCK) {
      endBlock(OUTLINES, entry.slot() + entry.holds());
    }
  }

  private void writeEnd(byte[] fingerprint) throws IOException {
    firstSlot = segment.slots();
    block.putRaw(fingerprint, 0, fingerprint.length);
    endBlock(END, 0);
  }

  /** Writes the record that has gathered, if any, and begins one at another slot. */
  private void endBlock(int kind, int nextSlot) throws IOException {
    int length = block.size() - RecordLayout.HEADER;
    if (length > 0) {
      CRC32C checksum = new CRC32C();
      checksum.update(block.array(), RecordLayout.HEADER, length);
      RecordLayout.begin(block.array(), 0, length, kind, segment.number);
      RecordLayout.sealBody(block.array(), 0, checksum);
      RecordLayout.sealHeader(block.array(), 0, firstSlot, identity);
      append(block.array(), block.size());
      block.truncate(RecordLayout.HEADER);
    }
    firstSlot = nextSlot;
  }

  private void append(byte[] bytes, int length) throws IOException {
    file.write(written, bytes, 0, length);
    written += length;
  }
}
