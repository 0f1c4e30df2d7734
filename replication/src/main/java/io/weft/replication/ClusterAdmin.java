package io.weft.replication;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.wait.Deadline;
import io.weft.node.ProcessShare;
import io.weft.node.destination.RefusedException;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Assignment;
import io.weft.replication.layout.ClusterState;
import io.weft.replication.layout.Controller;
import io.weft.replication.layout.GroupState;
import io.weft.replication.layout.Layout;
import io.weft.replication.layout.LayoutPlanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Carries out an operator's changes to a cluster's layout, at the first partition's leader. Each
 * method starts or continues a change and tells whether it is complete, so it is called again until
 * it is. Any thread may call, and nothing blocks.
 */
final class ClusterAdmin {
  /** For so many election time-outs an obstacle may be only an election, or a late report. */
  private static final int PATIENCE = 12;

  /** This leaves the controller the time to have a partition founded on other machines. */
  private static final int FOUNDING_PATIENCE = 75;

  /** A command that has not asked again within this time has ended. */
  private static final long ASKED_AGAIN_MILLIS = 1000;

  private final MachineContext machine;
  private final LocalCopies copies;
  private final Coordinator coordinator;
  private final Map<String, Wish> wishes = new HashMap<>();
  private @Nullable Probe probe;
  private String obstacle = "";
  private Deadline obstacleLasts = Deadline.NEVER;
  private Deadline obstacleForgotten = Deadline.NEVER;

  private record Wish(Object value, Deadline forgotten) {}

  private record Probe(
      Request.ChangeMembership change, CompletableFuture<Optional<BootstrapStatus>> status) {}

  ClusterAdmin(MachineContext machine, LocalCopies copies, Coordinator coordinator) {
    this.machine = machine;
    this.copies = copies;
    this.coordinator = coordinator;
  }

