package io.weft.replication.raft;

import io.weft.core.settings.LogOnce;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * The leader's log appender for one follower: sends it entries or a snapshot, one RPC at a time,
 * and reports its progress to Ratis. Ratis runs it on a thread of its own; any thread may read its
 * status.
 *
 * <p>It replaces Ratis's default appender, which treats the log length in a heartbeat reply as
 * proof that the follower's entries match the leader's.
 */
final class FollowerAppender extends LogAppenderBase {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final long RETRY_MILLIS = 50;
  private static final long PACE_STEP_NANOS = 1_000_000;

  /** Upper bounds on the encoding overhead of an append RPC, and of each entry in it. */
  private static final int APPEND_HEADER = 4096;

  private static final int ENTRY_HEADER = 8;

  private final RaftTransport raftTransport;
  private final FollowerInfo follower;

  private volatile @Nullable Thread thread;
  private volatile boolean cameEmpty;
  private volatile boolean hasAnswered;

  /** The index of the first entry that the follower is not known to have. */
  private volatile long next;

  /** The size of the append that the follower's disk has no room for, or 0. */
  private volatile long refusedBytes;

  private boolean refusedContinuesChange;

  FollowerAppender(
      RaftServer.Division division,
      LeaderState leader,
      FollowerInfo follower,
      RaftTransport raftTransport) {
    super(division, leader, follower);
    this.raftTransport = raftTransport;
    this.follower = follower;
    next = Math.min(follower.getNextIndex(), getRaftLog().getNextIndex());
    releaseCache();
  }

