package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.settings.Printable;
import io.weft.node.metric.ReplicaStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The table of replicas in {@code stat} and {@code top}. */
final class ReplicaTable {
  private static final String ROW = "%-6s %-8s %9s %10s  %s";

  private ReplicaTable() {}

  /**
   * Returns the table's lines. If this replica does not serve clients, the last line says where the
   * destinations are.
   */
  static List<String> of(NodeSnapshot snapshot) {
    ReplicaStatus status = ReplicaStatus.of(snapshot);
    List<String> lines = new ArrayList<>();
    lines.add(SnapshotQuery.format(ROW, "", "role", "lag", "silent", "replica"));
    for (Replica row : snapshot.replicas()) {
      lines.add(
          SnapshotQuery.format(
              ROW,
              markOf(row),
              row.role().name().toLowerCase(Locale.ROOT),
              row.lag(),
              status.listensTo(row) ? Units.time(row.silentMillis()) : "-",
              Printable.quote(row.name())
                  + " at "
                  + row.address()
                  + (row.self() ? " (answered)" : "")));
    }
    if (!status.serves()) {
      lines.add("");
      lines.add(whereToLook(snapshot));
    }
    return lines;
  }

  private static String markOf(Replica row) {
    if (ReplicaStatus.isSilent(row)) {
      return "SILENT";
    }
    return ReplicaStatus.isBehind(row) ? "BEHIND" : "";
  }

  private static String whereToLook(NodeSnapshot snapshot) {
    return snapshot.replicas().stream()
        .filter(row -> row.role() == Replica.Role.LEADER)
        .map(row -> "Destinations and clients are on the leader, " + Printable.quote(row.name()))
        .findFirst()
        .orElse("This replica knows of no leader. Clients wait until a majority elects one")
        .concat(".");
  }
}
