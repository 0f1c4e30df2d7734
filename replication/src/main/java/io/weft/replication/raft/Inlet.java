package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.wait.Deadline;
import io.weft.replication.folder.Folder;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.Snapshots;
import io.weft.replication.wire.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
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
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.protocol.RaftServerProtocol;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/**
 * Brings the other replicas' calls to Ratis, one at a time. An append that came while an earlier
 * try at it was still being written would be confirmed with that one, whatever more it held. Any
 * thread may call.
 */
final class Inlet {
  /** Ratis keeps an entry in memory until it is applied, so about twice this may wait. */
  static final long STRIDE_BYTES = Math.min(8 << 20, Tuning.HEAP / 128);

  private static final long TURN_MILLIS = 1000;
  private static final long PATIENCE_MILLIS = 20;
  private static final long PAUSE_NANOS = 200_000;

  private final ReentrantLock turn = new ReentrantLock();
  private final RaftServerProtocol ratis;
  private final Folder folder;
  private final Snapshots snapshots;
  private final Machine machine;
  private final Capacities capacities;

  /** The bytes taken in this stride, and what must be applied before the next one begins. */
  private long taken;

  private long due = Long.MIN_VALUE;

  Inlet(
      RaftServerProtocol ratis,
      Folder folder,
      Snapshots snapshots,
      Machine machine,
      Capacities capacities) {
    this.capacities = capacities;
    this.ratis = ratis;
    this.folder = folder;
    this.snapshots = snapshots;
    this.machine = machine;
  }

  MessageLite answer(Kind kind, Decoder in) throws IOException {
    awaitTurn();
    try {
      return switch (kind) {
        case VOTE -> vote(Carrier.read(RequestVoteRequestProto.parser(), in));
        case APPEND, APPEND_LAST ->
            append(Carrier.read(AppendEntriesRequestProto.parser(), in), kind);
        case SNAPSHOT -> install(Carrier.read(InstallSnapshotRequestProto.parser(), in));
        case TAKE_OVER ->
            ratis.startLeaderElection(Carrier.read(StartLeaderElectionRequestProto.parser(), in));
        case STANDING -> throw new IllegalArgumentException("That is no call of Ratis's");
      };
    } finally {
      turn.unlock();
    }
  }

  private void awaitTurn() throws IOException {
    try {
      if (!turn.tryLock(TURN_MILLIS, TimeUnit.MILLISECONDS)) {
        throw new IOException("this replica is still waiting for its disk");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("this replica is stopping");
    }
  }

  /**
   * Ratis discounts the vote of one that has nothing, in case it has lost it. One that may vote has
   * lost nothing, and the founder needs it.
   */
  private RequestVoteReplyProto vote(RequestVoteRequestProto request) throws IOException {
    checkIsForMe(request.getServerRequest());
    folder.member().checkMayVote();
    RequestVoteReplyProto reply = ratis.requestVote(request);
    return snapshots.latestIndex() < 0
        ? reply.toBuilder().setLastEntry(Snapshots.FOUNDING.toProto()).build()
        : reply;
  }

  private AppendEntriesReplyProto append(AppendEntriesRequestProto request, Kind kind)
      throws IOException {
    checkIsForMe(request.getServerRequest());
    boolean beginsStride = taken >= STRIDE_BYTES && request.getEntriesCount() > 0;
    if (beginsStride && !awaitApplied(due)) {
      return putOff(request);
    }
    AppendEntriesReplyProto reply = ratis.appendEntries(request);
    if (reply.getResult() == AppendResult.SUCCESS) {
      capacities.onAppend(request);
      if (beginsStride) {
        // It has this entry, and knows that it is committed, so no leader need tell it more.
        due = Math.min(request.getLeaderCommit(), request.getPreviousLog().getIndex());
        taken = 0;
      }
      taken += request.getSerializedSize();
      if (kind == Kind.APPEND_LAST && !folder.member().isVoter()) {
        folder.amend(Membership::asVoter);
        System.getLogger("io.weft.replication").log(Level.INFO, "This replica has caught up");
      }
    }
    return reply;
  }

  private boolean awaitApplied(long index) {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (machine.applied() < index && !deadline.hasPassed()) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return machine.applied() >= index;
  }

  /** Takes an append as a heartbeat, and asks for its entries again. */
  private AppendEntriesReplyProto putOff(AppendEntriesRequestProto request) throws IOException {
    AppendEntriesReplyProto reply = ratis.appendEntries(request.toBuilder().clearEntries().build());
    if (reply.getResult() != AppendResult.SUCCESS) {
      return reply;
    }

    return reply.toBuilder()
        .setResult(AppendResult.INCONSISTENCY)
        .setNextIndex(request.getEntries(0).getIndex())
        .build();
  }

  /**
   * At the last piece Ratis drops the old snapshot and the log, with nothing synced. So each file
   * is synced as it ends, and that piece is made into two.
   */
  private InstallSnapshotReplyProto install(InstallSnapshotRequestProto request)
      throws IOException {
    checkIsForMe(request.getServerRequest());
    SnapshotChunkProto piece = request.getSnapshotChunk();
    SnapshotInfo latest = snapshots.getLatestSnapshot();
    if (latest != null && machine.applied() < latest.getIndex()) {
      throw new IOException("this replica is still opening the last snapshot");
    }
    InstallSnapshotReplyProto reply = install(request, piece.toBuilder().setDone(false));
    if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
      return reply;
    }
    for (FileChunkProto chunk : piece.getFileChunksList()) {
      if (chunk.getDone()) {
        snapshots.syncArrived(piece.getRequestId(), chunk.getFilename());
      }
    }
    if (!piece.getDone()) {
      return reply;
    }
    return install(
        request, piece.toBuilder().clearFileChunks().setRequestIndex(piece.getRequestIndex() + 1));
  }

  private InstallSnapshotReplyProto install(
      InstallSnapshotRequestProto request, SnapshotChunkProto.Builder piece) throws IOException {
    return ratis.installSnapshot(request.toBuilder().setSnapshotChunk(piece).build());
  }

  /** One replica that answered under two names would be counted twice. */
  private void checkIsForMe(RaftRpcRequestProto request) throws IOException {
    String name = folder.member().name();
    if (!request.getReplyId().toStringUtf8().equals(name)) {
      throw new IOException("this is the replica " + name);
    }
  }
}
