package io.weft.node.journal;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a segment's index, which {@link IndexWriter} describes. An index is only a cache, so
 * whatever is wrong with one makes the caller read the segment instead, and is never an error.
 */
final class IndexReader implements AutoCloseable {
  private final Segment segment;
  private final Decoder block = new Decoder(new byte[0]);

  /** Null once the index is of no further use. */
  private @Nullable SegmentReader file;

  private int next = FileFormat.SEGMENT_HEADER;

  private IndexReader(Segment segment) {
    this.segment = segment;
  }

  /**
   * Fills an empty segment with its entries' places, and tells whether its index is whole and is
   * this segment's. If not, the segment stays empty.
   */
  static boolean load(Disk disk, long identity, Segment segment) {
    try (IndexReader index = open(disk, identity, segment)) {
      if (index.loadPlaces() && index.endsAs(IndexWriter.fingerprint(disk, segment))) {
        segment.indexBytes = index.next;
        return true;
      }
    } catch (IOException | MalformedException e) {
      // If it is the segment that cannot be read, the caller finds that next.
    }
    segment.clear();
    return false;
  }

  /** Opens the index of a segment that has been loaded, at its first outline. */
  static IndexReader atOutlines(Disk disk, long identity, Segment segment) {
    return segment.indexBytes > 0 ? open(disk, identity, segment) : new IndexReader(segment);
  }

  private static IndexReader open(Disk disk, long identity, Segment segment) {
    IndexReader index = new IndexReader(segment);
    try {
      index.file = new SegmentReader(disk, segment.indexName(), identity);
      index.file.requireHeaderOf(segment);
    } catch (IOException e) {
      index.close();
    }
    return index;
  }

  private boolean loadPlaces() {
    long end = FileFormat.SEGMENT_HEADER;
    while (nextBlock(IndexWriter.PLACES, segment.slots())) {
      while (block.remaining() > 0) {
        long id = segment.endId() + block.getVarint();
        long holds = block.getVarint();
        long offset = end + block.getVarint();
        long size = block.getVarint();
        end = offset + size;
        if (size < RecordLayout.HEADER || end > segment.length || !segment.fits(id, holds, size)) {
          return false;
        }
        segment.add(id, (int) holds, (int) offset, (int) size);
      }
    }
    return file != null;
  }

  /** Checks the records that follow the places, and compares the last of them. */
  private boolean endsAs(byte[] fingerprint) {
    skip(IndexWriter.OUTLINES);
    return nextBlock(IndexWriter.END, segment.slots())
        && Arrays.equals(
            block.array(),
            block.position(),
            block.position() + block.remaining(),
            fingerprint,
            0,
            fingerprint.length);
  }

  /**
   * Moves on to the outline of the entry at a slot, and returns its length, or 0 if it has none.
   * Call it for each entry in turn.
   */
  int nextOutline(int slot) {
    if (block.remaining() == 0) {
      skip(IndexWriter.PLACES);
      if (!nextBlock(IndexWriter.OUTLINES, slot)) {
        close();
        return 0;
      }
    }
    int length = (int) block.getVarint();
    block.skip(length);
    return length;
  }

  /** The array that has the outline last found. */
  byte[] bytes() {
    return block.array();
  }

  /** Where that outline ends in {@link #bytes}. */
  int end() {
    return block.position();
  }

  private void skip(int kind) {
    for (SegmentReader at = find(); at != null && at.holds() == kind; at = find()) {
      next += at.recordSize();
    }
  }

  /** Points {@link #block} at the next record's body, if it is of this kind and starts there. */
  private boolean nextBlock(int kind, int slot) {
    SegmentReader at = find();
    if (at == null || at.holds() != kind || at.slot() != slot) {
      return false;
    }
    block.wrap(at.bytes(), at.at() + RecordLayout.HEADER, at.recordSize() - RecordLayout.HEADER);
    next += at.recordSize();
    return true;
  }

  /** The reader, at the next record; null if that is not whole. */
  private @Nullable SegmentReader find() {
    SegmentReader open = file;
    try {
      if (open != null
          && open.findRecord(next)
          && open.id() == segment.number
          && open.recordSize() <= SegmentReader.READ_AHEAD) {
        return open;
      }
    } catch (IOException e) {
      // The segment has all that the index has.
    }
    close();
    return null;
  }

  @Override
  public void close() {
    Quietly.close(file);
    file = null;
  }
}
