package io.weft.replication.layout;

import io.weft.replication.layout.Gossip.Leader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Gathers the machines' reports at the first partition's leader, for one of its terms, and decides
 * when the planners run. Its times are multiples of the election time-out. Any thread may call.
 */
public final class Controller {
  /** A machine is up for this long after a report. Leads move only after as long without change. */
  private static final int SHORT = 5;

  /** After this long a machine is steady or lost, and a founding is overdue. */
  private static final int LONG = 25;

  private record Heard(long first, long last, List<GroupState> groups) {}

  private record Founding(long since, long began) {}

  private final LongSupplier millis;
  private final long shortMillis;
  private final long longMillis;
  private final long began;
  private final Map<String, Heard> heard = new HashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private final Map<Integer, Founding> foundings = new HashMap<>();
  private final Map<String, List<Leader>> handOvers = new HashMap<>();
  private long nextSpread;

  public Controller(LongSupplier millis, long electionMillis) {
    this.millis = millis;
    shortMillis = SHORT * electionMillis;
    longMillis = LONG * electionMillis;
    began = millis.getAsLong();
    nextSpread = began + shortMillis;
  }

  /** Returns the leads that the machine is to hand over. */
  synchronized List<Leader> onReport(String machine, List<GroupState> groups) {
    long now = millis.getAsLong();
    Heard before = heard.get(machine);
    boolean isUnbroken = before != null && now - before.last < shortMillis;
    heard.put(machine, new Heard(before != null && isUnbroken ? before.first : now, now, groups));
    if (before == null || !leadsOf(before.groups).equals(leadsOf(groups))) {
      nextSpread = now + shortMillis;
    }
    return handOvers.getOrDefault(machine, List.of());
  }

  private static List<Leader> leadsOf(List<GroupState> groups) {
    return groups.stream().map(each -> new Leader(each.partition(), each.term(), "")).toList();
  }

  /** Whether every machine has had the time to report. A plan made sooner would be lopsided. */
  public synchronized boolean hasHeardAll(Layout layout) {
    return heard.keySet().containsAll(layout.machines().names())
        || millis.getAsLong() - began >= shortMillis;
  }

  public synchronized ClusterState state(Layout layout) {
    long now = millis.getAsLong();
    Set<String> up = new HashSet<>();
    Set<String> steady = new HashSet<>();
    Set<String> lost = new HashSet<>();
    Map<Integer, GroupState> groups = new HashMap<>();
    for (String name : layout.machines().names()) {
      Heard known = heard.get(name);
      if (known != null && now - known.last < shortMillis) {
        up.add(name);
        if (now - known.first >= longMillis) {
          steady.add(name);
        }
        known.groups.stream()
            .filter(each -> isCurrent(each, layout))
            .forEach(
                each ->
                    groups.merge(each.partition(), each, (a, b) -> a.term() > b.term() ? a : b));
      } else if (now - (known == null ? expectedSince(name, now) : known.last) >= longMillis) {
        lost.add(name);
      }
    }
    return new ClusterState(up, steady, lost, groups, overdue(layout, now));
  }

  private long expectedSince(String machine, long now) {
    return expected.computeIfAbsent(machine, unused -> now);
  }

  /** Leaves out a group that was founded in vain. */
  private static boolean isCurrent(GroupState group, Layout layout) {
    if (group.partition() >= layout.count()) {
      return false;
    }
    Assignment assigned = layout.of(group.partition());
    return assigned.group() == 0
        ? assigned.since() == group.since()
        : assigned.group() == group.group();
  }

  private Set<Integer> overdue(Layout layout, long now) {
    Set<Integer> overdue = new HashSet<>();
    for (int partition = 0; partition < layout.count(); partition++) {
      Assignment assigned = layout.of(partition);
      Founding founding = foundings.get(partition);
      if (assigned.group() != 0) {
        foundings.remove(partition);
      } else if (founding == null || founding.since != assigned.since()) {
        foundings.put(partition, new Founding(assigned.since(), now));
      } else if (now - founding.began >= longMillis) {
        overdue.add(partition);
      }
    }
    return overdue;
  }

  /** Plans the hand-overs that are due, and returns the next layout if it is to change. */
  public synchronized Optional<Layout> plan(Layout layout) {
    heard.keySet().retainAll(layout.machines().names());
    expected.keySet().retainAll(layout.machines().names());
    if (!hasHeardAll(layout)) {
      return Optional.empty();
    }
    ClusterState state = state(layout);
    long now = millis.getAsLong();
    if (now - nextSpread >= 0) {
      nextSpread = now + shortMillis;
      handOvers.clear();
      LeaderPlanner.moves(layout, state)
          .forEach(
              (partition, to) ->
                  handOver(Objects.requireNonNull(state.groups().get(partition)), to));
    }
    return Optional.of(LayoutPlanner.next(layout, state)).filter(next -> !next.isLike(layout));
  }

  /** Has a partition's leader hand over to a machine, until the next round of hand-overs. */
  public synchronized void handOver(GroupState group, String to) {
    Stream<Leader> others =
        handOvers.getOrDefault(group.leader(), List.of()).stream()
            .filter(each -> each.partition() != group.partition());
    Leader next = new Leader(group.partition(), group.term(), to);
    handOvers.put(group.leader(), Stream.concat(others, Stream.of(next)).toList());
  }

  /** How many machines, groups, foundings and hand-overs it holds. */
  synchronized int size() {
    return heard.values().stream().mapToInt(each -> 1 + each.groups.size()).sum()
        + foundings.size()
        + handOvers.values().stream().mapToInt(List::size).sum();
  }
}
