package io.weft.replication.raft;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Replica.Role;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.destination.RefusedException;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.journal.Threads;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.protocol.exceptions.ReconfigurationTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Lists, adds and removes a group's replicas, and moves the lead. For one node's thread at a time;
 * it never blocks.
 */
public final class MembershipAdmin implements ReplicaGroup {
  private static final long PATIENCE_MILLIS = 10_000;

  /** Ratis accepts no change while a successor catches up, so it must have little left to fetch. */
  private static final long MOST_LAG_TO_LEAD = 32;

  private final RatisDivision raft;
  private final ReplicaFolder folder;

  private volatile @Nullable Attempt attempt;

  /** The replica that the last change has failed to add, or empty. */
  private volatile String unreachable = "";

  private Future<?> handOver = CompletableFuture.completedFuture(true);

  private record Attempt(Request.ChangeMembership change, CompletableFuture<Boolean> outcome) {}

  public MembershipAdmin(RatisDivision raft, ReplicaFolder folder) {
    this.raft = raft;
    this.folder = folder;
  }

  @Override
  public List<NodeSnapshot.Replica> replicas() {
    SortedMap<String, Endpoint> addresses = new TreeMap<>(raft.replicaList().addresses());
    if (!addresses.containsKey(folder.member().name())) {
      addresses.putAll(folder.member().replicaList().addresses());
    }
    raft.raftTransport.appenders.forEach(
        (name, appender) ->
            addresses.put(name, RaftPeers.addressOf(appender.getFollower().getPeer())));
    ReplicaList all = new ReplicaList(addresses);
    return all.names().stream().map(name -> describe(name, all.addressOf(name))).toList();
  }

  @Override
  public List<String> clientAddresses() {
    return raft.raftTransport.clientAddresses.advertised();
  }

  @Override
  public long smallestHeap() {
    return raft.raftTransport.capacities.smallestHeap();
  }

  @Override
  public boolean hasEarlierRelease() {
    return raft.raftTransport.capacities.hasEarlierRelease();
  }

  private NodeSnapshot.Replica describe(String name, String address) {
    boolean isSelf = name.equals(folder.member().name());
    if (name.equals(raft.leader())) {
      long silence =
          raft.division
              .getInfo()
              .getRoleInfoProto()
              .getFollowerInfo()
              .getLeaderInfo()
              .getLastRpcElapsedTimeMs();
      return new NodeSnapshot.Replica(name, address, Role.LEADER, isSelf, 0, silence);
    }
    FollowerAppender appender = raft.raftTransport.appenders.get(name);
    if (appender != null) {
      Role role = appender.isJoining() ? Role.JOINING : Role.FOLLOWER;
      return new NodeSnapshot.Replica(
          name, address, role, false, lagOf(appender), appender.silentMillis());
    }
    Role role = isSelf && !folder.member().isVoter() ? Role.JOINING : Role.FOLLOWER;
    long silence = isSelf || !raft.leader().isEmpty() ? 0 : raft.raftTransport.silentMillis(name);
    return new NodeSnapshot.Replica(name, address, role, isSelf, reportedLag(name), silence);
  }

  private long lagOf(FollowerAppender follower) {
    return Math.max(
        0, raft.division.getRaftLog().getLastCommittedIndex() - follower.nextIndex() + 1);
  }

  /** A replica's lag as a follower sees it, from the commit indexes that the leader passes on. */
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
  public boolean changeMembership(Request.ChangeMembership change) throws RefusedException {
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
    ReplicaList wanted = wanted(change);
    if (wanted.equals(raft.replicaList())) {
      return change.address().isEmpty() || hasJoined(change.name());
    }
    CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    attempt = new Attempt(change, outcome);
    Threads.daemon("weft-replica-regroup", () -> carryOut(change, wanted, outcome)).start();
    return false;
  }

