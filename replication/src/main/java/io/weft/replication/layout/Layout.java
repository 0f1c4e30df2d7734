package io.weft.replication.layout;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The machines of a cluster with several partitions, and which of them hold each partition.
 * Immutable. The first partition's log orders its versions. Only a committed version is ever stored
 * or passed on, so a machine may take a later one from anybody.
 *
 * @param cluster the identity of the first partition's journal
 * @param copies on how many machines a partition is to live, if there are that many
 * @param announced how many partitions the clients know of; the others are still being founded
 * @param departing the machines that are being removed, and so are giving up their copies
 */
public record Layout(
    long cluster,
    long version,
    int copies,
    int announced,
    ReplicaList machines,
    Set<String> departing,
    List<Assignment> partitions) {
  public Layout {
    departing = Collections.unmodifiableSortedSet(new TreeSet<>(departing));
    partitions = List.copyOf(partitions);
  }

  public int count() {
    return partitions.size();
  }

  public Assignment of(int partition) {
    return partitions.get(partition);
  }

  /** The machines that may be given copies. */
  public List<String> staying() {
    return machines.names().stream().filter(name -> !departing.contains(name)).toList();
  }

  /** How many copies a partition is to have with today's machines. */
  int wantedCopies() {
    return Math.min(copies, staying().size());
  }

  /** The partitions of which a machine keeps a copy, in rising order. */
  public List<Integer> keptBy(String machine) {
    return IntStream.range(0, count()).filter(each -> of(each).isKeptBy(machine)).boxed().toList();
  }

  /** The machines that are to hold a partition, with their addresses. */
  public ReplicaList holdersOf(int partition) {
    SortedMap<String, Endpoint> addresses = new TreeMap<>();
    of(partition).holders().forEach(name -> addresses.put(name, machines.endpointOf(name)));
    return new ReplicaList(addresses);
  }

  /** The next version, with these machines. */
  public Layout withMachines(ReplicaList all, Set<String> leaving) {
    return new Layout(cluster, version + 1, copies, announced, all, leaving, partitions);
  }

  /** The next version, with so many copies of each partition. */
  public Layout withCopies(int wanted) {
    return new Layout(cluster, version + 1, wanted, announced, machines, departing, partitions);
  }

  /** The next version, with these partitions. */
  public Layout withPartitions(List<Assignment> all) {
    return new Layout(cluster, version + 1, copies, announced, machines, departing, all);
  }

  /** Whether two layouts differ in nothing but their versions. */
  public boolean isLike(Layout other) {
    return equals(
        new Layout(
            other.cluster,
            version,
            other.copies,
            other.announced,
            other.machines,
            other.departing,
            other.partitions));
  }
}
