package io.weft.replication.layout;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** How many copies each machine holds and founds, while a planner chooses. Not thread-safe. */
final class MachineLoads {
  private final Map<String, Integer> copies = new HashMap<>();
  private final Map<String, Integer> leads = new HashMap<>();

  MachineLoads(List<Assignment> partitions) {
    partitions.forEach(this::add);
  }

  void add(Assignment partition) {
    partition.holders().forEach(name -> copies.merge(name, 1, Integer::sum));
    addLead(partition.founder());
  }

  void remove(Assignment partition) {
    partition.holders().forEach(name -> copies.merge(name, -1, Integer::sum));
    leads.merge(partition.founder(), -1, Integer::sum);
  }

  void addLead(String machine) {
    leads.merge(machine, 1, Integer::sum);
  }

  int copiesOn(String machine) {
    return copies.getOrDefault(machine, 0);
  }

  /**
   * The emptiest machine first. Ties fall differently for each partition, so that a machine shares
   * its partitions with many others, over which its leads spread when it fails.
   */
  Comparator<String> emptiestFor(int partition) {
    return Comparator.comparingInt(this::copiesOn)
        .thenComparingLong(
            name ->
                new SplittableRandom(31L * name.hashCode() + ((long) partition << 40)).nextLong());
  }

  /**
   * Chooses a new partition's holders, and counts them.
   *
   * @param founder empty to choose the machine that leads least, since a founder is the first
   *     leader
   */
  Assignment place(
      int partition, long group, String founder, List<String> machines, int wanted, long version) {
    String first =
        founder.isEmpty()
            ? Collections.min(
                machines,
                Comparator.<String>comparingInt(name -> leads.getOrDefault(name, 0))
                    .thenComparing(emptiestFor(partition)))
            : founder;
    List<String> holders =
        Stream.concat(Stream.of(first), machines.stream().sorted(emptiestFor(partition)))
            .distinct()
            .limit(wanted)
            .toList();
    Assignment placed = new Assignment(group, version, holders, first, "", "", "");
    add(placed);
    return placed;
  }
}