  @Override
  public boolean moveLead(String name) throws RefusedException {
    if (name.equals(folder.member().name())) {
      return true;
    }
    if (!handOver.isDone() || raft.leadingTerm() == 0) {
      return false;
    }
    ReplicaList members = raft.replicaList();
    FollowerAppender successor = raft.raftTransport.appenders.get(name);
    if (successor == null || !members.contains(name)) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "There is no replica " + Printable.quote(name) + " among " + members);
    }
    String replica = "The replica " + name;
    require(successor.isAnswering(), replica + " does not answer, so it cannot lead");
    require(!successor.isFull(), replica + " has no room on its disk, so it cannot lead");
    require(
        !successor.isJoining(),
        replica + " is still catching up. Try again when weft stat shows it as a follower");
    if (lagOf(successor) > MOST_LAG_TO_LEAD) {
      return false;
    }
    handOver =
        CompletableFuture.runAsync(
            () -> handOver(successor),
            work -> Threads.daemon("weft-replica-hand-over", work).start());
    return false;
  }

  private void handOver(FollowerAppender successor) {
    try {
      raft.handOver(successor.getFollowerId());
    } catch (IOException e) {
      System.getLogger("io.weft.replication")
          .log(
              Level.WARNING,
              "The replica "
                  + successor.getFollowerId()
                  + " has not taken the lead yet: "
                  + Printable.reason(e));
    }
  }

  /** Whether a listed replica has caught up and has that list, so that the group can rely on it. */
  private boolean hasJoined(String name) throws RefusedException {
    FollowerAppender appender = raft.raftTransport.appenders.get(name);
    if (appender == null) {
      return name.equals(folder.member().name());
    }
    if (!appender.isJoining()
        && appender.nextIndex() > raft.division.getRaftConf().getLogEntryIndex()
        && appender.isAnswering()) {
      return true;
    }
    require(
        appender.silentMillis() < PATIENCE_MILLIS && !appender.isFull(),
        "The replica %s is in the group, but has not caught up: it %s"
            .formatted(name, appender.isFull() ? "has no room on its disk" : "does not answer"));
    return false;
  }

  private void carryOut(
      Request.ChangeMembership change, ReplicaList wanted, CompletableFuture<Boolean> outcome) {
    try {
      raft.changeMembership(wanted);
      unreachable = "";
      System.getLogger("io.weft.replication")
          .log(Level.INFO, "The replicas" + folder.ofPartition() + " are now " + wanted);
      outcome.complete(true);
    } catch (ReconfigurationTimeoutException e) {
      unreachable = change.name();
      outcome.completeExceptionally(e);
    } catch (IOException | RuntimeException e) {
      // Leadership was lost. The request is repeated to whichever replica leads next.
      System.getLogger("io.weft.replication").log(Level.INFO, "The change was interrupted", e);
      outcome.complete(false);
    }
  }

  private static void report(Attempt ended) throws RefusedException {
    require(
        !ended.outcome.isCompletedExceptionally(),
        "The replica %s does not answer at %s. Start it first. If it is new, give it an empty folder and a list that has it"
            .formatted(ended.change.name(), ended.change.address()));
  }

  private ReplicaList wanted(Request.ChangeMembership change) throws RefusedException {
    ReplicaList current = raft.replicaList();
    ReplicaList others = current.without(change.name());
    if (change.address().isEmpty()) {
      require(others.size() > 0, "The last replica cannot be removed");
      require(
          others.equals(current) || countSound(others) >= others.majority(),
          "Too few of the others are up for a majority. Remove those that are down first");
      return others;
    }
    ReplicaList wanted;
    try {
      wanted = others.with(change.name(), change.address());
    } catch (IllegalArgumentException e) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, "The replicas must be " + e.getMessage());
    }
    require(
        wanted.size() <= ReplicaList.MOST || folder.isPartitioned(),
        "The replicas must be a list of at most " + ReplicaList.MOST + " replicas");
    require(
        others.equals(current) || wanted.equals(current),
        "The replicas are " + current + ". Remove " + change.name() + " first, or use a new name");
    return wanted;
  }

  private long countSound(ReplicaList replicaList) {
    return replicaList.names().stream().filter(this::isSound).count();
  }

  private boolean isSound(String name) {
    FollowerAppender appender = raft.raftTransport.appenders.get(name);
    return appender == null
        ? name.equals(folder.member().name())
        : appender.isAnswering() && !appender.isJoining();
  }

  /**
   * The committed members, and any replica that may yet become one. There are none while a change
   * is being committed.
   */
  public List<String> members() {
    Set<String> names = new TreeSet<>(raft.raftTransport.appenders.keySet());
    Attempt last = attempt;
    if (last != null && !last.outcome.isDone()) {
      names.add(last.change.name());
    }
    names.addAll(raft.replicaList().names());
    return raft.isSettled() ? List.copyOf(names) : List.of();
  }

  /** The members that answer this leader, have caught up and have room, and the leader itself. */
  public List<String> ready() {
    return raft.replicaList().names().stream()
        .filter(
            name -> {
              FollowerAppender appender = raft.raftTransport.appenders.get(name);
              return isSound(name) && (appender == null || !appender.isFull());
            })
        .toList();
  }

  /**
   * The members of a group that can be given more partitions now: none is being added or removed,
   * and each has said that it can run them.
   */
  public Optional<ReplicaList> divisible() {
    ReplicaList members = raft.replicaList();
    boolean areAble =
        members.without(folder.member().name()).names().stream()
            .allMatch(raft.raftTransport.capacities::knowsPartitions);
    return areAble && !isChanging() ? Optional.of(members) : Optional.empty();
  }

  private boolean isChanging() {
    Attempt last = attempt;
    return !raft.isSettled() || (last != null && !last.outcome.isDone());
  }

  /**
   * Takes this leader's group one step towards the machines that the layout gives it. A new copy
   * has caught up before an old one is dropped, and a leader that is to leave hands over first.
   */
  public void approach(ReplicaList holders, String joining) throws RefusedException {
    ReplicaList current = raft.replicaList();
    if (isChanging() || current.equals(holders)) {
      return;
    }
    List<String> missing =
        holders.names().stream().filter(each -> !current.contains(each)).toList();
    List<String> extra = current.names().stream().filter(each -> !holders.contains(each)).toList();
    List<String> ready = ready();
    Optional<String> successor =
        ready.stream().filter(holders::contains).max(Comparator.comparing(joining::equals));
    // After a move is turned back, a silent replica must not keep the other change waiting.
    boolean isAddingFirst =
        extra.isEmpty()
            || successor.isEmpty()
            || (ready.containsAll(extra) && !missing.contains(unreachable));
    if (missing.contains(joining) || (!missing.isEmpty() && isAddingFirst)) {
      String added = missing.contains(joining) ? joining : missing.get(0);
      changeMembership(new Request.ChangeMembership(added, holders.addressOf(added)));
    } else if (extra.isEmpty() || (!joining.isEmpty() && !hasJoined(joining))) {
      return;
    } else if (extra.contains(folder.member().name())) {
      if (successor.isPresent()) {
        moveLead(successor.get());
      }
    } else {
      changeMembership(new Request.ChangeMembership(extra.get(0), ""));
    }
  }

  private static void require(boolean holds, String otherwise) throws RefusedException {
    if (!holds) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, otherwise);
    }
  }
}
