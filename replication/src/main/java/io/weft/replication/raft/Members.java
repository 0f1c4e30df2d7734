package io.weft.replication.raft;

import io.weft.core.control.Problem;
import io.weft.core.control.Request;
import io.weft.core.control.Snapshot;
import io.weft.core.control.Snapshot.Replica.Role;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Roster;
import io.weft.node.broker.Group;
import io.weft.node.destination.Refusal;
import io.weft.replication.folder.Folder;
import io.weft.replication.journal.Threads;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.protocol.exceptions.ReconfigurationTimeoutException;
import org.jspecify.annotations.Nullable;

/** Shows a group's replicas, and changes them. For one node's thread at a time; it never blocks. */
public final class Members implements Group {
  private final Raft raft;
  private final Folder folder;

  private @Nullable Attempt attempt;

  private record Attempt(Request.Regroup change, CompletableFuture<Boolean> outcome) {}

  public Members(Raft raft, Folder folder) {
    this.raft = raft;
    this.folder = folder;
  }

  @Override
  public List<Snapshot.Replica> replicas() {
    SortedMap<String, Endpoint> addresses = new TreeMap<>(raft.roster().addresses());
    if (!addresses.containsKey(folder.member().name())) {
      addresses.putAll(folder.member().roster().addresses());
    }
    raft.carrier.shippers.forEach(
        (name, shipper) -> addresses.put(name, Peers.addressOf(shipper.getFollower().getPeer())));
    Roster all = new Roster(addresses);
    return all.names().stream().map(name -> describe(name, all.addressOf(name))).toList();
  }

  @Override
  public long smallestHeap() {
    return raft.carrier.capacities.smallestHeap();
  }

  private Snapshot.Replica describe(String name, String address) {
    boolean isSelf = name.equals(folder.member().name());
    if (name.equals(raft.leader())) {
      long silence =
          raft.division
              .getInfo()
              .getRoleInfoProto()
              .getFollowerInfo()
              .getLeaderInfo()
              .getLastRpcElapsedTimeMs();
      return new Snapshot.Replica(name, address, Role.LEADER, isSelf, 0, silence);
    }
    Shipper shipper = raft.carrier.shippers.get(name);
    if (shipper != null) {
      long lag = raft.division.getRaftLog().getLastCommittedIndex() - shipper.nextIndex() + 1;
      Role role = shipper.isJoining() ? Role.JOINING : Role.FOLLOWER;
      return new Snapshot.Replica(
          name, address, role, false, Math.max(0, lag), shipper.silentMillis());
    }
    Role role = isSelf && !folder.member().isVoter() ? Role.JOINING : Role.FOLLOWER;
    long silence = isSelf || !raft.leader().isEmpty() ? 0 : raft.carrier.silentMillis(name);
    return new Snapshot.Replica(name, address, role, isSelf, reportedLag(name), silence);
  }

  /** A follower knows only how far the leader says that each has learnt of the commits. */
  private long reportedLag(String name) {
    long own = 0;
    long furthest = 0;
    for (CommitInfoProto info : raft.division.getCommitInfos()) {
      furthest = Math.max(furthest, info.getCommitIndex());
      own = info.getServer().getId().toStringUtf8().equals(name) ? info.getCommitIndex() : own;
    }
    return furthest - own;
  }

  @Override
  public boolean regroup(Request.Regroup change) throws Refusal {
    Attempt last = attempt;
    if (last != null && !last.outcome.isDone()) {
      require(
          last.change.equals(change),
          "The replica " + last.change.name() + " is being added or removed. Wait for that");
      return false;
    }
    attempt = null;
    if (last != null && last.change.equals(change)) {
      report(last);
    }
    if (!raft.isSettled()) {
      return false;
    }
    Roster wanted = wanted(change);
    if (wanted.equals(raft.roster())) {
      return true;
    }
    CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    attempt = new Attempt(change, outcome);
    Threads.daemon("weft-replica-regroup", () -> carryOut(wanted, outcome)).start();
    return false;
  }

  private void carryOut(Roster wanted, CompletableFuture<Boolean> outcome) {
    try {
      raft.regroup(wanted);
      System.getLogger("io.weft.replication").log(Level.INFO, "The replicas are now " + wanted);
      outcome.complete(true);
    } catch (ReconfigurationTimeoutException e) {
      outcome.completeExceptionally(e);
    } catch (IOException | RuntimeException e) {
      // The lead was lost, and the change is asked for again of whoever has it.
      System.getLogger("io.weft.replication").log(Level.INFO, "The change was interrupted", e);
      outcome.complete(false);
    }
  }

  private static void report(Attempt ended) throws Refusal {
    require(
        !ended.outcome.isCompletedExceptionally(),
        "The replica %s does not answer at %s. Start it first, with an empty folder and a list that has it"
            .formatted(ended.change.name(), ended.change.address()));
  }

  private Roster wanted(Request.Regroup change) throws Refusal {
    Roster current = raft.roster();
    Roster others = current.without(change.name());
    if (change.address().isEmpty()) {
      require(others.size() > 0, "The last replica cannot be removed");
      require(
          others.equals(current) || countSound(others) >= others.majority(),
          "Too few of the others are up for a majority. Remove those that are down first");
      return others;
    }
    Roster wanted;
    try {
      wanted = others.with(change.name(), change.address());
    } catch (IllegalArgumentException e) {
      throw new Refusal(Problem.ILLEGAL_STATE, "The replicas must be " + e.getMessage());
    }
    require(
        others.equals(current) || wanted.equals(current),
        "The replicas are " + current + ". Remove " + change.name() + " first, or use a new name");
    return wanted;
  }

  private long countSound(Roster roster) {
    return roster.names().stream()
        .filter(
            name -> {
              Shipper shipper = raft.carrier.shippers.get(name);
              return shipper == null
                  ? name.equals(folder.member().name())
                  : shipper.isAnswering() && !shipper.isJoining();
            })
        .count();
  }

  private static void require(boolean holds, String otherwise) throws Refusal {
    if (!holds) {
      throw new Refusal(Problem.ILLEGAL_STATE, otherwise);
    }
  }
}
