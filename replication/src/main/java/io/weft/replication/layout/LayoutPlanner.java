package io.weft.replication.layout;

import io.weft.core.settings.ReplicaList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the machines of each partition. Its static methods are pure functions.
 *
 * <p>A partition moves one copy at a time, and a machine sends one and receives one at a time.
 */
public final class LayoutPlanner {
  private final Layout layout;
  private final ClusterState state;
  private final long version;
  private final List<Assignment> partitions;
  private final MachineLoads loads;
  private final List<String> available;
  private final Set<String> sending = new HashSet<>();
  private final Set<String> receiving = new HashSet<>();

  private LayoutPlanner(Layout layout, ClusterState state) {
    this.layout = layout;
    this.state = state;
    version = layout.version() + 1;
    partitions = new ArrayList<>(layout.partitions());
    loads = new MachineLoads(partitions);
    available = layout.staying().stream().filter(state.up()::contains).toList();
    state.groups().values().forEach(group -> loads.addLead(group.leader()));
  }

  /**
   * A new cluster's first layout.
   *
   * @param journals the identities of the founder's journals, from the first partition's on
   */
  public static Layout found(
      ReplicaList machines, String founder, List<Long> journals, int count, int copies) {
    MachineLoads loads = new MachineLoads(List.of());
    List<String> names = List.copyOf(machines.names());
    List<Assignment> partitions = new ArrayList<>();
    for (int each = 0; each < count; each++) {
      partitions.add(
          each < journals.size()
              ? loads.place(each, journals.get(each), founder, names, copies, 1)
              : loads.place(each, 0, "", names, copies, 1));
    }
    return new Layout(journals.get(0), 1, copies, count, machines, Set.of(), partitions);
  }

  /** The most copies that a machine holds once they are spread evenly. */
  public static int copiesOnEach(int partitions, int copies, int machines) {
    return (partitions * Math.min(copies, machines) + machines - 1) / machines;
  }

  /** The first layout of a group that has had one partition so far. */
  public static Layout divide(
      long cluster, ReplicaList machines, String leader, int count, int copies) {
    Assignment first = new Assignment(cluster, 0, List.copyOf(machines.names()), "", "", "", "");
    Layout whole = new Layout(cluster, 0, copies, 1, machines, Set.of(), List.of(first));
    return grow(whole, count, List.of(leader));
  }

  /**
   * The next version, which has so many partitions.
   *
   * @param leaders the leader of each partition that has one
   */
  public static Layout grow(Layout layout, int count, List<String> leaders) {
    List<Assignment> partitions = new ArrayList<>(layout.partitions());
    MachineLoads loads = new MachineLoads(partitions);
    leaders.forEach(loads::addLead);
    for (int each = partitions.size(); each < count; each++) {
      partitions.add(
          loads.place(each, 0, "", layout.staying(), layout.copies(), layout.version() + 1));
    }
    return layout.withPartitions(partitions);
  }

  /** The next version. It {@linkplain Layout#isLike is like} this one if there is nothing to do. */
  public static Layout next(Layout layout, ClusterState state) {
    return new LayoutPlanner(layout, state).plan();
  }

  private Layout plan() {
    for (int each = 0; each < partitions.size(); each++) {
      follow(each);
    }
    List<Integer> resting =
        IntStream.range(0, partitions.size()).filter(this::isResting).boxed().toList();
    resting.forEach(this::keepCopies);
    available.stream().sorted(loads.emptiestFor(0)).toList().forEach(each -> fill(each, resting));

    int announced = layout.announced();
    while (announced < partitions.size() && partitions.get(announced).isFounded()) {
      announced++;
    }
    ReplicaList machines = layout.machines();
    Set<String> departing = new HashSet<>(layout.departing());
    for (String each : layout.departing()) {
      if (partitions.stream().noneMatch(partition -> partition.isKeptBy(each))) {
        machines = machines.without(each);
        departing.remove(each);
      }
    }
    return new Layout(
        layout.cluster(), version, layout.copies(), announced, machines, departing, partitions);
  }

  /** The group's state, if its leader acts by the partition's present line of the layout. */
  private @Nullable GroupState groupOf(int partition) {
    GroupState group = state.groups().get(partition);
    Assignment now = partitions.get(partition);
    boolean isCurrent =
        group != null
            && group.since() == now.since()
            && (now.group() == 0 || now.group() == group.group());
    return isCurrent ? group : null;
  }

  private void set(int partition, Assignment changed) {
    loads.remove(partitions.set(partition, changed));
    loads.add(changed);
  }

