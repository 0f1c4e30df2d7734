package io.weft.node.journal;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Where the entries of one segment file are. Each hold of each entry has a slot, in id order, and
 * the slots of one entry share its offset and size. It knows only what is durable. Not thread-safe:
 * a job gets a {@link #copy}.
 */
final class Segment {
  /**
   * An entry may claim more holds than this only if it has at least a byte for each. Holds take
   * memory, so a corrupt count must not be believed.
   */
  private static final int FREE_HOLDS = 1 << 16;

  final long number;
  final boolean isPacked;
  final String name;

  /** No id in this segment is lower, and every id in an earlier one is. */
  final long firstId;

  /** The length of the file's valid part. */
  int length = FileFormat.SEGMENT_HEADER;

  /** Whether a hold was released since the last tick. */
  boolean isDraining;

  /** The length of its index, or 0 if it has none. */
  int indexBytes;

  /** Whether it was loaded from its index, and its records have not been checked since. */
  boolean isUnchecked;

  private final BitSet released;

  /** An entry's offset in the upper half, and its size in the lower. */
  private long[] places = new long[0];

  /** Each slot's id less the first id; null as long as that is the slot itself. */
  private int @Nullable [] ids;

  private int slots;
  private int liveBytes;

  Segment(long number, boolean isPacked, long firstId, BitSet released) {
    this.number = number;
    this.isPacked = isPacked;
    this.name = FileFormat.segmentName(number, isPacked);
    this.firstId = firstId;
    this.released = released;
  }

  Segment(long number, boolean isPacked, long firstId) {
    this(number, isPacked, firstId, new BitSet());
  }

  /** A view that later entries and releases do not change. */
  Segment copy() {
    Segment copy = new Segment(number, isPacked, firstId, (BitSet) released.clone());
    copy.length = length;
    copy.indexBytes = indexBytes;
    copy.places = places;
    copy.ids = ids;
    copy.slots = slots;
    copy.liveBytes = liveBytes;
    return copy;
  }

  String indexName() {
    return FileFormat.indexName(number);
  }

  /** Whether an entry that a file describes can be the next one. */
  boolean fits(long id, long holds, long size) {
    return id >= endId()
        && holds > 0
        && id - firstId <= Integer.MAX_VALUE - holds
        && holds <= Math.max(FREE_HOLDS, size);
  }

  /** Forgets the entries that were added. */
  void clear() {
    ids = null;
    slots = 0;
    liveBytes = 0;
  }

  /** Takes in the next entry. Slots that are already marked as released stay so. */
  void add(long id, int holds, int offset, int size) {
    if (slots + holds > places.length) {
      resize(Math.max(slots + holds, slots + slots / 2 + 16));
    }
    if (ids == null && id != firstId + slots) {
      ids = new int[places.length];
      Arrays.setAll(ids, slot -> slot);
    }
    boolean isLive = false;
    for (int hold = 0; hold < holds; hold++, slots++) {
      places[slots] = ((long) offset << 32) | size;
      if (ids != null) {
        ids[slots] = Math.toIntExact(id + hold - firstId);
      }
      isLive |= isHeld(slots);
    }
    liveBytes += isLive ? size : 0;
  }

  /** Frees the spare room, once the last entry is in. */
  void trim() {
    resize(slots);
  }

  private void resize(int capacity) {
    places = Arrays.copyOf(places, capacity);
    ids = ids == null ? null : Arrays.copyOf(ids, capacity);
  }

  /** The slot of an id, or a negative number. */
  int slotOf(long id) {
    if (id < firstId || id >= endId()) {
      return -1;
    }
    int distance = (int) (id - firstId);
    return ids == null ? distance : Arrays.binarySearch(ids, 0, slots, distance);
  }

  void release(long id) {
    int slot = slotOf(id);
    if (slot >= 0 && isHeld(slot)) {
      released.set(slot);
      isDraining = true;
      liveBytes -= isLive(slot) ? 0 : size(slot);
    }
  }

  boolean isHeld(int slot) {
    return !released.get(slot);
  }

  /** Whether an id is one of this segment's, and has not been released. */
  boolean holds(long id) {
    int slot = slotOf(id);
    return slot >= 0 && isHeld(slot);
  }

  /** Visits each live entry in turn. Call it from a job, on a {@link #copy}. */
  void forEachLive(Disk disk, long identity, SegmentReader.Visitor visitor) throws IOException {
    if (liveBytes == 0) {
      return;
    }
    try (SegmentReader reader = new SegmentReader(disk, name, identity, length)) {
      for (int slot = 0; slot < slots; slot = nextEntry(slot)) {
        if (isLive(slot)) {
          find(slot, reader);
          visitor.visit(reader);
        }
      }
    }
  }

  /** Moves a reader to the entry at a slot, and checks that entry. */
  void find(int slot, SegmentReader reader) throws IOException {
    reader.requireRecord(offset(slot));
    if (!isEntry(slot, reader)) {
      throw reader.badRecord(offset(slot));
    }
  }

  private boolean isEntry(int slot, SegmentReader reader) {
    return reader.id() == id(slot) && reader.recordSize() == size(slot);
  }

  /**
   * Checks every record of the file, and visits each entry, dead or live. Call it from a job, on a
   * {@link #copy}.
   */
  void check(Disk disk, long identity, SegmentReader.Visitor visitor) throws IOException {
    try (SegmentReader reader = new SegmentReader(disk, name, identity, length)) {
      reader.requireHeaderOf(this);
      int slot = 0;
      for (int at = FileFormat.SEGMENT_HEADER; at < length; at += reader.recordSize()) {
        reader.requireRecord(at);
        if (reader.holds() > 0) {
          if (slot == slots || at != offset(slot) || !isEntry(slot, reader)) {
            throw reader.damage(at, "entry " + reader.id() + " does not belong there");
          }
          visitor.visit(reader);
          slot = nextEntry(slot);
        }
      }
      if (slot < slots) {
        throw reader.badRecord(offset(slot));
      }
    }
  }

  /** Whether any hold is left on the entry that this slot belongs to. */
  boolean isLive(int slot) {
    for (int each = slot; each < slots && places[each] == places[slot]; each++) {
      if (isHeld(each)) {
        return true;
      }
    }
    for (int each = slot - 1; each >= 0 && places[each] == places[slot]; each--) {
      if (isHeld(each)) {
        return true;
      }
    }
    return false;
  }

  /** The first slot of the entry after this slot's. */
  int nextEntry(int slot) {
    int next = slot + 1;
    while (next < slots && places[next] == places[slot]) {
      next++;
    }
    return next;
  }

  /** Releases whatever is released in a segment that this one's entries were copied from. */
  void adoptReleases(Segment source) {
    for (int slot = 0; slot < slots; slot++) {
      int there = source.slotOf(id(slot));
      if (there >= 0 && !source.isHeld(there)) {
        release(id(slot));
      }
    }
  }

  /** One bit for each slot, set if it is released, up to the last byte that is not zero. */
  byte[] releasedBits() {
    return released.toByteArray();
  }

  int slots() {
    return slots;
  }

  long id(int slot) {
    return firstId + (ids == null ? slot : ids[slot]);
  }

  /** One more than the highest id. */
  long endId() {
    return slots == 0 ? firstId : id(slots - 1) + 1;
  }

  int offset(int slot) {
    return (int) (places[slot] >>> 32);
  }

  int size(int slot) {
    return (int) places[slot];
  }

  int liveBytes() {
    return liveBytes;
  }

  /** Bytes that copying the live entries elsewhere would free. */
  int garbage() {
    return length - FileFormat.SEGMENT_HEADER - liveBytes;
  }
}
