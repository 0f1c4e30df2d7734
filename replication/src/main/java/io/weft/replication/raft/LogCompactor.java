package io.weft.replication.raft;

import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * Bounds the Raft log: takes snapshots, and purges the entries that they cover once the log exceeds
 * {@code replicaLogSize} or an eighth of the free disk. For one thread.
 */
public final class LogCompactor {
  /** How often {@link #tick} is to be called. */
  public static final long TICK_MILLIS = 100;

  /** The time between two trims where the disk has plenty of room. */
  private static final long TRIM_MILLIS = 1000;

  /** The log may take one part in this many of the free disk. */
  private static final int DISK_DIVISOR = 8;

  /**
   * The age at which a snapshot is replaced, because its hard links keep the disk space of messages
   * that have since been consumed.
   */
  private static final long OLDEST_SNAPSHOT_MILLIS = 10_000;

  /**
   * The heap for each entry that is kept. Ratis indexes its log in memory, at about 200 bytes an
   * entry, so this limits the index to about a tenth of the heap.
   */
  private static final long HEAP_PER_ENTRY = 2048;

  /**
   * While a follower catches up, the log may grow to this multiple of its limit, plus the journal's
   * size.
   */
  private static final int STRETCH = 4;

  /** With less room than this, the group's next message may not fit. */
  private static final long SHORT_BYTES = 1 << 20;

  private final RatisDivision raft;
  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final LocalJournal journal;
  private final Settings settings;

  private Deadline stale = Deadline.afterMillis(OLDEST_SNAPSHOT_MILLIS);
  private Deadline nextTrim = Deadline.afterMillis(TRIM_MILLIS);
  private long appliedAtTrim;

  public LogCompactor(
      RatisDivision raft,
      ReplicaFolder folder,
      SnapshotStore snapshots,
      LocalJournal journal,
      Settings settings) {
    this.raft = raft;
    this.folder = folder;
    this.snapshots = snapshots;
    this.journal = journal;
    this.settings = settings;
  }

  /**
   * Measures the disk, and trims the log if that is due. Where the free disk is what limits the
   * log, a growing log is trimmed at every tick: a second's entries could otherwise take the room
   * of new messages, and their senders would be told that the disk is full.
   */
  public void tick() throws IOException {
    long free = freeShare();
    long logBytes = journal.share().logSize(settings);
    long applied = raft.machine.applied();
    if (nextTrim.hasPassed() || (free / DISK_DIVISOR < logBytes && applied != appliedAtTrim)) {
      nextTrim = Deadline.afterMillis(TRIM_MILLIS);
      appliedAtTrim = applied;
      trim();
    }
  }

  /**
   * Takes a snapshot and purges the log, as needed. Does not wait for the purge, whose future Ratis
   * never completes if a snapshot arrives.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void trim() throws IOException {
    folder.logSync().sync();
    List<ReplicaFolder.LogFile> files = folder.sealedLog();
    long logBytes = journal.share().logSize(settings);
    long mostEntries = journal.heapShare() / HEAP_PER_ENTRY;
    long space = freeShare() + files.stream().mapToLong(ReplicaFolder.LogFile::bytes).sum();
    long roomToCatchUp = Math.min(STRETCH * logBytes + journal.usage().bytes(), space / 2);
    if (isFollowerCatchingUp() && lastBeyond(files, roomToCatchUp, STRETCH * mostEntries) < 0) {
      return;
    }
    snapshots.prune();
    long cut = lastBeyond(files, Math.min(logBytes, space / DISK_DIVISOR), mostEntries);
    TermIndex whole = raft.machine.whole();
    long latest = snapshots.latestIndex();
    if (whole.getIndex() > latest && (cut > latest || stale.hasPassed())) {
      snapshots.take(whole);
      stale = Deadline.afterMillis(OLDEST_SNAPSHOT_MILLIS);
    }
    if (isRoomShort()) {
      makeRoom(whole.getIndex() <= latest);
    }
    if (cut >= 0) {
      raft.division.getRaftLog().purge(Math.min(cut, snapshots.latestIndex()));
    }
  }

  private long freeShare() throws IOException {
    return journal.share().of(raft.raftTransport.capacities.measure().free());
  }

  private boolean isRoomShort() {
    return !journal.usage().hasRoom()
        || raft.groupRoom() < SHORT_BYTES
        || raft.raftTransport.appenders.values().stream().anyMatch(FollowerAppender::isFull);
  }

  /**
   * Has the next snapshots hold less of what has been consumed. A snapshot is named by its index,
   * so in an idle group no replica could replace one until the log has another entry.
   */
  private void makeRoom(boolean isIdle) throws IOException {
    journal.shrink();
    if (isIdle && stale.hasPassed()) {
      raft.advanceLog();
    }
  }

  /**
   * Whether a follower is receiving the latest snapshot or the log before it, so that both must be
   * kept. The same goes for a new member until it has caught up, since its backlog is paced.
   */
  private boolean isFollowerCatchingUp() {
    return raft.raftTransport.appenders.values().stream()
        .anyMatch(
            each ->
                each.isAnswering()
                    && !each.isFull()
                    && (each.nextIndex() <= snapshots.latestIndex() || each.isJoining()));
  }

  /** The last index of the newest file that does not fit within the limits, or -1. */
  private static long lastBeyond(
      List<ReplicaFolder.LogFile> newestFirst, long bytes, long entries) {
    long total = 0;
    for (ReplicaFolder.LogFile file : newestFirst) {
      total += file.bytes();
      if (total > bytes || newestFirst.get(0).last() - file.first() > entries) {
        return file.last();
      }
    }
    return -1;
  }
}
