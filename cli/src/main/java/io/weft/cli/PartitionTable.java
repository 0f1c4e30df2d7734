package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.settings.Printable;
import io.weft.node.metric.NodeMetric;
import io.weft.node.metric.ReplicaStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code stat} and {@code top} show of partitions, which is nothing if there is only one. */
final class PartitionTable {
  private static final String ROW = "%-6s %9s %12s %10s %10s  %s";
  private static final String PLACED = "%9s  %s";

  /** A longer list of a destination's partitions is shown as their count. */
  private static final int WIDEST_LIST = 9;

  private PartitionTable() {}

  /** Returns the heading, and a line for each partition. */
  static List<String> of(NodeSnapshot snapshot) {
    String replicas = snapshot.replicas().isEmpty() ? "" : "replicas";
    List<String> lines = new ArrayList<>();
    lines.add(
        SnapshotQuery.format(ROW, "", "partition", "destinations", "memory", "disk", replicas));
    for (Partition row : snapshot.partitions()) {
      lines.add(
          SnapshotQuery.format(
              ROW,
              markOf(row),
              row.number(),
              figure(row, NodeMetric.DESTINATIONS, Long::toString),
              figure(row, NodeMetric.MEMORY_BYTES, Units::size),
              figure(row, NodeMetric.DISK_BYTES, Units::size),
              row.up()
                  ? row.copies().stream()
                      .map(PartitionTable::copy)
                      .collect(Collectors.joining(", "))
                  : "no answer, so its destinations are not shown"));
    }
    lines.replaceAll(String::stripTrailing);
    return lines;
  }

  /** Adds a blank line and the table. */
  static void addTo(List<String> lines, NodeSnapshot snapshot) {
    if (!snapshot.partitions().isEmpty()) {
      lines.add("");
      lines.addAll(of(snapshot));
    }
  }

  /** Adds a blank line and one that names the partitions in trouble, however many there are. */
  static void addSummaryTo(List<String> lines, NodeSnapshot snapshot) {
    if (!snapshot.partitions().isEmpty()) {
      lines.add("");
      lines.add(
          "partitions "
              + snapshot.partitions().size()
              + those("NO ANSWER from", snapshot, row -> !row.up())
              + those("FULL", snapshot, PartitionTable::isFull));
    }
  }

  private static String those(String words, NodeSnapshot snapshot, Predicate<Partition> chosen) {
    String numbers = listOf(snapshot.partitions().stream().filter(chosen).map(Partition::number));
    return numbers.isEmpty() ? "" : "  " + words + " " + numbers;
  }

  /** The last heading of a table of destinations, to match {@link #placed}. */
  static String destinationHeading(NodeSnapshot snapshot) {
    return snapshot.partitions().isEmpty()
        ? "destination"
        : SnapshotQuery.format(PLACED, "partition", "destination");
  }

  /** A destination's name, between its partitions and how many of its messages are in transit. */
  static String placed(String name, Backlog row, NodeSnapshot snapshot) {
    if (snapshot.partitions().isEmpty()) {
      return name;
    }
    NodeSnapshot.Location location = row.location();
    String partitions = location.isInTransit() ? "-" : listOf(location.partitions().stream());
    return SnapshotQuery.format(
        PLACED,
        partitions.length() > WIDEST_LIST ? "(" + location.partitions().size() + ")" : partitions,
        location.inTransit() == 0 ? name : name + " (" + location.inTransit() + " in transit)");
  }

  private static String listOf(Stream<Integer> numbers) {
    return numbers.map(String::valueOf).collect(Collectors.joining(","));
  }

  private static String markOf(Partition row) {
    if (!row.up()) {
      return "DOWN";
    }
    return isFull(row) ? "FULL" : "";
  }

  private static boolean isFull(Partition row) {
    return !row.metrics().isEmpty() && row.metric(NodeMetric.ACCEPTING) == 0;
  }

  private static String figure(Partition row, NodeMetric metric, LongFunction<String> text) {
    return row.metrics().isEmpty() ? "-" : text.apply(row.metric(metric));
  }

  private static String copy(Replica row) {
    String name = Printable.quote(row.name());
    if (row.role() == Replica.Role.LEADER) {
      return name + " (leader)";
    } else if (ReplicaStatus.isSilent(row)) {
      return name + " (silent)";
    } else if (row.role() == Replica.Role.JOINING) {
      return name + " (joining)";
    }
    return ReplicaStatus.isBehind(row) ? name + " (behind)" : name;
  }
}
