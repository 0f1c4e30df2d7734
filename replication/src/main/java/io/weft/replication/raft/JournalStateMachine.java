package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.node.journal.LogPosition;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/**
 * Applies what a majority has agreed on to the local journal. A {@link Change} is cut into parts,
 * one for each entry of the log, and takes effect with its last.
 *
 * <pre>
 * a part:    flags (1) | the term of the node that made it (8) | bytes of the change
 * a layout:  flags (1) | 0 (8) | its text
 * </pre>
 *
 * <p>Ratis applies on one thread. It reports events on any thread, with its locks held.
 */
final class JournalStateMachine extends BaseStateMachine {

  /**
   * The reply to a part that was not applied, because it was made in another term than its log
   * entry's.
   */
  static final Message STALE = Message.valueOf("stale");

  private static final int FIRST = 1;
  private static final int LAST = 2;
  private static final int LAYOUT = 4;
  private static final int HEADER = 1 + Long.BYTES;

  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final LocalJournal journal;
  private final RatisDivision.Listener listener;

  /** The parts received so far of an incomplete change, and the term of their entries. */
  private final Queue<ByteBuffer> gathered = new ArrayDeque<>();

  private volatile RaftServer.@Nullable Division division;
  private long gatheredIn;
  private final AtomicLong gatheredBytes = new AtomicLong();
  private volatile TermIndex whole = TermIndex.INITIAL_VALUE;

  JournalStateMachine(
      ReplicaFolder folder,
      SnapshotStore snapshots,
      LocalJournal journal,
      RatisDivision.Listener listener) {
    this.folder = folder;
    this.snapshots = snapshots;
    this.journal = journal;
    this.listener = listener;
    Optional.ofNullable(snapshots.getLatestSnapshot())
        .ifPresent(latest -> restartAt(latest.getTermIndex()));
  }

  /** Removes the part that starts at an offset from a change, and wraps it as a Ratis message. */
  static Message part(Change change, int offset, int largest, long term) {
    int length = Math.min(largest, change.size() - offset);
    int flags = (offset == 0 ? FIRST : 0) | (offset + length == change.size() ? LAST : 0);
    ByteString part =
        UnsafeByteOperations.unsafeWrap(new Encoder(HEADER).putByte(flags).putLong(term).array());
    for (ByteBuffer chunk : change.take(offset, length)) {
      part = part.concat(UnsafeByteOperations.unsafeWrap(chunk));
    }
    return Message.valueOf(part);
  }

