package io.weft.replication.layout;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Spreads the leads evenly over the machines. {@link #moves} is a pure function.
 *
 * <p>A lead can move only among its partition's holders, so the planner looks for a chain of
 * hand-overs that leads from a busy machine to one with at least two leads fewer.
 */
public final class LeaderPlanner {
  /** Where each partition that may move could be led. */
  private final Map<Integer, List<String>> candidates = new HashMap<>();

  private final SortedMap<Integer, String> leaders = new TreeMap<>();
  private final SortedMap<String, List<Integer>> led = new TreeMap<>();

  private LeaderPlanner(Layout layout, ClusterState state) {
    layout.machines().names().forEach(name -> led.put(name, new ArrayList<>()));
    for (GroupState group : new TreeMap<>(state.groups()).values()) {
      int partition = group.partition();
      Assignment assigned = layout.of(partition);
      List<String> able =
          group.ready().stream()
              .filter(each -> assigned.holders().contains(each) && state.steady().contains(each))
              .filter(each -> !layout.departing().contains(each))
              .toList();
      boolean isPinned =
          able.contains(assigned.pinned()) || group.leader().equals(assigned.pinned());
      lead(partition, isPinned ? assigned.pinned() : group.leader());
      // Every client has a link to the first partition, so the others make way for it.
      if (!isPinned && partition != 0 && assigned.isFounded() && !assigned.isMoving()) {
        candidates.put(partition, able);
      }
    }
  }

  /** The partitions whose leads are to move, each with its next leader. */
  public static Map<Integer, String> moves(Layout layout, ClusterState state) {
    LeaderPlanner planner = new LeaderPlanner(layout, state);
    boolean hasMoved = true;
    while (hasMoved) {
      hasMoved = planner.relieveAny();
    }
    state.groups().forEach((partition, group) -> planner.leaders.remove(partition, group.leader()));
    return planner.leaders;
  }

  private List<Integer> ledBy(String machine) {
    return led.computeIfAbsent(machine, unused -> new ArrayList<>());
  }

  private void lead(Integer partition, String machine) {
    String before = leaders.put(partition, machine);
    if (before != null) {
      ledBy(before).remove(partition);
    }
    ledBy(machine).add(partition);
  }

  private boolean relieveAny() {
    List<String> busiestFirst = new ArrayList<>(led.keySet());
    busiestFirst.sort(Comparator.comparingInt(name -> -ledBy(name).size()));
    for (String each : busiestFirst) {
      if (relieve(each)) {
        return true;
      }
    }
    return false;
  }

  /** Searches breadth first, so that the chain, and with it the clients' pause, is the shortest. */
  private boolean relieve(String busy) {
    Map<String, Integer> reachedBy = new HashMap<>();
    List<String> reached = new ArrayList<>(List.of(busy));
    for (int searched = 0; searched < reached.size(); ) {
      int level = reached.size();
      for (; searched < level; searched++) {
        for (int partition : ledBy(reached.get(searched))) {
          for (String next : candidates.getOrDefault(partition, List.of())) {
            if (!next.equals(busy) && reachedBy.putIfAbsent(next, partition) == null) {
              reached.add(next);
            }
          }
        }
      }
      String idlest = Collections.min(reached, Comparator.comparingInt(each -> ledBy(each).size()));
      if (ledBy(idlest).size() + 2 <= ledBy(busy).size()) {
        shift(idlest, reachedBy);
        return true;
      }
    }
    return false;
  }

  private void shift(String end, Map<String, Integer> reachedBy) {
    String to = end;
    for (Integer partition = reachedBy.get(to); partition != null; partition = reachedBy.get(to)) {
      String from = Objects.requireNonNull(leaders.get(partition));
      lead(partition, to);
      to = from;
    }
  }
}
