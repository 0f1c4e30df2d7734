package io.weft.replication.raft;

import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * Bounds the log: takes snapshots, and drops the entries that they cover and that are older than
 * {@code replicaLogSize}, or than an eighth of the free disk. For one thread, about once a second.
 */
public final class LogCompactor {
  /** A snapshot's links keep the space of what has since been consumed, so none may get old. */
  private static final long OLDEST_SNAPSHOT_MILLIS = 10_000;

  /** Ratis has an index of its log in memory, with about a tenth of this for each entry. */
  private static final long MOST_ENTRIES = Runtime.getRuntime().maxMemory() / 2048;

  /** How far the log may outgrow its size, beyond the journal's, while a follower catches up. */
  private static final int STRETCH = 4;

  private final RatisServer raft;
  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final LocalJournal journal;
  private final long logBytes;

  private Deadline stale = Deadline.afterMillis(OLDEST_SNAPSHOT_MILLIS);

  public LogCompactor(
      RatisServer raft,
      ReplicaFolder folder,
      SnapshotStore snapshots,
      LocalJournal journal,
      Settings settings) {
    this.raft = raft;
    this.folder = folder;
    this.snapshots = snapshots;
    this.journal = journal;
    logBytes = settings.get(ReplicaSettings.LOG_SIZE);
  }

  /** Does not wait for the purge, which Ratis drops without an answer if a snapshot arrives. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void trim() throws IOException {
    folder.logSync().sync();
    List<ReplicaFolder.LogFile> files = folder.sealedLog();
    long space =
        raft.raftTransport.capacities.measure().free()
            + files.stream().mapToLong(ReplicaFolder.LogFile::bytes).sum();
    long roomToCatchUp = Math.min(STRETCH * logBytes + journal.usage().bytes(), space / 2);
    if (isFeeding() && lastBeyond(files, roomToCatchUp, STRETCH * MOST_ENTRIES) < 0) {
      return;
    }
    snapshots.prune();
    long cut = lastBeyond(files, Math.min(logBytes, space / 8), MOST_ENTRIES);
    TermIndex whole = raft.machine.whole();
    long latest = snapshots.latestIndex();
    if (whole.getIndex() > latest && (cut > latest || stale.hasPassed())) {
      snapshots.take(whole);
      stale = Deadline.afterMillis(OLDEST_SNAPSHOT_MILLIS);
    }
    if (cut >= 0) {
      raft.division.getRaftLog().purge(Math.min(cut, snapshots.latestIndex()));
    }
  }

  /** A follower that is getting the snapshot, or the log before it, needs both to stay. */
  private boolean isFeeding() {
    return raft.raftTransport.appenders.values().stream()
        .anyMatch(
            each ->
                each.isAnswering()
                    && !each.isFull()
                    && each.nextIndex() <= snapshots.latestIndex());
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
