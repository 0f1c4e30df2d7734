package io.weft.replication.raft;

import io.weft.replication.wire.Contact;
import io.weft.replication.wire.Kind;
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
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * Sends one follower what it lacks, a call at a time, and tells Ratis what the follower has. Ratis
 * runs it on a thread of its own while it leads; the figures may be read on any.
 *
 * <p>Each of Ratis's transports may bring such an appender. Its default one will not do: it takes
 * the length of a follower's log in the answer to a heartbeat for entries that match the leader's.
 */
final class Shipper extends LogAppenderBase {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final long RETRY_MILLIS = 50;

  private final Carrier carrier;
  private final FollowerInfo follower;

  private volatile @Nullable Thread thread;
  private volatile boolean cameEmpty;
  private volatile boolean hasAnswered;

  Shipper(
      RaftServer.Division division, LeaderState leader, FollowerInfo follower, Carrier carrier) {
    super(division, leader, follower);
    this.carrier = carrier;
    this.follower = follower;
  }

  @Override
  public void run() throws InterruptedException {
    thread = Thread.currentThread();
    String name = follower.getId().toString();
    carrier.shippers.put(name, this);
    try (Contact contact = carrier.contact(follower.getPeer())) {
      while (isRunning() && !Thread.currentThread().isInterrupted()) {
        if (shouldSendAppendEntries()) {
          ship(contact);
        } else {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(getHeartbeatWaitTimeMs()));
        }
      }
    } finally {
      carrier.shippers.remove(name, this);
    }
  }

  /**
   * Does not wait for the thread: Ratis would, with a lock that the thread may be waiting for. What
   * it sends until then is of the term that it has led in, and so does no harm.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public CompletableFuture<LifeCycle.State> stopAsync() {
    super.stopAsync();
    return CompletableFuture.completedFuture(LifeCycle.State.CLOSING);
  }

  /** Unlike Ratis's own signal, this is not lost on a thread that is about to wait. */
  @Override
  public void notifyLogAppender() {
    if (shouldSendAppendEntries()) {
      LockSupport.unpark(thread);
    }
  }

  private void ship(Contact contact) throws InterruptedException {
    try {
      long before = follower.getNextIndex() - 1;
      TermIndex previous = before < 0 ? null : getRaftLog().getTermIndex(before);
      if (previous != null) {
        append(contact, previous);
        return;
      }
      SnapshotInfo snapshot = getServer().getStateMachine().getLatestSnapshot();
      if (snapshot.getIndex() == before) {
        append(contact, snapshot.getTermIndex());
      } else {
        install(contact, snapshot);
      }
    } catch (IOException | IllegalStateException e) {
      // The latter is for a term that has ended, or a snapshot that a newer one has replaced.
      LOG.log(Level.DEBUG, () -> "Shipping to " + follower.getId() + " is tried again", e);
      if (getLeaderState().isFollowerBootstrapping(follower)) {
        // This only has Ratis look at a newcomer's time-out, which a busy leader never would.
        getLeaderState().onFollowerSuccessAppendEntries(follower);
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private void append(Contact contact, TermIndex previous) throws IOException {
    resetHeartbeatTrigger();
    long end = getRaftLog().getNextIndex();
    List<LogEntryProto> entries = read(previous.getIndex() + 1, end);
    long next = previous.getIndex() + 1 + entries.size();
    AppendEntriesRequestProto request =
        getLeaderState()
            .newAppendEntriesRequestProto(follower, entries, previous, CallId.getAndIncrement());
    follower.updateLastRpcSendTime(entries.isEmpty());
    Kind kind = next == end ? Kind.APPEND_LAST : Kind.APPEND;
    AppendEntriesReplyProto reply =
        carrier.call(contact, kind, request, AppendEntriesReplyProto.parser());
    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.NOT_LEADER) {
      onFollowerTerm(reply.getTerm());
      throw new IOException("it follows another");
    }
    onAnswer();
    if (reply.getResult() != AppendEntriesReplyProto.AppendResult.SUCCESS) {
      goBackTo(Math.min(reply.getNextIndex(), end));
      return;
    }
    cameEmpty = cameEmpty && kind != Kind.APPEND_LAST;
    getLeaderState().onFollowerCommitIndex(follower, reply.getFollowerCommit());
    // Only the answer to entries says that they are on its disk.
    if (!entries.isEmpty()) {
      follower.updateMatchIndex(next - 1);
      follower.updateNextIndex(next);
      getLeaderState().onFollowerSuccessAppendEntries(follower);
    }
  }

  private List<LogEntryProto> read(long from, long end) throws IOException {
    List<LogEntryProto> entries = new ArrayList<>();
    int room = Tuning.partBytes(carrier.capacities.smallestHeap());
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

  private void goBackTo(long next) {
    if (next <= follower.getMatchIndex()) {
      // It has lost what it had confirmed, which must not be counted again.
      follower.setSnapshotIndex(RaftLog.INVALID_LOG_INDEX);
    }
    follower.setNextIndex(next);
  }

  private void install(Contact contact, SnapshotInfo snapshot) throws IOException {
    cameEmpty = cameEmpty || follower.getNextIndex() == 0;
    for (InstallSnapshotRequestProto piece :
        newInstallSnapshotRequests(UUID.randomUUID().toString(), snapshot)) {
      // A piece bears the term of the moment, which must be the one that this leads in.
      if (!isRunning()) {
        return;
      }
      follower.updateLastRpcSendTime(false);
      InstallSnapshotReplyProto reply =
          carrier.call(contact, Kind.SNAPSHOT, piece, InstallSnapshotReplyProto.parser());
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
    }
    follower.setSnapshotIndex(snapshot.getIndex());
    follower.setAttemptedToInstallSnapshot();
  }

  private void onAnswer() {
    hasAnswered = true;
    follower.updateLastRpcResponseTime();
  }

  /** The index of the first entry that the follower is not known to have. */
  long nextIndex() {
    return follower.getNextIndex();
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