  @Override
  public void run() throws InterruptedException {
    thread = Thread.currentThread();
    String name = follower.getId().toString();
    raftTransport.appenders.put(name, this);
    try (PeerClient client = raftTransport.newClient(follower.getPeer())) {
      while (isRunning() && !Thread.currentThread().isInterrupted()) {
        if (shouldSendAppendEntries()) {
          replicate(client);
        } else {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(getHeartbeatWaitTimeMs()));
        }
      }
    } finally {
      raftTransport.appenders.remove(name, this);
      raftTransport.capacities.onSilence(name);
    }
  }

  /**
   * Stops without waiting for the appender's thread, because Ratis would wait while holding a lock
   * that the thread may need. Whatever the thread still sends carries the old term, and so is
   * harmless.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public CompletableFuture<LifeCycle.State> stopAsync() {
    super.stopAsync();
    return CompletableFuture.completedFuture(LifeCycle.State.CLOSING);
  }

  @Override
  public boolean hasAppendEntries() {
    return next < getRaftLog().getNextIndex();
  }

  /**
   * Unparks the appender's thread. Unlike Ratis's own signal, this is not lost if the thread is
   * about to wait.
   */
  @Override
  public void notifyLogAppender() {
    if (shouldSendAppendEntries()) {
      LockSupport.unpark(thread);
    }
  }

  private void replicate(PeerClient client) throws InterruptedException {
    try {
      SnapshotInfo snapshot = getServer().getStateMachine().getLatestSnapshot();
      TermIndex previous = next <= 0 ? null : getRaftLog().getTermIndex(next - 1);
      if (previous == null && snapshot.getIndex() == next - 1) {
        previous = snapshot.getTermIndex();
      }
      if (previous != null && appendNext(client, previous, snapshot)) {
        return;
      }
      long size = snapshot.getFiles().stream().mapToLong(FileInfo::getFileSize).sum();
      // If the follower's free space is unknown, the heartbeat below finds it out first.
      boolean isDiskKnown = raftTransport.capacities.knowsDiskOf(follower.getId().toString());
      if (snapshot.getIndex() >= next && isDiskKnown && disk().takesSnapshot(size)) {
        install(client, snapshot);
        return;
      }
      if (!isFull() && !disk().takesSnapshot(size)) {
        onRefused(size);
      }
      append(
          client, previous == null ? snapshot.getTermIndex() : previous, List.of(), RpcKind.APPEND);
      Thread.sleep(RETRY_MILLIS);
    } catch (IOException | IllegalStateException e) {
      // IllegalStateException means that the term has ended, or that a newer snapshot has replaced
      // this one.
      LOG.log(
          Level.DEBUG, () -> "Replication to " + follower.getId() + " failed, and is retried", e);
      raftTransport.capacities.onSilence(follower.getId().toString());
      if (getLeaderState().isFollowerBootstrapping(follower)) {
        // This only makes Ratis check the joining replica's time-out, which a busy leader would
        // otherwise never do.
        getLeaderState().onFollowerSuccessAppendEntries(follower);
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private ReplicaCapacities.DiskRoom disk() {
    return raftTransport.capacities.diskOf(follower.getId().toString());
  }

  private void onRefused(long bytes) {
    refusedBytes = bytes;
    LogOnce.warn(
        "The replica %s has no room on its disk for the group's changes, and falls behind. Free some space there."
            .formatted(follower.getId()));
  }

  /**
   * Tells Ratis that this follower needs no entry. Ratis uses its copy of the next index only to
   * choose what to cache, and would let all that its slowest follower lacks pile up in the heap. A
   * follower that is behind is served from the log's files instead.
   */
  private void releaseCache() {
    follower.setNextIndex(Long.MAX_VALUE);
  }

  /**
   * Sends the next entries. Returns false if they do not fit on the follower's disk, or if they
   * cannot be read and a snapshot must be sent instead.
   */
  private boolean appendNext(PeerClient client, TermIndex previous, SnapshotInfo snapshot)
      throws IOException, InterruptedException {
    if (isFull() && !disk().takesEntries(refusedBytes, refusedContinuesChange)) {
      return false;
    }
    long began = System.nanoTime();
    long end = getRaftLog().getNextIndex();
    List<LogEntryProto> entries;
    try {
      entries = read(next, end);
    } catch (RaftLogIOException e) {
      // The file has been purged meanwhile, or is damaged.
      if (snapshot.getIndex() < next) {
        throw e;
      }
      return false;
    }
    long bytes = APPEND_HEADER;
    for (LogEntryProto entry : entries) {
      bytes += ENTRY_HEADER + entry.getSerializedSize();
    }
    boolean continuesChange = JournalStateMachine.continuesChange(entries);
    if (!entries.isEmpty() && !disk().takesEntries(bytes, continuesChange)) {
      refusedContinuesChange = continuesChange;
      onRefused(bytes);
      return false;
    }
    refusedBytes = 0;
    boolean isLast = next + entries.size() == end;
    append(client, previous, entries, isLast ? RpcKind.APPEND_LAST : RpcKind.APPEND);
    if (!isLast) {
      pace(began + raftTransport.nanosToMove(bytes), end + (entries.size() + 1) / 2);
    }
    return true;
  }

  /**
   * Holds a new member's backlog of entries to the rate of a move, by waiting until a time. The
   * wait ends early once the log reaches {@code busyIndex}, which is half an append further on, so
   * that the member gains on a partition that is written faster than that rate. A member that
   * counts towards the majority never waits.
   */
  private void pace(long untilNanos, long busyIndex) throws InterruptedException {
    while (System.nanoTime() - untilNanos < 0
        && getRaftLog().getNextIndex() < busyIndex
        && getLeaderState().isFollowerBootstrapping(follower)) {
      TimeUnit.NANOSECONDS.sleep(Math.min(untilNanos - System.nanoTime(), PACE_STEP_NANOS));
    }
  }

  private void append(
      PeerClient client, TermIndex previous, List<LogEntryProto> entries, RpcKind kind)
      throws IOException {
    resetHeartbeatTrigger();
    long end = getRaftLog().getNextIndex();
    AppendEntriesRequestProto request =
        getLeaderState()
            .newAppendEntriesRequestProto(follower, entries, previous, CallId.getAndIncrement());
    follower.updateLastRpcSendTime(entries.isEmpty());

    AppendEntriesReplyProto reply =
        raftTransport.call(client, kind, request, AppendEntriesReplyProto.parser());
    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.NOT_LEADER) {
      onFollowerTerm(reply.getTerm());
      throw new IOException("the follower has another leader");
    }
    onAnswer();
    if (reply.getResult() != AppendEntriesReplyProto.AppendResult.SUCCESS) {
      goBackTo(Math.min(reply.getNextIndex(), end));
      return;
    }
    cameEmpty = cameEmpty && kind != RpcKind.APPEND_LAST;
    getLeaderState().onFollowerCommitIndex(follower, reply.getFollowerCommit());
    if (getLeaderState().isFollowerBootstrapping(follower)) {
      creditJoiner(previous);
    }
    // A heartbeat reply must not advance the match index past the commit index: only a reply to
    // entries shows that they are on the follower's disk.
    if (!entries.isEmpty()) {
      next = previous.getIndex() + 1 + entries.size();
      follower.updateMatchIndex(next - 1);
      getLeaderState().onFollowerSuccessAppendEntries(follower);
    }
  }

  /**
   * Tells Ratis what a joining replica has from an earlier leader or attempt. Ratis adds it only
   * once it has been offered a snapshot and its match index is near the commit index, and would
   * wait for ever if it needs no snapshot or no entry. Only committed entries are credited, so this
   * cannot commit any.
   */
  private void creditJoiner(TermIndex matched) {
    follower.setAttemptedToInstallSnapshot();
    follower.updateMatchIndex(Math.min(matched.getIndex(), getRaftLog().getLastCommittedIndex()));
  }

  private List<LogEntryProto> read(long from, long end) throws IOException {
    List<LogEntryProto> entries = new ArrayList<>();
    int room = RatisSettings.partBytes(raftTransport.capacities.smallestHeap());
    for (long index = from; index < end; index++) {
      LogEntryProto entry = getRaftLog().get(index);
      if (entry == null) {
        throw new IOException("entry " + index + " has left the log");
      }
      room -= entry.getSerializedSize();
      if (room < 0 && !entries.isEmpty()) {
        break;
      }
      entries.add(entry);
    }
    return entries;
  }

  private void goBackTo(long index) {
    if (index <= follower.getMatchIndex()) {
      // The follower has lost entries that it had acknowledged. They must no longer count towards a
      // majority.
      setMatchIndex(RaftLog.INVALID_LOG_INDEX);
    }
    next = index;
  }

  /** Unlike {@code updateMatchIndex}, this may lower the match index. */
  private void setMatchIndex(long index) {
    follower.setSnapshotIndex(index);
    // That has set Ratis's next index too.
    releaseCache();
  }

  private void install(PeerClient client, SnapshotInfo snapshot)
      throws IOException, InterruptedException {
    cameEmpty = cameEmpty || next == 0;
    refusedBytes = 0;
    for (InstallSnapshotRequestProto chunk :
        newInstallSnapshotRequests(UUID.randomUUID().toString(), snapshot)) {
      // Each chunk carries the current term, so stop once this appender's term has ended.
      if (!isRunning()) {
        return;
      }
      follower.updateLastRpcSendTime(false);
      long began = System.nanoTime();
      InstallSnapshotReplyProto reply =
          raftTransport.call(client, RpcKind.SNAPSHOT, chunk, InstallSnapshotReplyProto.parser());
      InstallSnapshotResult result = reply.getResult();
      if (result != InstallSnapshotResult.SUCCESS
          && result != InstallSnapshotResult.ALREADY_INSTALLED) {
        onFollowerTerm(reply.getTerm());
        throw new IOException("it answers " + result);
      }
      onAnswer();
      if (result == InstallSnapshotResult.ALREADY_INSTALLED) {
        break;
      }
      if (getLeaderState().isFollowerBootstrapping(follower)) {
        long least = raftTransport.nanosToMove(chunk.getSerializedSize());
        TimeUnit.NANOSECONDS.sleep(least - (System.nanoTime() - began));
      }
    }
    next = snapshot.getIndex() + 1;
    setMatchIndex(snapshot.getIndex());
    follower.setAttemptedToInstallSnapshot();
  }

  private void onAnswer() {
    hasAnswered = true;
    follower.updateLastRpcResponseTime();
  }

  long nextIndex() {
    return next;
  }

  boolean isFull() {
    return refusedBytes > 0;
  }

  long silentMillis() {
    return follower.getLastRpcResponseTime().elapsedTimeMs();
  }

  boolean isAnswering() {
    return hasAnswered && silentMillis() < 2L * getServer().properties().maxRpcTimeoutMs();
  }

  boolean isJoining() {
    return cameEmpty || getLeaderState().isFollowerBootstrapping(follower);
  }

  @Override
  public long getCallId() {
    return CallId.get();
  }

  @Override
  public Comparator<Long> getCallIdComparator() {
    return CallId.getComparator();
  }
}
