package io.weft.replication;

import io.weft.core.hello.NotLeaderReason;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Replica.Role;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaList;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.destination.RefusedException;
import io.weft.node.hello.GroupDirectory;
import io.weft.node.partition.Partitions;
import io.weft.replication.folder.Membership;
import io.weft.replication.layout.Assignment;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.raft.ClientAddresses;
import io.weft.replication.raft.MembershipAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What this machine knows of one partition's group, whether or not it holds a copy. Any thread may
 * call, and nothing blocks.
 */
final class PartitionView implements ReplicaGroup, GroupDirectory {
  private final int partition;
  private final MachineContext machine;
  private final LocalCopies copies;
  private final ClusterAdmin clusterAdmin;

  PartitionView(
      int partition, MachineContext machine, LocalCopies copies, ClusterAdmin clusterAdmin) {
    this.partition = partition;
    this.machine = machine;
    this.copies = copies;
    this.clusterAdmin = clusterAdmin;
  }

  private @Nullable MembershipAdmin admin() {
    GroupMember member = copies.get(partition);
    return member == null ? null : member.admin();
  }

  /** The leader's name, or empty. A copy that votes knows best; otherwise it is hearsay. */
  private String leader() {
    GroupMember member = copies.get(partition);
    Layout layout = machine.layout();
    if (layout == null) {
      return member == null ? "" : member.leader();
    }
    Membership membership = member == null ? null : member.folder.membership();
    boolean knowsBest =
        membership != null
            && membership.isVoter()
            && layout.of(partition).group() == membership.group()
            && layout.of(partition).holders().contains(machine.name());
    return member != null && knowsBest
        ? member.leader()
        : machine.directory().leaderOf(partition).name();
  }

  private ClientAddresses.@Nullable Port portOf(String name) {
    GroupMember member = copies.get(partition);
    if (member != null && name.equals(member.leader()) && member.clientAddresses.of(name) != null) {
      return member.clientAddresses.of(name);
    }
    Gossip.Port told = machine.directory().portOf(name);
    return told == null ? null : ClientAddresses.Port.of(told);
  }

  @Override
  public long identity() {
    Layout layout = machine.layout();
    return layout == null ? copies.first().group() : layout.cluster();
  }

  @Override
  public List<String> clientAddresses() {
    return machine.layout() == null && copies.first().raft() != null
        ? copies.first().clientAddresses.advertised()
        : machine.directory().advertised();
  }

  @Override
  public NotLeaderReason notLeaderReason() {
    String leader = leader();
    String who = "this is the replica " + machine.name();
    String of = machine.layout() == null ? "" : " (partition " + partition + ")";
    if (leader.isEmpty() || leader.equals(machine.name())) {
      String why =
          leader.isEmpty()
              ? "knows no leader; a majority of the replicas must be up"
              : "is about to lead";
      return new NotLeaderReason(who + ", which " + why + of, false, "", clientAddresses());
    }
    ClientAddresses.Port port = portOf(leader);
    String address = port == null ? "" : port.advertised().hostAndPort();
    String where = port == null ? "; the URL should list every replica" : " at " + address;
    return new NotLeaderReason(
        who + ", which follows " + leader + where + of, true, address, clientAddresses());
  }

  @Override
  public @Nullable Endpoint leadersPort() {
    String leader = leader();
    ClientAddresses.Port port = leader.equals(machine.name()) ? null : portOf(leader);
    return port == null ? null : port.inner();
  }

  @Override
  public List<NodeSnapshot.Replica> replicas() {
    MembershipAdmin known = admin();
    if (known != null) {
      return known.replicas();
    }
    Layout layout = machine.layout();
    ReplicaList listed =
        layout == null ? machine.self().replicaList() : layout.holdersOf(partition);
    return listed.names().stream().map(name -> describe(name, listed, layout != null)).toList();
  }

  private NodeSnapshot.Replica describe(String name, ReplicaList listed, boolean isPartitioned) {
    boolean isSelf = name.equals(machine.name());
    if (isPartitioned && !isSelf) {
      Role role = name.equals(leader()) ? Role.LEADER : Role.FOLLOWER;
      return new NodeSnapshot.Replica(name, listed.addressOf(name), role, false, 0, 0);
    }
    long silence = isSelf ? 0 : machine.dialer().silentMillis(name);
    return new NodeSnapshot.Replica(name, listed.addressOf(name), Role.JOINING, isSelf, 0, silence);
  }

  @Override
  public String ownName() {
    return machine.name();
  }

  @Override
  public long smallestHeap() {
    MembershipAdmin known = admin();
    return known == null ? machine.share().heap() : known.smallestHeap();
  }

  @Override
  public boolean hasEarlierRelease() {
    MembershipAdmin known = admin();
    return known != null && known.hasEarlierRelease();
  }

  @Override
  public boolean changeMembership(Request.ChangeMembership change) throws RefusedException {
    checkIsFirst();
    Layout layout = machine.layout();
    return layout == null
        ? Objects.requireNonNull(admin()).changeMembership(change)
        : clusterAdmin.changeMembership(layout, change);
  }

  @Override
  public boolean moveLead(String name) throws RefusedException {
    checkIsFirst();
    Layout layout = machine.layout();
    return layout == null
        ? Objects.requireNonNull(admin()).moveLead(name)
        : clusterAdmin.pinLead(layout, Partitions.FIRST, name);
  }

  @Override
  public Reply arrange(Request.Arranging request) throws RefusedException {
    if (request instanceof Request.GetMachines) {
      return machines();
    }
    checkIsFirst();
    if (request instanceof Request.AddPartitions add) {
      return new Reply.MembershipChange(clusterAdmin.addPartitions(add.total()));
    }
    Layout layout = machine.layout();
    if (layout == null) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "This group has one partition, of which every replica has a copy");
    } else if (request instanceof Request.SetCopies set) {
      return new Reply.MembershipChange(clusterAdmin.setCopies(layout, set.copies()));
    } else if (request instanceof Request.PinLead pin) {
      return new Reply.MembershipChange(clusterAdmin.pinLead(layout, pin.partition(), pin.name()));
    }
    return new Reply.MembershipChange(clusterAdmin.unpinLeads(layout));
  }

  private void checkIsFirst() throws RefusedException {
    if (partition != Partitions.FIRST) {
      throw new RefusedException(
          ErrorCode.ELSEWHERE, "Only the first partition changes the cluster");
    }
  }

  private Reply.Machines machines() {
    Layout layout = machine.layout();
    if (layout == null) {
      return new Reply.Machines(0, List.of());
    }
    List<Reply.Machines.Machine> all = new ArrayList<>();
    for (String name : layout.machines().names()) {
      all.add(
          new Reply.Machines.Machine(
              name,
              layout.machines().addressOf(name),
              layout.departing().contains(name),
              layout.keptBy(name),
              where(layout, each -> each.joining().equals(name)),
              where(layout, each -> each.leaving().equals(name)),
              where(layout, each -> each.pinned().equals(name))));
    }
    return new Reply.Machines(layout.copies(), all);
  }

  private static List<Integer> where(Layout layout, Predicate<Assignment> test) {
    return IntStream.range(0, layout.count())
        .filter(each -> test.test(layout.of(each)))
        .boxed()
        .toList();
  }
}