  /** Records how far a founding or a move has come. */
  private void follow(int partition) {
    Assignment now = partitions.get(partition);
    GroupState group = groupOf(partition);
    if (group != null && !now.isFounded()) {
      set(partition, now.foundedAs(group.group()));
    } else if (now.group() == 0 && state.overdue().contains(partition) && !available.isEmpty()) {
      foundElsewhere(partition);
    } else if (group != null && now.isMoving() && !group.members().isEmpty()) {
      boolean isGivenUp =
          state.lost().contains(now.joining()) || layout.departing().contains(now.joining());
      boolean hasLeft = !group.members().contains(now.leaving());
      if (isGivenUp && (now.leaving().isEmpty() || !hasLeft)) {
        set(partition, now.turnedBack(version));
      } else if (hasLeft && (!now.leaving().isEmpty() || group.ready().contains(now.joining()))) {
        set(partition, now.arrived());
      }
    }
    String joining = partitions.get(partition).joining();
    if (!joining.isEmpty() && group != null) {
      receiving.add(joining);
      sending.add(group.leader());
    }
  }

  /** Starts again on the machines that are up, unless too few of them are. */
  private void foundElsewhere(int partition) {
    if (2 * available.size() > layout.wantedCopies()) {
      loads.remove(partitions.get(partition));
      partitions.set(partition, loads.place(partition, 0, "", available, layout.copies(), version));
    }
  }

  private boolean isResting(int partition) {
    Assignment now = partitions.get(partition);
    GroupState group = groupOf(partition);
    return now.isFounded() && !now.isMoving() && group != null && !group.members().isEmpty();
  }

  /**
   * Takes a partition off a departing machine, or gives it the number of copies that is wanted. A
   * copy is never dropped for want of a machine that is up: it waits for one.
   */
  private void keepCopies(int partition) {
    List<String> holders = partitions.get(partition).holders();
    String from = holders.stream().filter(layout.departing()::contains).findFirst().orElse("");
    long kept = holders.stream().filter(each -> !layout.departing().contains(each)).count();
    if (kept < layout.wantedCopies()) {
      available.stream()
          .filter(each -> !holders.contains(each) && !receiving.contains(each))
          .min(loads.emptiestFor(partition))
          .filter(to -> !sending.contains(leaderOf(partition)))
          .ifPresent(to -> move(partition, from, to));
    } else if (!from.isEmpty()) {
      move(partition, from, "");
    } else if (kept > layout.copies()) {
      move(partition, leastNeeded(partition), "");
    }
  }

  private String leastNeeded(int partition) {
    Assignment now = partitions.get(partition);
    List<String> ready = Objects.requireNonNull(groupOf(partition)).ready();
    return Collections.max(
        now.holders(),
        Comparator.<String, Boolean>comparing(each -> !ready.contains(each))
            .thenComparing(each -> !each.equals(now.pinned()))
            .thenComparing(each -> !each.equals(leaderOf(partition)))
            .thenComparing(loads.emptiestFor(partition)));
  }

  /**
   * Moves a copy to a machine from one that has at least two more. It is a follower's if possible,
   * since to move a leader's makes the clients reconnect. The first partition stays where it is.
   */
  private void fill(String to, List<Integer> resting) {
    int total = partitions.stream().mapToInt(each -> each.holders().size()).sum();
    double mean = (double) total / layout.staying().size();
    if (receiving.contains(to) || loads.copiesOn(to) >= mean || !layout.departing().isEmpty()) {
      return;
    }
    resting.stream()
        .filter(partition -> partition != 0 && canMoveTo(partition, to))
        .flatMap(
            partition ->
                partitions.get(partition).holders().stream()
                    .filter(from -> !from.equals(partitions.get(partition).pinned()))
                    .map(from -> new Copy(partition, from)))
        .filter(copy -> loads.copiesOn(copy.machine) > Math.max(mean, loads.copiesOn(to) + 1))
        .max(
            Comparator.<Copy>comparingInt(copy -> loads.copiesOn(copy.machine))
                .thenComparing(copy -> !copy.machine.equals(leaderOf(copy.partition))))
        .ifPresent(copy -> move(copy.partition, copy.machine, to));
  }

  private record Copy(int partition, String machine) {}

  private boolean canMoveTo(int partition, String to) {
    Assignment now = partitions.get(partition);
    GroupState group = groupOf(partition);
    return group != null
        && !now.isMoving()
        && !now.holders().contains(to)
        && !sending.contains(group.leader())
        && group.ready().containsAll(now.holders());
  }

  private String leaderOf(int partition) {
    return Objects.requireNonNull(state.groups().get(partition)).leader();
  }

  private void move(int partition, String from, String to) {
    if (!to.isEmpty()) {
      receiving.add(to);
      sending.add(leaderOf(partition));
    }
    set(partition, partitions.get(partition).moving(from, to, version));
  }
}
