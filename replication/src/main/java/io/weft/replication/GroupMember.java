package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Quietly;
import io.weft.node.journal.PartitionFolders;
import io.weft.replication.BootstrapStatus.Stage;
import io.weft.replication.folder.CopyEraser;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Assignment;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.GroupState;
import io.weft.replication.raft.ClientAddresses;
import io.weft.replication.raft.LogCompactor;
import io.weft.replication.raft.MembershipAdmin;
import io.weft.replication.raft.RatisDivision;
import io.weft.replication.raft.RatisServer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A machine's copy of one partition: its journal and, once it has a group, its Ratis division. One
 * thread calls the methods that change it; any thread may call the rest.
 */
final class GroupMember implements AutoCloseable {
  private static final long STOP_MILLIS = 10_000;

  final int partition;
  final LocalJournal journal;
  final ReplicaFolder folder;
  final ClientAddresses clientAddresses;
  private final ScheduledExecutorService compaction =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("weft-replica-trim", work));

  /** Read-locked by each RPC, so that the files are not closed or deleted under one. */
  private final ReentrantReadWriteLock answering = new ReentrantReadWriteLock();

  private final MachineContext machine;
  private final SnapshotStore snapshots;
  private volatile @Nullable RatisDivision raft;
  private volatile @Nullable MembershipAdmin admin;
  private volatile @Nullable Thread watcher;
  private volatile OptionalLong attempt;
  private volatile long actsSince = -1;
  private volatile boolean isClosed;

  private final class Listener implements RatisDivision.Listener {
    @Override
    public void onLeadershipChange() {
      LockSupport.unpark(watcher);
    }

    @Override
    public void onFatal(Throwable cause) {
      GroupMember.this.onFatal(cause);
    }
  }

  /** Locks the partition's folder. The exception's message is for users. */
  GroupMember(MachineContext machine, int partition) throws IOException {
    this.machine = machine;
    this.partition = partition;
    Path path = PartitionFolders.of(machine.data(), partition);
    CopyEraser.resume(path, partition);
    journal = new LocalJournal(path, machine.settings(), machine.share(), this::onFatal);
    try {
      folder = new ReplicaFolder(path, partition, machine.layouts());
      attempt = folder.attempt();
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
    clientAddresses = new ClientAddresses(machine.name(), this::members);
    snapshots = new SnapshotStore(folder, journal);
  }

  private void onFatal(Throwable cause) {
    if (!isClosed) {
      machine.onFatal().accept(cause);
    }
  }

  /** Names the thread to unpark when this copy may have won or lost the lead. */
  void wake(Thread thread) {
    watcher = thread;
  }

  ReplicaList members() {
    Membership member = folder.membership();
    return member == null ? machine.self().replicaList() : member.replicaList();
  }

  /** The identity of its group's journal, or 0 until it has joined one. */
  long group() {
    Membership member = folder.membership();
    return member == null ? 0 : member.group();
  }

  /** See {@link ReplicaFolder#attempt}. */
  OptionalLong attempt() {
    return attempt;
  }

  void beginAttempt(long since) throws IOException {
    folder.beginAttempt(since);
    attempt = OptionalLong.of(since);
  }

  void endAttempt() throws IOException {
    folder.endAttempt();
    attempt = OptionalLong.empty();
  }

  /** Recovers the folder of a copy that belongs to a group, and starts Ratis. */
  void recover(RatisServer server) throws IOException {
    snapshots.recover();
    start(server);
  }

  /** Recovers the folder of a copy that has no group. Returns its journal's identity, or 0. */
  long recoverUnjoined() throws IOException {
    folder.clearUnjoined();
    if (!journal.exists()) {
      return 0;
    }
    journal.open();
    return journal.identity();
  }

  /** Founds a group with this journal, or with a new one. */
  void found(RatisServer server, ReplicaList replicas) throws IOException {
    journal.open();
    snapshots.found();
    folder.join(new Membership(machine.name(), journal.identity(), replicas, 0, true));
    start(server);
  }

  void join(RatisServer server, long group, ReplicaList replicas, boolean isVoter)
      throws IOException {
    folder.join(new Membership(machine.name(), group, replicas, 0, isVoter));
    start(server);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void start(RatisServer server) throws IOException {
    Gossip.Port own = Objects.requireNonNull(machine.directory().portOf(machine.name()));
    clientAddresses.setOwn(ClientAddresses.Port.of(own));
    RatisDivision started =
        new RatisDivision(
            server,
            machine.settings(),
            folder,
            snapshots,
            journal,
            machine.dialer(),
            clientAddresses,
            new Listener());
    admin = new MembershipAdmin(started, folder);
    raft = started;
    LogCompactor compactor =
        new LogCompactor(started, folder, snapshots, journal, machine.settings());
    compaction.scheduleWithFixedDelay(
        () -> tick(compactor),
        LogCompactor.TICK_MILLIS,
        LogCompactor.TICK_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  private void tick(LogCompactor compactor) {
    try {
      compactor.tick();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (!compaction.isShutdown()) {
        LogOnce.warn(
            "The replica's log was not trimmed, and is tried again: " + Printable.reason(e));
      }
    } catch (Error e) {
      // The timer would swallow it, and never trim again.
      onFatal(e);
    }
  }

  /** The Ratis division, or null until this copy has a group. */
  @Nullable RatisDivision raft() {
    return raft;
  }

  /** Null until this copy has a group. */
  @Nullable MembershipAdmin admin() {
    return admin;
  }

  /** The leader's name, or empty if no leader is known. */
  String leader() {
    RatisDivision running = raft;
    return running == null ? "" : running.leader();
  }

  /** Answers one of Ratis's RPCs. */
  void answer(RpcKind kind, Decoder question, Encoder answer) throws IOException {
    answering.readLock().lock();
    try {
      RatisDivision running = raft;
      if (running == null || isClosed) {
        throw new IOException("this replica is " + (isClosed ? "stopping" : "starting"));
      }
      running.answer(kind, question, answer);
    } finally {
      answering.readLock().unlock();
    }
  }

  /** How far this copy has come, which must have a group. */
  Stage stage() throws IOException {
    if (!leader().isEmpty()) {
      return Stage.LED;
    }
    // Only the founder has the first snapshot in term 0: a follower gets it from a leader, and so
    // has a term by then.
    boolean isUnused =
        snapshots.latestIndex() == SnapshotStore.FOUNDING.getIndex() && folder.term() == 0;
    return isUnused ? Stage.FOUNDER : Stage.MEMBER;
  }

  /** Notes that no change of the group will be begun by an earlier line of the layout. */
  void actBy(Assignment assigned) {
    actsSince = assigned.since();
  }

  /** The state of the group, if this copy leads it. */
  Optional<GroupState> state() {
    RatisDivision running = raft;
    MembershipAdmin known = admin;
    long term = running == null ? 0 : running.leadingTerm();
    if (term == 0 || known == null) {
      return Optional.empty();
    }
    long since = attempt.orElse(actsSince);
    return Optional.of(
        new GroupState(
            partition, machine.name(), term, group(), since, known.members(), known.ready()));
  }

  /** Closes the journal before Ratis, which would otherwise wait for it while the disk is full. */
  @Override
  public void close() {
    isClosed = true;
    compaction.shutdown();
    Quietly.close(this::awaitAnswers);
    journal.close();
    Quietly.close(() -> compaction.awaitTermination(1, TimeUnit.MINUTES));
    Quietly.close(raft);
    folder.logSync().close();
  }

  private void awaitAnswers() throws InterruptedException {
    if (answering.writeLock().tryLock(STOP_MILLIS, TimeUnit.MILLISECONDS)) {
      answering.writeLock().unlock();
    }
  }
}
