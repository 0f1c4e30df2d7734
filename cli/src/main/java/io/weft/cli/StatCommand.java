package io.weft.cli;

import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.node.metric.Json;
import io.weft.node.metric.MetricTables;
import io.weft.node.metric.ReplicaStatus;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Prints one snapshot of a node, for people or as JSON. */
@Command(
    name = "stat",
    description =
        "Prints each plain subscriber's lag, and the node's destinations, connections and metrics.")
final class StatCommand implements Callable<Integer> {
  private static final String SUBSCRIBER = "%10s %10s %12s %8s %12s  %-9s  %s";
  private static final String DESTINATION = "%10s %12s %10s %9s %12s %12s  %-20s  %s";
  private static final String PATHS = "%10s %12s  %s";
  private static final String CONNECTION = "%10s  %-9s  %-3s  %s";

  @Spec private CommandSpec spec = CommandSpec.create();

  @Mixin private NodeOptions node = new NodeOptions();

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "The most rows in each list, worst first. Default: ${DEFAULT-VALUE}.")
  private int rows = 500;

  @Option(names = "--json", description = "Prints one JSON object, with exact figures.")
  private boolean json;

  @Override
  public Integer call() throws IOException, JMSException {
    if (rows < 0 || rows > Request.GetSnapshot.MOST_ROWS) {
      throw new ParameterException(
          spec.commandLine(),
          "--rows must be from 0 to " + Request.GetSnapshot.MOST_ROWS + ", not " + rows);
    }
    NodeSnapshot snapshot;
    try (AdminConnection admin = node.connectForStats()) {
      snapshot = SnapshotQuery.take(admin, rows);
    }
    Main.console(spec)
        .println(
            json
                ? Json.line(MetricTables.tree(snapshot))
                : String.join(System.lineSeparator(), text(snapshot)));
    return 0;
  }

  static List<String> text(NodeSnapshot snapshot) {
    List<String> lines = new ArrayList<>();
    ReplicaStatus status = ReplicaStatus.of(snapshot);
    if (status != ReplicaStatus.ALONE) {
      lines.add("");
      lines.addAll(ReplicaTable.of(snapshot));
    }
    PartitionTable.addTo(lines, snapshot);
    if (status.serves()) {
      addSubscribers(snapshot, lines);
      addDestinations(snapshot, lines);
      addPaths(snapshot, lines);
      addConnections(snapshot, lines);
      addMetrics(snapshot, lines);
    }
    // Each part starts with a blank line, which the first does not need.
    return lines.subList(1, lines.size());
  }

  private static void addSubscribers(NodeSnapshot snapshot, List<String> lines) {
    SnapshotQuery.addTable(
        lines,
        "Subscribers",
        SnapshotQuery.format(
            SUBSCRIBER, "subscriber", "messages", "size", "lag", "spilled", "transport", "topic"),
        snapshot.subscribers().stream().map(row -> line(row.lag())).toList(),
        snapshot.omitted().subscribers());
  }

  private static String line(Lag lag) {
    return SnapshotQuery.format(
        SUBSCRIBER,
        lag.subscriber(),
        lag.messages(),
        Units.size(lag.bytes()),
        Units.time(lag.millis()),
        Units.size(lag.spilled()),
        lag.transport(),
        SnapshotQuery.nameOf(lag));
  }

  private static String line(NodeSnapshot.Backlog row, NodeSnapshot snapshot) {
    NodeSnapshot.Flow flow = row.flow();
    return SnapshotQuery.format(
        DESTINATION,
        flow.depth(),
        Units.size(flow.bytes()),
        Units.time(flow.ageMillis()),
        flow.consumers(),
        flow.in(),
        flow.out(),
        row.kind(),
        PartitionTable.placed(
            SnapshotQuery.nameOf(row) + (row.full() ? " (full)" : ""), row, snapshot));
  }

  private static String line(NodeSnapshot.Client row) {
    return SnapshotQuery.format(
        CONNECTION,
        row.number(),
        row.transport(),
        row.encrypted() ? "yes" : "no",
        SnapshotQuery.originOf(row) + SnapshotQuery.ofClient(row.clientId()));
  }

  private static void addDestinations(NodeSnapshot snapshot, List<String> lines) {
    SnapshotQuery.addTable(
        lines,
        "Destinations",
        SnapshotQuery.format(
            DESTINATION,
            "depth",
            "size",
            "oldest",
            "consumers",
            "in",
            "out",
            "kind",
            PartitionTable.destinationHeading(snapshot)),
        snapshot.destinations().stream().map(row -> line(row, snapshot)).toList(),
        snapshot.omitted().destinations());
    SnapshotQuery.noteNoDestinations(snapshot, lines);
  }

  private static void addPaths(NodeSnapshot snapshot, List<String> lines) {
    List<String> rows = new ArrayList<>();
    for (NodeSnapshot.Backlog row : snapshot.destinations()) {
      NodeSnapshot.Paths paths = row.paths();
      if (!paths.equals(NodeSnapshot.Paths.NONE)) {
        String why = paths.whyNone().isEmpty() ? "" : " (not direct: " + paths.whyNone() + ")";
        rows.add(
            SnapshotQuery.format(
                PATHS, paths.open(), paths.messages(), SnapshotQuery.nameOf(row) + why));
      }
    }
    String heading = SnapshotQuery.format(PATHS, "paths", "sent direct", "destination");
    SnapshotQuery.addTable(lines, "Paths", heading, rows, 0);
  }

  private static void addConnections(NodeSnapshot snapshot, List<String> lines) {
    SnapshotQuery.addTable(
        lines,
        "Connections",
        SnapshotQuery.format(CONNECTION, "connection", "transport", "tls", "from"),
        snapshot.connections().stream().map(StatCommand::line).toList(),
        snapshot.omitted().connections());
  }

  private static void addMetrics(NodeSnapshot snapshot, List<String> lines) {
    lines.add("");
    if (snapshot.metrics().isEmpty()) {
      lines.add("Connections and the node's metrics need the right manage over #.");
    }
    for (NodeSnapshot.Figure figure : snapshot.metrics()) {
      String name = figure.name().toLowerCase(Locale.ROOT);
      String value = Long.toString(figure.value());
      if (name.contains("bytes")) {
        value = Units.size(figure.value());
      } else if (name.endsWith("_nanos")) {
        name = name.replace("_nanos", "_time");
        value = Units.time(figure.value() / 1_000_000);
      }
      lines.add(SnapshotQuery.format("%-26s %s", name, value));
    }
  }
}
