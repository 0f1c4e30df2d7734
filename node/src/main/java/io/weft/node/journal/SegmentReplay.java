package io.weft.node.journal;

import java.io.IOException;
import java.util.function.LongPredicate;

/**
 * Replays the live entries of a segment that has been loaded. It offers each one's outline if the
 * index has that, and otherwise reads and checks the entry.
 */
final class SegmentReplay {
  private final Segment segment;
  private final IndexReader index;
  private final SegmentReader entries;
  private final ReplayListener listener;
  private final LongPredicate isHeld = this::isHeld;

  /** The first id and slot of the entry at hand, and its holds. */
  private long firstId;

  private int slot;
  private int holds;

  private SegmentReplay(
      Segment segment, IndexReader index, SegmentReader entries, ReplayListener listener) {
    this.segment = segment;
    this.index = index;
    this.entries = entries;
    this.listener = listener;
  }

  static void run(Disk disk, long identity, Segment segment, ReplayListener listener)
      throws IOException {
    if (segment.liveBytes() == 0 || listener.equals(ReplayListener.NONE)) {
      return;
    }
    try (IndexReader index = IndexReader.atOutlines(disk, identity, segment);
        SegmentReader entries = new SegmentReader(disk, segment.name, identity, segment.length)) {
      SegmentReplay replay = new SegmentReplay(segment, index, entries, listener);
      while (replay.slot < segment.slots()) {
        replay.next();
      }
    }
  }

  private void next() throws IOException {
    firstId = segment.id(slot);
    holds = segment.nextEntry(slot) - slot;
    int outlined = index.nextOutline(slot);
    if (segment.isLive(slot) && (outlined == 0 || !offerOutline(outlined))) {
      segment.find(slot, entries);
      entries.replayTo(listener, isHeld);
    }
    slot += holds;
  }

  private boolean offerOutline(int length) throws IOException {
    int entryLength = segment.size(slot) - RecordLayout.HEADER;
    return listener.outline(
        firstId, entryLength, isHeld, index.bytes(), index.end() - length, length);
  }

  private boolean isHeld(long id) {
    long hold = id - firstId;
    return hold >= 0 && hold < holds && segment.isHeld(slot + (int) hold);
  }
}
