package io.weft.replication;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.RunningNode;
import io.weft.node.journal.PartitionFolders;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.ReplicatedJournal;
import io.weft.replication.journal.Threads;
import io.weft.replication.raft.RatisServer;
import io.weft.replication.wire.PeerServer;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A running replica. Its thread joins the group and, for as long as this replica is the leader, has
 * the {@link ReplicaFrontEnd} run a node on the replicated journal. Any thread may call.
 */
public final class Replica implements RunningNode {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final long LOOK_NANOS = 100_000_000;

  private final Thread thread = Threads.daemon("weft-replica", this::run);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final GroupMember member;
  private final ReplicaFrontEnd frontEnd;

  private volatile boolean isStopping;
  private volatile boolean hasLostChange;

  /** The term in which the front end's node serves as leader, or 0. */
  private long servedTerm;

  private String lastLeader = "";

  private final class Listener implements RatisServer.Listener {
    @Override
    public void onLeadershipChange() {
      LockSupport.unpark(thread);
    }

    @Override
    public void onFatal(Throwable cause) {
      if (!isStopping) {
        failure.compareAndSet(null, cause);
      }
      onLeadershipChange();
    }
  }

  private Replica(Settings settings, InetSocketAddress address) throws IOException {
    member = new GroupMember(settings, address, new Listener());
    ReplicaFrontEnd listening = null;
    try {
      listening = new ReplicaFrontEnd(settings, address, member, member);
      member.recover(listening.address());
    } catch (IOException | RuntimeException e) {
      Quietly.close(listening);
      member.close();
      throw e;
    }
    frontEnd = listening;
  }

  /**
   * Starts a replica, and returns once it listens, whether or not it leads. The exception's message
   * is for users.
   */
  public static Replica start(Settings settings, InetSocketAddress address) throws IOException {
    refusePartitions(settings);
    Replica replica = new Replica(settings, address);
    replica.thread.start();
    return replica;
  }

  /** Validates the settings as {@link #start} would, without changing anything. */
  public static void check(Settings settings, InetSocketAddress address) throws IOException {
    refusePartitions(settings);
    Path data = ReplicaIdentity.dataOf(settings);
    Membership stored = Files.isDirectory(data) ? new ReplicaFolder(data).membership() : null;
    PeerServer.check(ReplicaIdentity.of(settings, stored).bind(address), settings);
  }

  private static void refusePartitions(Settings settings) throws IOException {
    if (settings.get(NodeSettings.PARTITIONS) > 1
        || PartitionFolders.count(ReplicaIdentity.dataOf(settings)) > 1) {
      throw new IOException(
          "A replica has one partition, but the setting partitions or the data folder has several.");
    }
  }

  private void run() {
    try {
      while (!isStopping && failure.get() == null) {
        step();
        LockSupport.parkNanos(LOOK_NANOS);
      }
    } catch (IOException | RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    } finally {
      isStopping = true;
      frontEnd.close();
      RatisServer raft = member.raft();
      if (raft != null && raft.leadingTerm() != 0) {
        Quietly.close(raft::handOver);
      }
      member.close();
    }
  }

  private void step() throws IOException {
    RatisServer raft = member.raft();
    if (frontEnd.failure() != null) {
      failure.compareAndSet(null, frontEnd.failure());
    } else if (raft == null) {
      member.join();
    } else if (raft.isRunning()) {
      keepRole(raft);
      member.probe();
    } else if (raft.isRemoved()) {
      LOG.log(Level.WARNING, "This replica has been removed from its group, and stops");
      isStopping = true;
    } else {
      throw new IOException(
          raft.isListed()
              ? "Ratis has stopped; the log says why"
              : "This replica lost its leader before it had been added. Start it again, and repeat weft replica add");
    }
  }

  private void keepRole(RatisServer raft) throws IOException {
    if (servedTerm != 0 && (hasLostChange || raft.leadingTerm() != servedTerm)) {
      servedTerm = 0;
      frontEnd.follow();
      LOG.log(Level.WARNING, "This replica has lost the lead, and has dropped its clients");
    }
    long term = raft.leadingTerm();
    if (servedTerm == 0 && term != 0 && isStillLeading(raft, term)) {
      hasLostChange = false;
      frontEnd.lead(
          ReplicatedJournal.on(
              member.journal, change -> raft.propose(change, term), raft::groupRoom, this::onLost));
      servedTerm = term;
      LOG.log(Level.INFO, "This replica leads the group, in term " + term);
    }
    String leader = raft.leader();
    if (!leader.equals(lastLeader)) {
      lastLeader = leader;
      LOG.log(Level.INFO, leader.isEmpty() ? "There is no leader" : "The leader is " + leader);
    }
  }

  /**
   * Confirms leadership by committing an empty change. That also settles any change that an earlier
   * node of the same term left in doubt.
   */
  private static boolean isStillLeading(RatisServer raft, long term) {
    try {
      raft.propose(new Change(0), term);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void onLost() {
    hasLostChange = true;
    LockSupport.unpark(thread);
  }

  @Override
  public InetSocketAddress address() {
    return frontEnd.address();
  }

  @Override
  public @Nullable Throwable awaitStop() throws InterruptedException {
    thread.join();
    return failure.get();
  }

  @Override
  public void close() {
    isStopping = true;
    LockSupport.unpark(thread);
    Quietly.join(thread, Long.MAX_VALUE);
  }
}
