package io.weft.node.journal;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Tracks how much of the disk the journal may use, and manages the <em>reserve</em>. That is a file
 * of zeros which is shrunk bit by bit when something else has filled the disk, so that accepted
 * entries can still be written and released. Any job may call. The node's thread calls only the
 * methods that never block.
 */
final class DiskQuota {
  private static final int SMALLEST_SEGMENT = 256;
  private static final int LARGEST_SEGMENT = 256 << 20;
  private static final int LARGEST_RESERVE = 32 << 20;

  /** A step that needs space, and can be repeated. */
  interface Step {
    void run() throws IOException;
  }

  /** A small quota or disk gets small segments, so that a few of them are a small part of it. */
  final int segmentBytes;

  final int fullReserve;

  private final Disk disk;
  private volatile long quota;
  private final long heldBack;
  private final ReentrantLock reserveLock = new ReentrantLock();
  private volatile long reserve;
  private volatile long free;
  private volatile long promised;

  /** Bytes of the disk that are left to a replica's log. */
  private volatile long keptFree;

  DiskQuota(Disk disk, long quotaBytes, int wantedSegmentBytes) throws IOException {
    this.disk = disk;
    this.quota = quotaBytes > 0 ? quotaBytes : Long.MAX_VALUE;
    long capacity = disk.capacity() / disk.journals();
    long limit = Math.min(quota, capacity > 0 ? capacity : Long.MAX_VALUE);
    long largest = Math.min(LARGEST_SEGMENT, limit / 32);
    segmentBytes = (int) Math.max(SMALLEST_SEGMENT, Math.min(wantedSegmentBytes, largest));
    fullReserve = (int) Math.min(LARGEST_RESERVE, limit / 8);
    // Two segments of releases, one being compacted, one of zeros ahead, and some bookkeeping.
    heldBack = 4L * segmentBytes + Math.min(limit / 64, LARGEST_RESERVE);
    if (disk.list().contains(FileFormat.RESERVE)) {
      try (Disk.Handle file = disk.open(FileFormat.RESERVE)) {
        reserve = file.size();
      }
    }
    measure();
  }

  void setQuota(long quotaBytes) {
    quota = quotaBytes > 0 ? quotaBytes : Long.MAX_VALUE;
  }

  /** Whether {@code more} bytes fit besides the {@code used} ones that segments take. */
  boolean admits(long used, long more) {
    return more <= room(used) && reserve >= fullReserve;
  }

  long room(long used) {
    return Math.min(quota - used - fullReserve, free()) - heldBack;
  }

  /** What the disk had free when it was last measured. */
  long measuredFree() {
    return free;
  }

  long free() {
    return share() - keptFree;
  }

  /**
   * The free bytes that this journal may count on. The others measure the same space, and may all
   * fill their shares before any measures again.
   */
  private long share() {
    return free / disk.journals();
  }

  /** Says what is in the way of more entries, and what to do about it. */
  String explainShortage(long used) {
    String cause =
        reserve >= fullReserve && quota - used - fullReserve <= free()
            ? "is near its diskLimit of %s. Consume messages, or raise the limit"
                .formatted(Printable.size(quota))
            : "is on a disk that has only %s free. Consume messages, or free some space"
                .formatted(Printable.size(free));
    return "The journal in %s takes %s, and %s. Until then, persistent messages wait, those for the largest queues first."
        .formatted(disk.locate(""), Printable.size(used), cause);
  }

  void keepFree(long bytes) throws IOException {
    keptFree = bytes;
    replenish();
  }

  /** Says how many bytes were accepted and wait to be written. */
  void promise(long bytes) {
    if (promised != bytes) {
      promised = bytes;
    }
  }

  /** The bytes that compaction may use; negative if even the accepted entries may not fit. */
  long spare() {
    return share() - keptFree / 2 + reserve - untouchable();
  }

  /**
   * The bytes that compaction must leave: those accepted but not yet written, and the last quarter
   * of the reserve, which is for releases and checkpoints.
   */
  private long untouchable() {
    return fullReserve / 4 + promised;
  }

  void measure() throws IOException {
    free = disk.freeSpace();
  }

  /**
   * Brings the reserve to its full size, as far as there is space, or gives some to a replica's
   * log.
   */
  void replenish() throws IOException {
    measure();
    reserveLock.lock();
    try {
      long least = Math.min(reserve, fullReserve / 4);
      long size = Math.min(fullReserve, Math.max(least, reserve + Math.min(free(), fullReserve)));
      if (size != reserve) {
        resizeReserve(size);
      }
    } catch (Disk.FullException e) {
      free = 0;
    } finally {
      reserveLock.unlock();
    }
  }

  /** Runs a step that writes about this many bytes, and may use up the whole reserve for it. */
  void insist(long bytes, Step step) throws IOException {
    attempt(bytes, () -> 0, step);
  }

  /**
   * Runs a step that writes about this many bytes, and may use only {@link #spare} space for it.
   */
  void request(long bytes, Step step) throws IOException {
    attempt(bytes, this::untouchable, step);
  }

  /** Makes a small file and syncs its contents, but not its name. */
  void writeFile(String name, byte[] bytes) throws IOException {
    insist(
        bytes.length,
        () -> {
          try (Disk.Handle file = disk.create(name)) {
            file.write(0, bytes, 0, bytes.length);
            file.sync();
          }
        });
  }

  private void attempt(long bytes, LongSupplier floor, Step step) throws IOException {
    while (true) {
      try {
        step.run();
        return;
      } catch (Disk.FullException e) {
        if (!giveUp(Math.max(bytes, fullReserve / 64 + 1), floor.getAsLong())) {
          throw e;
        }
      }
    }
  }

  private boolean giveUp(long bytes, long floor) throws IOException {
    reserveLock.lock();
    try {
      if (reserve <= floor) {
        return false;
      }
      resizeReserve(Math.max(floor, reserve - bytes));
      return true;
    } finally {
      reserveLock.unlock();
    }
  }

  private void resizeReserve(long size) throws IOException {
    try (Disk.Handle file =
        reserve > 0 ? disk.open(FileFormat.RESERVE) : disk.create(FileFormat.RESERVE)) {
      try {
        file.resize(size);
      } finally {
        reserve = file.size();
      }
    }
    measure();
  }
}
