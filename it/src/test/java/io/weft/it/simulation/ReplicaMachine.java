package io.weft.it.simulation;

import io.weft.node.journal.EntryStore;
import io.weft.node.journal.JournalUsage;
import io.weft.node.journal.LogPosition;
import io.weft.node.turn.Host;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.ReplicatedJournal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One of a partition's three replicas. It applies its log to its journal and, as {@code Replica}
 * does, runs a real broker on a {@link ReplicatedJournal} for as long as it leads.
 */
final class ReplicaMachine extends Machine {
  private final RaftModel raft;
  private final String name;
  private @Nullable ReplicaJournal journal;
  private int applied;

  /** The last change that a journal of this replica has applied, synced or not. */
  private long reached;

  private long servedTerm;
  private long nextLook;
  private boolean isStopping;
  private boolean losesNextAnswer;

  /** Journals whose disks have the same seed have the same identity, as a group's must. */
  ReplicaMachine(SimulatedPartition partition, long diskSeed, List<RaftModel> group)
      throws IOException {
    super(partition, diskSeed);
    name = "replica " + group.size() + " of " + partition;
    raft = new RaftModel(world, group, this::isRunning);
    ReplicaJournal.found(world, disk, partition.settings);
  }

  @Override
  void start() throws IOException {
    journal = new ReplicaJournal(world, disk, partition.settings);
    LogPosition position = journal.position();
    applied = (int) position.index();
    world.check(
        position.isKnown() && raft.entry(applied).term == position.term(),
        "A journal's position is not in its log",
        position);
    if (applied < reached) {
      world.note(Event.JOURNAL_BEHIND_ITS_LOG, this);
    }
  }

  @Override
  void work() throws IOException {
    journal.host.work();
    if (!disk.isDown()) {
      journal.step();
      raft.step();
      applyCommitted();
      keepRole();
    }
    if (disk.isDown()) {
      crash(Event.NODE_CRASHED_IN_DISK_WORK);
    } else if (journal.failure() != null) {
      if (!isFailedSync(journal.failure())) {
        throw journal.failure();
      }
      goDown(Event.NODE_STOPPED_BY_FAILED_SYNC, false);
    } else if (isStopping && run == null) {
      journal.close();
      goDown(Event.NODE_STOPPED, false);
    }
  }

  private void applyCommitted() throws IOException {
    while (applied < raft.applicable() && journal.isKeepingUp() && !world.oneIn(8)) {
      RaftModel.Entry entry = raft.entry(++applied);
      journal.apply(entry.change, new LogPosition(entry.term, applied));
      reached = journal.position().index();
      if (entry.isInDoubt) {
        entry.isInDoubt = false;
        world.note(Event.FAILED_PROPOSAL_COMMITTED, applied);
      }
    }
  }

  private void keepRole() throws IOException {
    if (run == null) {
      if (raft.leadingTerm() != 0 && !isStopping && isCaughtUp() && journal.isSynced()) {
        lead();
      }
      return;
    }
    if (world.millis() >= nextLook) {
      nextLook = world.millis() + world.upTo(100);
      if (isStopping || raft.leadingTerm() != servedTerm) {
        run.stop();
      }
    }
    run.host.work();
    if (!world.oneIn(4) && run.turn()) {
      world.note(Event.LEADER_STEPPED_DOWN, this);
      run = null;
    }
  }

  private boolean isCaughtUp() {
    return isUp() && applied == raft.lastIndex();
  }

  private void lead() throws IOException {
    servedTerm = raft.leadingTerm();
    EntryStore.Source entries =
        ReplicatedJournal.on(journal, this::propose, partition::groupRoom, () -> run.stop());
    try {
      run = new BrokerRun(partition, entries, new FixedGroup());
      run.host.holdLine(Host.Line.PAGING, journal::isReading);
    } catch (IOException e) {
      if (journal.failure() == null) {
        throw e;
      }
    }
  }

  /** The job that calls this ends when the change is applied here, or its fate is unknown. */
  private void propose(Change change) throws IOException {
    if (raft.leadingTerm() != servedTerm) {
      throw new IOException("The simulated replica does not lead");
    }
    RaftModel.Entry entry = raft.propose(change);
    int index = raft.lastIndex();
    boolean losesAnswer = losesNextAnswer;
    losesNextAnswer = false;
    run.host.prolongJob(
        () -> {
          if (losesAnswer || raft.leadingTerm() != servedTerm) {
            entry.isInDoubt = true;
            throw new IOException("The simulated proposal has no answer");
          }
          return applied >= index;
        });
  }

  /** The next proposal fails although it is in the log. */
  void loseNextAnswer() {
    losesNextAnswer = run != null;
  }

  void isolate(int millis) {
    world.note(Event.REPLICA_ISOLATED, this + " for " + millis);
    raft.isolate(millis);
  }

  @Override
  void stop() {
    isStopping = isUp();
  }

  @Override
  @Nullable SimulatedHost journalHost() {
    return journal == null ? null : journal.host;
  }

  @Override
  void onDown(boolean isPowerCut) {
    if (isPowerCut) {
      world.note(run == null ? Event.FOLLOWER_LOST_POWER : Event.LEADER_LOST_POWER, this);
    }
    raft.onDown(isPowerCut);
    journal = null;
    isStopping = false;
  }

  /** The bytes that its journal can still take, or 0 while it is down. */
  long room() {
    JournalUsage usage = journal == null ? JournalUsage.NONE : journal.usage();
    return usage.hasRoom() ? usage.limit() - usage.bytes() : 0;
  }

  /** Its journal's position, or null unless that journal has all of the log on disk. */
  @Nullable LogPosition restingPosition() {
    return isCaughtUp() && journal.isSynced() ? journal.position() : null;
  }

  /** The entries that a resting journal holds, as a hash under each id. */
  Map<Long, Integer> held() throws IOException {
    Map<Long, Integer> held = new TreeMap<>();
    journal.inspect(
        image -> {
          held.put(image.nextId(), 0);
          image.replay(
              (firstId, holds, isHeld, bytes, offset, length) ->
                  LongStream.range(firstId, firstId + holds)
                      .filter(isHeld)
                      .forEach(
                          id -> held.put(id, ByteBuffer.wrap(bytes, offset, length).hashCode())));
        });
    return held;
  }

  @Override
  public String toString() {
    return name;
  }
}
