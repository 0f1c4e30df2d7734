package io.weft.node.journal;

import java.io.IOException;
import java.util.LongSummaryStatistics;

/**
 * A summary of what an undamaged journal holds.
 *
 * @param entries the number of entries that have a hold left
 * @param bytes the total size of those entries
 * @param hasTornTail whether opening the journal will cut off an unfinished write
 * @param position that of the last change that a replica has applied
 */
public record JournalSummary(
    long entries, long bytes, int segments, boolean hasTornTail, LogPosition position) {
  /** Checks every record, whatever indexes there are, and changes nothing. */
  public static JournalSummary take(Disk disk) throws IOException {
    Recovery.requireUsed(disk);
    LongSummaryStatistics lengths = new LongSummaryStatistics();
    Recovery recovery =
        new Recovery(disk, (id, holds, isHeld, bytes, offset, length) -> lengths.accept(length));
    return new JournalSummary(
        lengths.getCount(),
        lengths.getSum(),
        recovery.catalog.segments().size(),
        recovery.tail.isTorn(),
        recovery.catalog.position());
  }
}
