package io.weft.it.faults;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What is put through the faults. Each partition has three copies. */
enum Shape {
  GROUP(List.of("a", "b", "c"), 1),
  CLUSTER(List.of("a", "b", "c", "d", "e"), 8);

  static final int COPIES = 3;

  /** Each forward and each transit of the {@link Workload} leads to another partition. */
  private static final Map<String, Integer> PLACEMENTS =
      Map.ofEntries(
          entry(Workload.KEPT, 0),
          entry("in", 1),
          entry("middle", 2),
          entry("out", 3),
          entry(Workload.ACKNOWLEDGED, 4),
          entry(Workload.TOPIC, 5),
          entry("later", 6),
          entry(Workload.MIXED, 7),
          entry(Workload.BRIEF, 4),
          entry(Workload.EXPIRED, 6),
          entry(Workload.RELAY, 5),
          entry(Workload.RELAYED, 0),
          entry(Workload.ALSO_KEPT, 7),
          entry("ExpiryQueue", 3),
          entry("DLQ", 0));

  final List<String> machines;
  final int partitions;

  Shape(List<String> machines, int partitions) {
    this.machines = machines;
    this.partitions = partitions;
  }

  List<String> besides(String name) {
    return machines.stream().filter(other -> !other.equals(name)).toList();
  }

  /** Lists every machine. */
  String url(String scheme) {
    return machines.stream()
        .map(name -> scheme + "://" + Replicas.endpoint(name))
        .collect(Collectors.joining(",", "(", ")"));
  }

  /** The partition that confirms a send of this letter. */
  int partitionOf(Letter letter) {
    return this == GROUP ? 0 : PLACEMENTS.get(Workload.entranceOf(letter));
  }

  /** The partition that the policies give a cluster's destination. */
  static int placementOf(String destination) {
    return PLACEMENTS.get(destination);
  }

  /** The text of a cluster's file of policies. */
  static String policies() {
    String placements =
        PLACEMENTS.entrySet().stream()
            .map(each -> "[" + each.getKey() + "]\npartition = " + each.getValue() + "\n")
            .sorted()
            .collect(Collectors.joining());
    return placements
        + """
        [queue:%s]
        expiryQueue = %s
        [queue:%s]
        forward = queue://%s
        forwardOnly = true
        """
            .formatted(Workload.BRIEF, Workload.EXPIRED, Workload.RELAY, Workload.RELAYED);
  }
}
