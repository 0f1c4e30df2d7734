package io.weft.node.journal;

import io.weft.core.wait.Quietly;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A cursor over the entries that are still intact in one segment, which may be damaged. */
final class IntactEntries implements Closeable {
  private final Disk disk;
  private final long identity;
  private final Segment listed;
  private @Nullable Segment found;
  private @Nullable SegmentReader copier;
  private int slot;

  /** {@code listed} has what a checkpoint says of the segment: its length and released slots. */
  IntactEntries(Disk disk, long identity, Segment listed) {
    this.disk = disk;
    this.identity = identity;
    this.listed = listed;
  }

  /** Finds every whole record, and reports the unreadable ranges between them. */
  void search(boolean isLast, LongConsumer onRelease, Consumer<String> onLoss) throws IOException {
    try (SegmentReader reader = new SegmentReader(disk, listed.name, identity)) {
      int end = isLast ? endOfBatches(reader) : reader.fileSize();
      int offset = FileFormat.SEGMENT_HEADER;
      while (offset < end) {
        int start = offset;
        boolean isBlank = true;
        while (offset < end && !reader.findRecord(offset)) {
          isBlank &= reader.isZero(offset++);
        }
        if (offset > start && (!isBlank || offset < end || start < listed.length)) {
          onLoss.accept(loss(start, offset));
        }
        if (offset < end) {
          take(reader, offset, onRelease);
          offset += reader.recordSize();
        }
      }
      if (offset < listed.length) {
        onLoss.accept(loss(offset, listed.length));
      }
    }
  }

  /** A torn tail was never confirmed, so it is left out as recovery would. */
  private int endOfBatches(SegmentReader reader) throws IOException {
    try {
      return SegmentTail.scan(reader, listed.length).end();
    } catch (DamageException e) {
      return reader.fileSize();
    }
  }

  private String loss(int from, int to) {
    return "Offsets "
        + from
        + " to "
        + to
        + " of "
        + disk.locate(listed.name)
        + " are unreadable"
        + (found == null ? "." : ", after id " + (found.endId() - 1) + ".");
  }

  private void take(SegmentReader reader, int offset, LongConsumer onRelease) throws IOException {
    long id = reader.id();
    if (reader.holds() == RecordLayout.RELEASES) {
      reader.forEachRelease(onRelease);
    } else if (reader.holds() > 0 && id >= endId()) {
      if (found == null) {
        found = new Segment(listed.number, listed.isPacked, id);
      }
      found.add(id, reader.holds(), offset, reader.recordSize());
      for (int hold = 0; hold < reader.holds(); hold++) {
        if (!listed.isHeld(reader.slot() + hold)) {
          found.release(id + hold);
        }
      }
    }
  }

  long endId() {
    return found == null ? listed.firstId : found.endId();
  }

  boolean hasEntry() {
    return found != null && slot < found.slots();
  }

  /** The first id of the current entry. */
  long id() {
    return entries().id(slot);
  }

  int holds() {
    return entries().nextEntry(slot) - slot;
  }

  boolean isHeld(long id) {
    return entries().isHeld(entries().slotOf(id));
  }

  void copyTo(SegmentPacker packer) throws IOException {
    if (copier == null) {
      copier = new SegmentReader(disk, listed.name, identity);
    }
    copier.requireRecord(entries().offset(slot));
    packer.add(copier);
  }

  void advance() {
    slot = entries().nextEntry(slot);
  }

  private Segment entries() {
    return Objects.requireNonNull(found);
  }

  @Override
  public void close() {
    Quietly.close(copier);
    copier = null;
  }
}
