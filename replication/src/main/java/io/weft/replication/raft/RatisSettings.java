package io.weft.replication.raft;

import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.journal.ChunkedBuffer;
import io.weft.replication.folder.ReplicaFolder;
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
  static final long HEAP = Runtime.getRuntime().maxMemory();

  /** With what surrounds it in a call, it still fits one region of the heap. */
  private static final int LARGEST_PART = 8 * ChunkedBuffer.CHUNK - 4096;

  /** Held, or the level would be forgotten with it. */
  private static final java.util.logging.Logger RATIS_LOG =
      java.util.logging.Logger.getLogger("org.apache.ratis");

  private RatisSettings() {}

  /** Ratis tells of every step. Unless the user has asked for more, only its errors are shown. */
  public static void quieten() {
    if (RATIS_LOG.getLevel() == null) {
      RATIS_LOG.setLevel(java.util.logging.Level.SEVERE);
    }
  }

  /** The most that one entry or one call carries to a replica with this heap. */
  static int partBytes(long heap) {
    return (int) Math.min(LARGEST_PART, heap / 256);
  }

  static RaftProperties of(Settings settings, ReplicaFolder folder, long fileBytes) {
    RaftProperties properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, new RaftTransport.Type());
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.root().toFile()));
    setTimes(properties, settings.get(ReplicaSettings.ELECTION_TIMEOUT));
    setLog(properties, fileBytes);
    return properties;
  }

  private static void setTimes(RaftProperties properties, long electionMillis) {
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(electionMillis));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * electionMillis));
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
        properties, millis(2 * electionMillis));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(25 * electionMillis));
    // A replica that has been paused is to carry on as a follower, and not to end.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
    // No proposal is ever repeated.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(100));
  }

  private static void setLog(RaftProperties properties, long fileBytes) {
    Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(fileBytes));
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf(fileBytes));
    Log.setSegmentCacheNumMax(properties, 2);
    Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(2 * fileBytes));
    Log.Appender.setBufferByteLimit(properties, ReplicaFolder.LARGEST_ENTRY);
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(3 << 20));
    Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(partBytes(HEAP)));
    Log.setPurgeGap(properties, 1);
    // An entry for each commit would double the syncs.
    Log.setLogMetadataEnabled(properties, false);
    // Otherwise a write that a crash has torn would keep the replica from starting. Damage is
    // told from that before Ratis starts.
    Log.setCorruptionPolicy(properties, Log.CorruptionPolicy.WARN_AND_RETURN);
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