  /** A part that no replica applies, since no entry has its term. */
  static Message nothing() {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(new byte[HEADER]));
  }

  /**
   * An entry with the cluster's next layout. Of two with the same version only the first takes
   * effect, so a leader that planned from an old layout changes nothing.
   */
  static Message layout(String text) {
    byte[] header = new Encoder(HEADER).putByte(LAYOUT).putLong(0).toArray();
    return Message.valueOf(ByteString.copyFrom(header).concat(ByteString.copyFromUtf8(text)));
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    division = server.getDivision(group);
  }

  /** Whether Ratis has begun to start this machine's division, and so must be told to close it. */
  boolean hasDivision() {
    return division != null;
  }

  RaftServer.Division division() {
    return Objects.requireNonNull(division);
  }

  /** Whether these entries go on with a change that an earlier entry has begun. */
  static boolean continuesChange(List<LogEntryProto> entries) {
    for (LogEntryProto entry : entries) {
      if (entry.hasStateMachineLogEntry()) {
        return (entry.getStateMachineLogEntry().getLogData().byteAt(0) & FIRST) == 0;
      }
    }
    return false;
  }

  /** The last entry up to which no change is half applied, which is where a snapshot can be. */
  TermIndex whole() {
    return whole;
  }

  /** The size of the incomplete change, which has not yet been applied to the journal. */
  long gatheredBytes() {
    return gatheredBytes.get();
  }

  /** Whether the journal has a change that cannot be in the same log as this entry. */
  boolean differsFrom(TermIndex entry) {
    return journal.position().contradicts(entry.getTerm(), entry.getIndex());
  }

  /** Stops the replica, if its journal has a change that the group's log cannot have. */
  void checkAgreesWith(TermIndex ofGroup) throws IOException {
    LogPosition own = journal.position();
    if (differsFrom(ofGroup)) {
      IOException failure =
          new IOException(
              "The replicas differ: this one has applied change %d of term %d, but the group has change %d of term %d. So %s may hold confirmed messages that the group has lost. Keep a copy of it, then empty it, and the replica will catch up."
                  .formatted(
                      own.index(), own.term(), ofGroup.getIndex(), ofGroup.getTerm(), folder));
      listener.onFatal(failure);
      throw failure;
    }
  }

  /**
   * Makes the name of a new log file durable. Ratis calls this before each sync of its log, and
   * counts no entry as synced until it returns.
   */
  @Override
  public CompletableFuture<Void> flush(long index) {
    try {
      folder.logSync().syncNewFile();
      return CompletableFuture.allOf();
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** The index of the last entry that has been applied. */
  long applied() {
    TermIndex last = getLastAppliedTermIndex();
    return last == null ? RaftLog.INVALID_LOG_INDEX : last.getIndex();
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    try {
      checkAgreesWith(TermIndex.valueOf(entry));
      boolean isApplied =
          apply(entry.getStateMachineLogEntry().getLogData(), entry.getTerm(), entry.getIndex());
      folder.logSync().onApplied(TermIndex.valueOf(entry));
      notifyTermIndexUpdated(entry.getTerm(), entry.getIndex());
      return CompletableFuture.completedFuture(isApplied ? Message.EMPTY : STALE);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      listener.onFatal(e);
      throw new IllegalStateException(Printable.reason(e), e);
    }
  }

  private boolean apply(ByteString part, long term, long index) throws IOException {
    Decoder header = new Decoder(part.substring(0, HEADER).toByteArray());
    int flags = header.getByte();
    if (flags == LAYOUT) {
      folder.adoptLayout(part.substring(HEADER).toStringUtf8());
      return true;
    }
    // The part is from an earlier term: its replica lost the leadership and regained it, and the
    // node that made the part noticed neither.
    if (header.getLong() != term) {
      return false;
    }
    if ((flags & FIRST) != 0) {
      dropGathered();
    }
    journal.awaitDisk();
    gathered.addAll(part.substring(HEADER).asReadOnlyByteBufferList());
    gatheredBytes.addAndGet(part.size());
    gatheredIn = term;
    if ((flags & LAST) != 0) {
      journal.apply(gathered, new LogPosition(term, index));
      dropGathered();
    }
    return true;
  }

  @Override
  public void notifyTermIndexUpdated(long term, long index) {
    updateLastAppliedTermIndex(term, index);
    if (term != gatheredIn) {
      dropGathered();
    }
    if (gathered.isEmpty()) {
      whole = getLastAppliedTermIndex();
    }
  }

  private void dropGathered() {
    gathered.clear();
    gatheredBytes.set(0);
  }

  private void restartAt(TermIndex snapshot) {
    dropGathered();
    setLastAppliedTermIndex(snapshot);
    whole = snapshot;
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return snapshots;
  }

  /**
   * Notes that a snapshot is arriving. Ratis calls this before each snapshot chunk. Chunks go to
   * files of their own, so nothing has to pause.
   */
  @Override
  public void pause() {
    snapshots.expect();
  }

  /**
   * Always {@code PAUSED}: Ratis reads this only to assert that state before {@link #reinitialize}.
   */
  @Override
  public LifeCycle.State getLifeCycleState() {
    return LifeCycle.State.PAUSED;
  }

  @Override
  public void reinitialize() throws IOException {
    try {
      restartAt(snapshots.adopt());
    } catch (IOException | RuntimeException e) {
      listener.onFatal(e);
      throw e;
    }
  }

  @Override
  public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto changed) {
    if (changed.getOldPeersCount() == 0) {
      ReplicaList replicaList =
          RaftPeers.replicaListOf(ProtoUtils.toRaftPeers(changed.getPeersList()));
      try {
        folder.amend(membership -> membership.listing(replicaList, index));
      } catch (IOException e) {
        listener.onFatal(e);
      }
    }
  }

  @Override
  public void notifyLeaderReady() {
    listener.onLeadershipChange();
  }

  @Override
  public void notifyNotLeader(Collection<TransactionContext> unanswered) {
    listener.onLeadershipChange();
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    listener.onFatal(
        new IOException("The replica's log cannot be written: " + Printable.reason(cause), cause));
  }
}
