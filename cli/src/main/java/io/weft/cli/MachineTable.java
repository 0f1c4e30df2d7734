package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Reply.Machines.Machine;
import io.weft.core.settings.Printable;
import io.weft.node.metric.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What {@code weft replica} lists: a cluster's machines, and what each holds and leads. */
final class MachineTable {
  private static final String ROW = "%6s %6s  %s";

  private MachineTable() {}

  /** The replicas of a group with one partition, as machines. */
  static Reply.Machines ofGroup(NodeSnapshot snapshot) {
    List<Integer> none = List.of();
    return new Reply.Machines(
        snapshot.replicas().size(),
        snapshot.replicas().stream()
            .map(row -> new Machine(row.name(), row.address(), false, List.of(0), none, none, none))
            .toList());
  }

  /** Returns the lines of the machines' table, and then those of the partitions'. */
  static List<String> of(Reply.Machines cluster, NodeSnapshot snapshot) {
    List<String> lines = new ArrayList<>();
    lines.add(SnapshotQuery.format(ROW, "copies", "leads", "replica"));
    for (Machine row : cluster.machines()) {
      String notes =
          (row.isBeingRemoved() ? "; being removed" : "")
              + note("receiving", row.arriving())
              + note("giving up", row.leaving())
              + note("pinned to lead", row.pinned());
      lines.add(
          SnapshotQuery.format(
              ROW,
              row.partitions().size(),
              ledBy(row, snapshot).size(),
              Printable.quote(row.name()) + " at " + row.address() + notes));
    }
    PartitionTable.addTo(lines, snapshot);
    return lines;
  }

  private static String note(String words, List<Integer> partitions) {
    return partitions.isEmpty()
        ? ""
        : partitions.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(",", "; " + words + " ", ""));
  }

  private static List<Integer> ledBy(Machine machine, NodeSnapshot snapshot) {
    if (snapshot.partitions().isEmpty()) {
      return leads(machine, snapshot.replicas()) ? List.of(0) : List.of();
    }
    return snapshot.partitions().stream()
        .filter(row -> row.up() && leads(machine, row.copies()))
        .map(NodeSnapshot.Partition::number)
        .toList();
  }

  private static boolean leads(Machine machine, List<Replica> copies) {
    return copies.stream()
        .anyMatch(copy -> copy.role() == Replica.Role.LEADER && copy.name().equals(machine.name()));
  }

  /** The same for {@link Json}. */
  static Map<String, Object> tree(Reply.Machines cluster, NodeSnapshot snapshot) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Machine machine : cluster.machines()) {
      Map<String, Object> row = new LinkedHashMap<>();
      row.put("name", machine.name());
      row.put("address", machine.address());
      row.put("beingRemoved", machine.isBeingRemoved());
      row.put("partitions", machine.partitions());
      row.put("leads", ledBy(machine, snapshot));
      row.put("arriving", machine.arriving());
      row.put("leaving", machine.leaving());
      row.put("pinned", machine.pinned());
      rows.add(row);
    }
    return new TreeMap<>(Map.of("copies", cluster.copies(), "machines", rows));
  }
}
