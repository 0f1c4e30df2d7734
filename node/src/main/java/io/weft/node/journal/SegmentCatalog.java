package io.weft.node.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * The journal's segments in id order, as far as they are durable. The last one takes new batches.
 * Belongs to the node's thread.
 */
final class SegmentCatalog {
  /** Recovery keeps the last segment's releases in memory, so there is a limit to them. */
  private static final int MOST_RELEASES =
      (int) Math.min(1 << 20, Runtime.getRuntime().maxMemory() / 1024);

  private static final int MOST_SLOTS = 1 << 20;

  final long identity;

  private final List<Segment> segments;
  private final LongConsumer release = this::release;
  private long lastNumber;
  private LogPosition position;
  private int releases;
  private boolean hasNewlyDead;

  SegmentCatalog(long identity, List<Segment> segments, int releases, LogPosition position) {
    this.position = position;
    this.identity = identity;
    this.segments = new ArrayList<>(segments);
    this.releases = releases;
    this.lastNumber = segments.stream().mapToLong(each -> each.number).max().orElseThrow();
  }

  LogPosition position() {
    return position;
  }

  byte[] encodeCheckpoint() {
    return new Checkpoint(identity, position, segments).encode();
  }

  List<Segment> segments() {
    return segments;
  }

  /** The segments that no longer grow. Changes to the list change the catalog. */
  List<Segment> sealed() {
    return segments.subList(0, segments.size() - 1);
  }

  Segment active() {
    return segments.get(segments.size() - 1);
  }

  long newNumber() {
    return ++lastNumber;
  }

  boolean isActiveFull(int segmentBytes) {
    return active().length >= segmentBytes
        || active().slots() >= MOST_SLOTS
        || releases >= MOST_RELEASES;
  }

  /** Seals the active segment and starts another. */
  void roll() {
    active().trim();
    segments.add(new Segment(newNumber(), false, active().endId()));
    releases = 0;
  }

  /** The only segment that can have this id. */
  Segment segmentOf(long id) {
    int low = 0;
    int high = segments.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (segments.get(middle).firstId <= id) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return segments.get(low);
  }

  /** Takes in a batch that was synced at the end of the active segment. */
  void apply(Batch batch) {
    batch.applyTo(active(), release);
    position = batch.position().isKnown() ? batch.position() : position;
  }

  /** Whether a sealed segment has lost its last entry since this was last asked. */
  boolean takeNewlyDead() {
    boolean answer = hasNewlyDead;
    hasNewlyDead = false;
    return answer;
  }

  private void release(long id) {
    Segment segment = segmentOf(id);
    segment.release(id);
    releases++;
    hasNewlyDead |= segment.liveBytes() == 0 && segment.number != active().number;
  }
}
