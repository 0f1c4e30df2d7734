package io.weft.node.journal;

import java.util.List;

/** Chooses the neighbouring segments that the next compaction packs into one. */
final class CompactionPicker {
  /** Garbage beyond the live bytes and this many segments is collected even while it grows. */
  private static final int SLACK_SEGMENTS = 4;

  private final List<Segment> sealed;
  private final DiskQuota quota;
  private final boolean isShort;
  private final boolean isUrgent;
  private final long spare;

  /** {@code isShort} says that disk space is short, so that a small gain is worth a copy. */
  CompactionPicker(List<Segment> sealed, DiskQuota quota, boolean isShort) {
    this.sealed = sealed;
    this.quota = quota;
    this.isShort = isShort;
    this.spare = quota.spare() - FileFormat.SEGMENT_HEADER;
    long excess = sealed.stream().mapToLong(each -> each.garbage() - each.liveBytes()).sum();
    this.isUrgent = excess > (long) SLACK_SEGMENTS * quota.segmentBytes;
  }

  /** Returns the segments to pack, or an empty list if none is worth the work. */
  List<Segment> choose() {
    int best = -1;
    for (int i = 0; i < sealed.size(); i++) {
      if (isWorthIt(i) && (best < 0 || liveShare(i) < liveShare(best))) {
        best = i;
      }
    }
    if (best < 0) {
      return List.of();
    }
    int from = best;
    int to = best + 1;
    while (from > 0 && isCheap(sealed.get(from - 1)) && fits(from - 1, to)) {
      from--;
    }
    while (to < sealed.size() && isCheap(sealed.get(to)) && fits(from, to + 1)) {
      to++;
    }
    return List.copyOf(sealed.subList(from, to));
  }

  private boolean isWorthIt(int index) {
    Segment segment = sealed.get(index);
    if (segment.liveBytes() > spare) {
      return false;
    }
    if (isShort && segment.garbage() >= segment.length / (segment.isDraining ? 2 : 8)) {
      return true;
    }
    // A segment that consumers are working through will most likely empty without a copy.
    if (segment.isDraining && !isUrgent) {
      return false;
    }
    return isSparse(segment)
        || (isSmall(segment)
            && index + 1 < sealed.size()
            && isSmall(sealed.get(index + 1))
            && fits(index, index + 2)
            && !isUrgent);
  }

  private double liveShare(int index) {
    return (double) sealed.get(index).liveBytes() / sealed.get(index).length;
  }

  private static boolean isSparse(Segment segment) {
    return segment.garbage() >= segment.liveBytes();
  }

  private boolean isSmall(Segment segment) {
    return segment.liveBytes() <= quota.segmentBytes / 16;
  }

  private boolean isCheap(Segment segment) {
    return isSparse(segment) || isSmall(segment);
  }

  private boolean fits(int from, int to) {
    long live = sealed.subList(from, to).stream().mapToLong(Segment::liveBytes).sum();
    long ids = sealed.get(to - 1).endId() - sealed.get(from).firstId;
    return live <= Math.min(spare, quota.segmentBytes) && ids <= Integer.MAX_VALUE;
  }
}
