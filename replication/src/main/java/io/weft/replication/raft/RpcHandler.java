package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.wait.Deadline;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.protocol.RaftServerProtocol;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/**
 * Passes the other replicas' RPCs to Ratis, one at a time. Otherwise Ratis would acknowledge a
 * retried append as soon as the first attempt was written, even if the retry held more entries. Any
 * thread may call.
 */
final class RpcHandler {
  /**
   * The bytes of appends (a stride) after which this replica waits for earlier entries to be
   * applied. Ratis keeps an entry in memory until it is applied, and about two strides may be
   * waiting.
   */
  static long strideBytes(long heap) {
    return Math.min(8 << 20, heap / 128);
  }

  private static final long LOCK_TIMEOUT_MILLIS = 1000;
  private static final long PATIENCE_MILLIS = 20;
  private static final long PAUSE_NANOS = 200_000;

  private final ReentrantLock callLock = new ReentrantLock();
  private final RaftServerProtocol ratis;
  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final JournalStateMachine machine;
  private final ReplicaCapacities capacities;
  private final ClientAddresses clientAddresses;

  /**
   * The bytes accepted in this stride, and the index that must be applied before the next stride
   * begins.
   */
  private long taken;

  private long due = Long.MIN_VALUE;

  /** The latest term that is known to be durable. */
  private long syncedTerm;

  /** The bytes of each append that has not been applied, by its last index. */
  private final TreeMap<Long, Integer> unapplied = new TreeMap<>();

  RpcHandler(
      RaftServerProtocol ratis,
      ReplicaFolder folder,
      SnapshotStore snapshots,
      JournalStateMachine machine,
      ReplicaCapacities capacities,
      ClientAddresses clientAddresses) {
    this.clientAddresses = clientAddresses;
    this.capacities = capacities;
    this.ratis = ratis;
    this.folder = folder;
    this.snapshots = snapshots;
    this.machine = machine;
  }

  MessageLite answer(RpcKind kind, Decoder in) throws IOException {
    lockForCall();
    try {
      return switch (kind) {
        case VOTE -> vote(RaftTransport.read(RequestVoteRequestProto.parser(), in));
        case APPEND, APPEND_LAST ->
            append(RaftTransport.read(AppendEntriesRequestProto.parser(), in), kind);
        case SNAPSHOT -> install(RaftTransport.read(InstallSnapshotRequestProto.parser(), in));
        case TAKE_OVER ->
            ratis.startLeaderElection(
                RaftTransport.read(StartLeaderElectionRequestProto.parser(), in));
        case STATUS, COPY_STATUS, GOSSIP, PARTITION_CALLS ->
            throw new IllegalArgumentException(kind + " is not a Ratis RPC");
      };
    } finally {
      callLock.unlock();
    }
  }

