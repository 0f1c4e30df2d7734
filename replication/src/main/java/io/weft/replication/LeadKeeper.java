package io.weft.replication;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.destination.RefusedException;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.ReplicatedJournal;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.raft.MembershipAdmin;
import io.weft.replication.raft.RatisDivision;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Has the {@link ReplicaFrontEnd} run a partition's broker for as long as this machine's copy
 * leads, and meanwhile carries out the controller's directions. With one partition the replica's
 * thread calls {@link #step}. With several each has a thread of its own, since a step can take
 * long.
 */
final class LeadKeeper {
  static final long LOOK_NANOS = 100_000_000;
  private static final Logger LOG = System.getLogger("io.weft.replication");

  final GroupMember member;
  private final MachineContext machine;
  private final ReplicaFrontEnd frontEnd;
  private final Directions directions;
  private volatile Thread stepper = Thread.currentThread();
  private @Nullable Thread own;
  private volatile boolean isStopping;
  private volatile boolean hasLostChange;
  private volatile boolean isDismissed;

  /** The term in which the front end serves the partition as its leader, or 0. */
  private long servedTerm;

  private String lastLeader = "";
  private String lastRefusal = "";

  /** The calling thread is the one that steps, until {@link #start}. */
  LeadKeeper(
      MachineContext machine, GroupMember member, ReplicaFrontEnd frontEnd, Directions directions) {
    this.machine = machine;
    this.member = member;
    this.frontEnd = frontEnd;
    this.directions = directions;
    member.wake(stepper);
  }

  /** Steps on a thread of its own from now on. Returns false if it did so already. */
  boolean start() {
    if (own != null) {
      return false;
    }
    own = Threads.daemon("weft-replica-" + member.partition, this::run);
    stepper = own;
    member.wake(own);
    own.start();
    return true;
  }

  private void run() {
    try {
      while (!isStopping && !isDismissed) {
        step();
        LockSupport.parkNanos(LOOK_NANOS);
      }
    } catch (IOException | RuntimeException | Error e) {
      machine.onFatal().accept(e);
    }
  }

  /** Whether Ratis has stopped this copy because its group does not list it. */
  boolean isDismissed() {
    return isDismissed;
  }

  /** The copy must have a group. */
  void step() throws IOException {
    RatisDivision raft = Objects.requireNonNull(member.raft());
    Layout layout = machine.layout();
    if (raft.isRunning()) {
      keepRole(raft, layout);
    } else if (raft.isRemoved() || (layout != null && !raft.isListed())) {
      isDismissed = true;
    } else {
      throw new IOException(
          raft.isListed()
              ? "Ratis has stopped; the log says why"
              : "This replica lost its leader before it had been added. Start it again, and repeat weft replica add");
    }
  }

  private void keepRole(RatisDivision raft, @Nullable Layout layout) throws IOException {
    if (servedTerm != 0 && (hasLostChange || raft.leadingTerm() != servedTerm)) {
      stepDown();
    }
    // A group that the layout does not name may have been founded in vain, and must hold nothing.
    if (layout != null && layout.of(member.partition).group() != member.group()) {
      return;
    }
    if (layout != null) {
      member.actBy(layout.of(member.partition));
    }
    noteLeader(raft);
    long term = raft.leadingTerm();
    boolean isAnnounced = layout == null || member.partition < layout.announced();
    if (servedTerm == 0 && term != 0 && isAnnounced && isStillLeading(raft, term)) {
      hasLostChange = false;
      frontEnd.lead(
          member.partition,
          ReplicatedJournal.on(
              member.journal, change -> raft.propose(change, term), raft::groupRoom, this::onLost));
      servedTerm = term;
      LOG.log(Level.INFO, "This replica leads the group" + ofPartition() + ", in term " + term);
    }
    if (term != 0 && layout != null && directions.confirm(layout)) {
      followDirections(layout, term);
    }
  }

  private String ofPartition() {
    return member.folder.ofPartition();
  }

  private void stepDown() throws IOException {
    servedTerm = 0;
    frontEnd.follow(member.partition);
    LOG.log(
        Level.WARNING,
        "This replica has lost the lead" + ofPartition() + ", and has dropped its clients");
  }

  private void noteLeader(RatisDivision raft) {
    Gossip.Leader leader = raft.knownLeader();
    machine.directory().learn(leader);
    if (!leader.name().equals(lastLeader)) {
      lastLeader = leader.name();
      LOG.log(
          Level.INFO,
          lastLeader.isEmpty()
              ? "There is no leader" + ofPartition()
              : "The leader" + ofPartition() + " is " + lastLeader);
    }
  }

  private void followDirections(Layout layout, long term) {
    MembershipAdmin admin = Objects.requireNonNull(member.admin());
    Optional<String> successor = directions.successor(member.partition, term);
    try {
      admin.approach(layout.holdersOf(member.partition), layout.of(member.partition).joining());
      if (successor.isPresent()) {
        admin.moveLead(successor.get());
      }
    } catch (RefusedException e) {
      String refusal = Printable.reason(e);
      if (!refusal.equals(lastRefusal)) {
        lastRefusal = refusal;
        LOG.log(Level.WARNING, "A move" + ofPartition() + " waits. " + refusal);
      }
    }
  }

  /**
   * Confirms leadership by committing an empty change. That also settles any change that an earlier
   * node of the same term left in doubt.
   */
  private static boolean isStillLeading(RatisDivision raft, long term) {
    try {
      raft.propose(new Change(0), term);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void onLost() {
    hasLostChange = true;
    LockSupport.unpark(stepper);
  }

  /** Returns once no step is under way. The broker, if there is one, keeps running. */
  void stop() {
    isStopping = true;
    if (own != null) {
      LockSupport.unpark(own);
      Quietly.join(own, Long.MAX_VALUE);
    }
  }

  /** Stops, with the broker if there is one. */
  void retire() throws IOException {
    stop();
    if (servedTerm != 0) {
      stepDown();
    }
  }
}