  private static void require(boolean holds, String otherwise) throws RefusedException {
    if (!holds) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, otherwise);
    }
  }

  /** Returns false while an obstacle is new, and refuses once it has lasted. */
  private boolean waitOut(String reason) throws RefusedException {
    return waitOut(reason, PATIENCE);
  }

  private boolean waitOut(String reason, int timeOuts) throws RefusedException {
    if (!reason.equals(obstacle) || obstacleForgotten.hasPassed()) {
      obstacle = reason;
      obstacleLasts = Deadline.afterMillis(timeOuts * machine.electionMillis());
    }
    obstacleForgotten = Deadline.afterMillis(ASKED_AGAIN_MILLIS);
    require(!obstacleLasts.hasPassed(), reason);
    return false;
  }

  /** Refuses a change while its opposite is still being asked for, or each would undo the other. */
  private void claim(String subject, Object value) throws RefusedException {
    wishes.values().removeIf(each -> each.forgotten.hasPassed());
    Wish other = wishes.get(subject);
    require(
        other == null || other.value.equals(value),
        "Another command is changing " + subject + ". Wait for that, or interrupt it");
    wishes.put(subject, new Wish(value, Deadline.afterMillis(ASKED_AGAIN_MILLIS)));
  }

  /** Lets the next command through at once, if this one is over. */
  private boolean release(String subject, boolean isOver) {
    if (isOver) {
      wishes.remove(subject);
    }
    return isOver;
  }

  private boolean propose(Layout next) {
    coordinator.propose(next);
    return false;
  }

  /** Null until this machine is the controller, and has heard the others. */
  private @Nullable ClusterState state(Layout layout) {
    Controller controller = coordinator.controller();
    return controller == null || !controller.hasHeardAll(layout) ? null : controller.state(layout);
  }

  private static void checkHeap(int partitions, int wanted, int machines) throws RefusedException {
    try {
      ProcessShare.checkHeap(LayoutPlanner.copiesOnEach(partitions, wanted, machines));
    } catch (IOException e) {
      throw new RefusedException(
          ErrorCode.LIMIT, "A machine would hold too many copies. " + e.getMessage());
    }
  }

  private boolean isAtRest(Layout layout, ClusterState state) throws RefusedException {
    for (int partition = 0; partition < layout.count(); partition++) {
      if (!state.groups().containsKey(partition)) {
        return waitOut(
            "The change is recorded, but the partition %d has no leader. It goes on once that has one"
                .formatted(partition),
            layout.of(partition).isFounded() ? PATIENCE : FOUNDING_PATIENCE);
      }
    }
    return layout.partitions().stream().allMatch(each -> each.isFounded() && !each.isMoving())
        && LayoutPlanner.next(layout, state).isLike(layout);
  }

  synchronized boolean changeMembership(Layout layout, Request.ChangeMembership change)
      throws RefusedException {
    String subject = "the replica " + Printable.quote(change.name());
    claim(subject, change);
    ClusterState state = state(layout);
    try {
      return release(
          subject,
          state != null
              && (change.address().isEmpty()
                  ? remove(layout, state, change.name())
                  : add(layout, state, change)));
    } catch (RefusedException e) {
      release(subject, true);
      throw e;
    }
  }

  private boolean add(Layout layout, ClusterState state, Request.ChangeMembership change)
      throws RefusedException {
    String name = change.name();
    ReplicaList wanted;
    try {
      wanted = layout.machines().without(name).with(name, change.address());
    } catch (IllegalArgumentException e) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, "The replicas must be " + e.getMessage());
    }
    Set<String> departing = new HashSet<>(layout.departing());
    if (!layout.machines().contains(name)) {
      return answers(change, wanted, layout) && propose(layout.withMachines(wanted, departing));
    }
    require(
        wanted.equals(layout.machines()),
        "The replicas are %s. Remove %s first, or use a new name"
            .formatted(layout.machines(), name));
    if (departing.remove(name)) {
      return propose(layout.withMachines(wanted, departing));
    }
    require(
        !state.lost().contains(name),
        "The replica "
            + name
            + " is in the cluster, but does not answer. It gets its copies once it runs again");
    return state.up().contains(name) && isAtRest(layout, state);
  }

  /** Asks the new machine first, so that a mistyped address is never stored. */
  private boolean answers(Request.ChangeMembership change, ReplicaList wanted, Layout layout)
      throws RefusedException {
    Probe last = probe;
    if (last == null || !last.change.equals(change)) {
      probe =
          new Probe(
              change,
              CompletableFuture.supplyAsync(
                  () -> machine.ask(change.name(), wanted),
                  work -> Threads.daemon("weft-replica-probe", work).start()));
      return false;
    }
    if (!last.status.isDone()) {
      return false;
    }
    probe = null;
    require(
        last.status
            .join()
            .filter(
                each -> each.layout().isEmpty() && each.stage() != BootstrapStatus.Stage.BRINGING)
            .filter(each -> !each.hasGroup() || each.group() == layout.cluster())
            .isPresent(),
        "The replica %s does not answer at %s. Start it first, with an empty folder and a list that has it"
            .formatted(change.name(), change.address()));
    return true;
  }

  private boolean remove(Layout layout, ClusterState state, String name) throws RefusedException {
    if (!layout.machines().contains(name)) {
      return true;
    }
    List<String> others = layout.staying().stream().filter(each -> !each.equals(name)).toList();
    require(!others.isEmpty(), "The last replica cannot be removed");
    for (int partition : layout.keptBy(name)) {
      GroupState group = state.groups().get(partition);
      List<String> staying =
          layout.of(partition).holders().stream().filter(each -> !each.equals(name)).toList();
      if (group == null) {
        return waitOut(
            "The partition %d has no leader, so it cannot leave %s".formatted(partition, name));
      }
      boolean hasSpare =
          others.stream()
              .anyMatch(each -> state.up().contains(each) && !group.members().contains(each));
      if (!hasSpare
          && 2 * staying.stream().filter(state.up()::contains).count() <= staying.size()) {
        return waitOut(
            "Too few of the others are up for a majority of the partition %d. Remove those that are down first"
                .formatted(partition));
      }
    }
    Set<String> departing = new HashSet<>(layout.departing());
    if (departing.add(name)) {
      checkHeap(layout.count(), layout.copies(), others.size());
      return propose(layout.withMachines(layout.machines(), departing));
    }
    boolean isMoving = layout.partitions().stream().anyMatch(Assignment::isMoving);
    return !isMoving
        && !state.up().containsAll(others)
        && waitOut(
            "The replica %s is being removed, but no machine that is up can take its copies. The removal goes on once those that are down are started, or removed too"
                .formatted(name));
  }

  /** Raises the number of partitions, of a group that has one too. */
  synchronized boolean addPartitions(int count) throws RefusedException {
    Layout layout = machine.layout();
    int present = layout == null ? 1 : layout.count();
    try {
      machine.settings().with(NodeSettings.PARTITIONS, Integer.toString(count));
    } catch (IllegalArgumentException e) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, Printable.reason(e));
    }
    require(count >= present, "There are " + present + " partitions, and their number never falls");
    if (layout == null) {
      return count == 1 || divide(count);
    }
    ClusterState state = state(layout);
    if (state == null || count == present) {
      return state != null && isAtRest(layout, state);
    }
    checkHeap(count, layout.copies(), layout.staying().size());
    List<String> leaders = state.groups().values().stream().map(GroupState::leader).toList();
    return propose(LayoutPlanner.grow(layout, count, leaders));
  }

  private boolean divide(int count) throws RefusedException {
    GroupMember first = copies.first();
    Optional<ReplicaList> members = Objects.requireNonNull(first.admin()).divisible();
    if (members.isEmpty()) {
      return waitOut(
          "A group gets more partitions once every replica is up and runs a release that has them, and none is being added or removed");
    }
    int wanted = Math.toIntExact(machine.settings().get(ReplicaSettings.COPIES));
    checkHeap(count, wanted, members.get().size());
    return propose(
        LayoutPlanner.divide(first.group(), members.get(), machine.name(), count, wanted));
  }

  synchronized boolean setCopies(Layout layout, int wanted) throws RefusedException {
    try {
      machine.settings().with(ReplicaSettings.COPIES, Integer.toString(wanted));
    } catch (IllegalArgumentException e) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, Printable.reason(e));
    }
    checkHeap(layout.count(), wanted, layout.staying().size());
    claim("the copies", wanted);
    if (wanted != layout.copies()) {
      return propose(layout.withCopies(wanted));
    }
    ClusterState state = state(layout);
    return release("the copies", state != null && isAtRest(layout, state));
  }

  /** Has a machine lead a partition, now and whenever it can. */
  synchronized boolean pinLead(Layout layout, int partition, String name) throws RefusedException {
    require(
        partition >= 0 && partition < layout.count(),
        "There is no partition %d; the last is %d".formatted(partition, layout.count() - 1));
    Assignment assigned = layout.of(partition);
    require(
        assigned.holders().contains(name),
        "There is no replica %s among %s, which hold the partition %d"
            .formatted(Printable.quote(name), layout.holdersOf(partition), partition));
    Controller controller = coordinator.controller();
    GroupState group = controller == null ? null : controller.state(layout).groups().get(partition);
    if (controller == null || group == null || !assigned.isFounded()) {
      return waitOut("The partition " + partition + " has no leader");
    }
    if (!group.ready().contains(name)) {
      return waitOut(
          "The replica " + name + " is silent, full or still catching up, so it cannot lead");
    }
    String subject = "the lead of the partition " + partition;
    claim(subject, name);
    if (!assigned.pinned().equals(name)) {
      List<Assignment> partitions = new ArrayList<>(layout.partitions());
      partitions.set(partition, assigned.pinnedTo(name));
      return propose(layout.withPartitions(partitions));
    }
    controller.handOver(group, name);
    return release(subject, group.leader().equals(name));
  }

  /** Lets the controller choose every leader again. */
  synchronized boolean unpinLeads(Layout layout) {
    Layout next =
        layout.withPartitions(layout.partitions().stream().map(each -> each.pinnedTo("")).toList());
    return next.isLike(layout) || propose(next);
  }
}