  private void lockForCall() throws IOException {
    try {
      if (!callLock.tryLock(LOCK_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
        throw new IOException("this replica is still waiting for its disk");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("this replica is stopping");
    }
  }

  /**
   * Handles a vote request. Ratis discounts the vote of a replica with an empty log, in case it has
   * lost its data. A voter has lost nothing, and the founder needs its vote, so an empty voter
   * reports the founding entry as its last.
   */
  private RequestVoteReplyProto vote(RequestVoteRequestProto request) throws IOException {
    checkIsForMe(request.getServerRequest());
    folder.member().checkMayVote();
    RequestVoteReplyProto reply = ratis.requestVote(request);
    if (!request.getPreVote()) {
      folder.logSync().syncNames();
    }
    return snapshots.latestIndex() < 0
        ? reply.toBuilder().setLastEntry(SnapshotStore.FOUNDING.toProto()).build()
        : reply;
  }

  private AppendEntriesReplyProto append(AppendEntriesRequestProto request, RpcKind kind)
      throws IOException {
    checkIsForMe(request.getServerRequest());
    int count = request.getEntriesCount();
    if (request.hasPreviousLog()) {
      checkAgrees(request.getLeaderTerm(), TermIndex.valueOf(request.getPreviousLog()));
    }
    for (LogEntryProto entry : request.getEntriesList()) {
      checkAgrees(request.getLeaderTerm(), TermIndex.valueOf(entry));
    }
    boolean beginsStride = taken >= strideBytes(capacities.ownHeap()) && count > 0;
    if ((beginsStride && !awaitApplied(due)) || (count > 0 && !hasRoomFor(request))) {
      return putOff(request);
    }
    AppendEntriesReplyProto reply = pass(request);
    if (reply.getResult() == AppendResult.SUCCESS) {
      if (beginsStride) {
        // This replica has that entry and knows that it is committed, so it can apply it without
        // hearing more from a leader.
        due = Math.min(request.getLeaderCommit(), request.getPreviousLog().getIndex());
        taken = 0;
      }
      taken += request.getSerializedSize();
      if (kind == RpcKind.APPEND_LAST && !folder.member().isVoter()) {
        folder.amend(Membership::asVoter);
        System.getLogger("io.weft.replication")
            .log(Level.INFO, "This replica" + folder.ofPartition() + " has caught up");
      }
    }
    return reply;
  }

  private boolean hasRoomFor(AppendEntriesRequestProto request) throws IOException {
    boolean continuesChange = JournalStateMachine.continuesChange(request.getEntriesList());
    return capacities.measure().takesEntries(request.getSerializedSize(), continuesChange);
  }

  /** Gives Ratis an append, and makes durable what Ratis leaves unsynced. */
  private AppendEntriesReplyProto pass(AppendEntriesRequestProto request) throws IOException {
    AppendEntriesReplyProto reply = ratis.appendEntries(request);
    syncTerm(reply.getTerm());
    if (reply.getResult() == AppendResult.SUCCESS && request.getEntriesCount() > 0) {
      TermIndex last = TermIndex.valueOf(request.getEntries(request.getEntriesCount() - 1));
      folder.logSync().onReceived(last);
      unapplied.tailMap(request.getEntries(0).getIndex()).clear();
      unapplied.put(last.getIndex(), request.getSerializedSize());
    }
    if (reply.getResult() != AppendResult.NOT_LEADER) {
      clientAddresses.onMessage(
          request.getServerRequest().getRequestorId().toStringUtf8(), request);
      unapplied.headMap(machine.applied(), true).clear();
      capacities.onAppend(request, unapplied.values().stream().mapToLong(bytes -> bytes).sum());
    }
    return reply;
  }

  private void syncTerm(long term) throws IOException {
    if (term > syncedTerm) {
      folder.logSync().syncNames();
      syncedTerm = term;
    }
  }

  /**
   * Stops this replica if an entry contradicts its journal. Entries from a deposed leader are
   * exempt, since its log may differ from what is committed.
   */
  private void checkAgrees(long leaderTerm, TermIndex entry) throws IOException {
    if (machine.differsFrom(entry) && leaderTerm >= folder.term()) {
      machine.checkAgreesWith(entry);
    }
  }

  private boolean awaitApplied(long index) {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (machine.applied() < index && !deadline.hasPassed()) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return machine.applied() >= index;
  }

  /** Defers an append: treats it as a heartbeat, and asks the leader to send the entries again. */
  private AppendEntriesReplyProto putOff(AppendEntriesRequestProto request) throws IOException {
    AppendEntriesReplyProto reply = pass(request.toBuilder().clearEntries().build());
    if (reply.getResult() != AppendResult.SUCCESS) {
      return reply;
    }

    return reply.toBuilder()
        .setResult(AppendResult.INCONSISTENCY)
        .setNextIndex(request.getEntries(0).getIndex())
        .build();
  }

  /**
   * Handles a snapshot chunk. At the last chunk Ratis drops the old snapshot and the log without
   * syncing anything. So each file is synced as it ends, and the last chunk is split in two: its
   * data, then an empty chunk that completes the snapshot.
   */
  private InstallSnapshotReplyProto install(InstallSnapshotRequestProto request)
      throws IOException {
    checkIsForMe(request.getServerRequest());
    long term = folder.term();
    if (request.getLeaderTerm() < term) {
      // Ratis would refuse the chunk too, but would adopt the replica list that comes with it.
      return InstallSnapshotReplyProto.newBuilder()
          .setResult(InstallSnapshotResult.NOT_LEADER)
          .setTerm(term)
          .build();
    }
    for (ByteString layout : RaftTransport.layoutsIn(request)) {
      folder.adoptLayout(layout.toStringUtf8());
    }
    SnapshotChunkProto chunk = request.getSnapshotChunk();
    machine.checkAgreesWith(TermIndex.valueOf(chunk.getTermIndex()));
    SnapshotInfo latest = snapshots.getLatestSnapshot();
    if (latest != null && machine.applied() < latest.getIndex()) {
      throw new IOException("this replica is still opening the last snapshot");
    }
    boolean fits = capacities.measure().takesSnapshot(request.getSerializedSize());
    if (chunk.getRequestIndex() == 0 || !fits) {
      snapshots.dropUnfinished();
    }
    if (!fits) {
      throw new IOException("this replica's disk has no room for the snapshot");
    }
    InstallSnapshotReplyProto reply = install(request, chunk.toBuilder().setDone(false));
    syncTerm(reply.getTerm());
    if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
      return reply;
    }
    for (FileChunkProto fileChunk : chunk.getFileChunksList()) {
      if (fileChunk.getDone()) {
        snapshots.syncArrived(chunk.getRequestId(), fileChunk.getFilename());
      }
    }
    if (!chunk.getDone()) {
      return reply;
    }
    reply =
        install(
            request,
            chunk.toBuilder().clearFileChunks().setRequestIndex(chunk.getRequestIndex() + 1));
    if (reply.getResult() == InstallSnapshotResult.SUCCESS) {
      folder.logSync().onReceived(TermIndex.valueOf(chunk.getTermIndex()));
    }
    return reply;
  }

  private InstallSnapshotReplyProto install(
      InstallSnapshotRequestProto request, SnapshotChunkProto.Builder chunk) throws IOException {
    return ratis.installSnapshot(request.toBuilder().setSnapshotChunk(chunk).build());
  }

  /**
   * Refuses an RPC that is addressed to another name. A replica that answered under two names would
   * count twice towards a majority.
   */
  private void checkIsForMe(RaftRpcRequestProto request) throws IOException {
    String name = folder.member().name();
    if (!request.getReplyId().toStringUtf8().equals(name)) {
      throw new IOException("this is the replica " + name);
    }
  }
}
