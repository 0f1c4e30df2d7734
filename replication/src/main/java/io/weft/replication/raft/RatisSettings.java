package io.weft.replication.raft;

import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.journal.ChunkedBuffer;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.journal.LocalJournal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Ratis's settings, where its defaults do not suit. */
public final class RatisSettings {

  /**
   * The largest part of a change in one log entry. With its RPC overhead, it still fits in one heap
   * region.
   */
  private static final int LARGEST_PART = 8 * ChunkedBuffer.CHUNK - 4096;

  /** A strong reference, without which the logger could be collected and lose its level. */
  private static final java.util.logging.Logger RATIS_LOG =
      java.util.logging.Logger.getLogger("org.apache.ratis");

  private RatisSettings() {}

  /** Limits Ratis's verbose logging to errors, unless the user has set a level. */
  public static void quieten() {
    if (RATIS_LOG.getLevel() == null) {
      RATIS_LOG.setLevel(java.util.logging.Level.SEVERE);
    }
  }

  /** The most bytes that one log entry or RPC carries to a replica with this heap. */
  static int partBytes(long heap) {
    return (int) Math.min(LARGEST_PART, heap / 256);
  }

  /** The settings that all partitions share. {@code data} must have no folder of a Ratis group. */
  static RaftProperties of(Settings settings, Path data) {
    RaftProperties properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, new RaftRouter.Type());
    RaftServerConfigKeys.setStorageDir(properties, List.of(data.toFile()));
    setTimes(properties, settings.get(ReplicaSettings.ELECTION_TIMEOUT));
    setLog(properties);
    return properties;
  }

  /** Sets what is one partition's own. Ratis reads these as it starts that partition's division. */
  static void setDivision(RaftProperties properties, ReplicaFolder folder, LocalJournal journal) {
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.root().toFile()));
    long fileBytes = journal.logSpace().fileBytes();
    Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(fileBytes));
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf(fileBytes));
    Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(2 * fileBytes));
    // The write buffer must hold the largest entry. Only the first partition can have those of an
    // earlier release, which were larger than a part is now.
    long entry =
        folder.partition() == 0 ? ReplicaFolder.LARGEST_ENTRY.getSize() : LARGEST_PART + 1024;
    Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(entry));
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(entry + 1024));
    Log.Appender.setSnapshotChunkSizeMax(
        properties, SizeInBytes.valueOf(partBytes(journal.heapShare())));
  }

  private static void setTimes(RaftProperties properties, long electionMillis) {
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(electionMillis));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * electionMillis));
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
        properties, millis(2 * electionMillis));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(25 * electionMillis));
    // A new replica counts towards the majority once it lacks fewer entries than this. With Ratis's
    // 1,000 that would be long before it can vote.
    RaftServerConfigKeys.setStagingCatchupGap(properties, 16);
    // After a long JVM pause, a replica must carry on as a follower instead of shutting down.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
    // No proposal is ever retried, so the retry cache can expire quickly.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(100));
  }

  /**
   * Leave {@code Log.setAppendEntriesComposeEnabled} on, although appends reach Ratis one at a
   * time. It fails every append after one that has failed. Without that, a follower whose
   * truncation has failed would acknowledge a retry that it never writes.
   */
  private static void setLog(RaftProperties properties) {
    Log.setSegmentCacheNumMax(properties, 2);
    Log.setPurgeGap(properties, 1);
    // A metadata entry for each commit would double the syncs.
    Log.setLogMetadataEnabled(properties, false);
    // Otherwise a write torn by a crash would keep the replica from starting. SnapshotStore tells
    // real damage from a torn write before Ratis starts.
    Log.setCorruptionPolicy(properties, Log.CorruptionPolicy.WARN_AND_RETURN);
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
