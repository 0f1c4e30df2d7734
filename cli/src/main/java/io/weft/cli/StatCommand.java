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

/** Prints one snapshot of a node, in exact figures. */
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

  @Option(names = "--json", description = "Prints one JSON object.")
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
      lines.addAll(ReplicaTable.of(snapshot, millis -> millis + " ms"));
      if (!status.serves()) {
        return lines;
      }
      lines.add("");
    }
    addSubscribers(snapshot, lines);
    lines.add("");
    addDestinations(snapshot, lines);
    lines.add("");
    if (snapshot.metrics().isEmpty()) {
      lines.add("Connections and the node's metrics need the right manage over #.");
      return lines;
    }
    addConnections(snapshot, lines);
    lines.add("");
    for (NodeSnapshot.Figure figure : snapshot.metrics()) {
      lines.add(
          SnapshotQuery.format("%-26s %d", figure.name().toLowerCase(Locale.ROOT), figure.value()));
    }
    return lines;
  }

  private static void addSubscribers(NodeSnapshot snapshot, List<String> lines) {
    lines.add(
        SnapshotQuery.format(
            SUBSCRIBER,
            "subscriber",
            "messages",
            "bytes",
            "millis",
            "spilled",
            "transport",
            "topic"));
    for (NodeSnapshot.Subscriber row : snapshot.subscribers()) {
      Lag lag = row.lag();
      lines.add(
          SnapshotQuery.format(
              SUBSCRIBER,
              lag.subscriber(),
              lag.messages(),
              lag.bytes(),
              lag.millis(),
              lag.spilled(),
              lag.transport(),
              SnapshotQuery.nameOf(lag)));
    }
    SnapshotQuery.noteCut(lines, snapshot.omitted().subscribers());
  }

  private static void addDestinations(NodeSnapshot snapshot, List<String> lines) {
    lines.add(
        SnapshotQuery.format(
            DESTINATION,
            "depth",
            "bytes",
            "millis",
            "consumers",
            "in",
            "out",
            "kind",
            "destination"));
    for (NodeSnapshot.Backlog row : snapshot.destinations()) {
      NodeSnapshot.Flow flow = row.flow();
      lines.add(
          SnapshotQuery.format(
              DESTINATION,
              flow.depth(),
              flow.bytes(),
              flow.ageMillis(),
              flow.consumers(),
              flow.in(),
              flow.out(),
              row.kind(),
              SnapshotQuery.nameOf(row) + (row.full() ? " (full)" : "")));
    }
    SnapshotQuery.noteCut(lines, snapshot.omitted().destinations());
    addPaths(snapshot, lines);
  }

  private static void addPaths(NodeSnapshot snapshot, List<String> lines) {
    List<NodeSnapshot.Backlog> rows =
        snapshot.destinations().stream()
            .filter(row -> !row.paths().equals(NodeSnapshot.Paths.NONE))
            .toList();
    if (!rows.isEmpty()) {
      lines.add("");
      lines.add(SnapshotQuery.format(PATHS, "paths", "sent direct", "destination"));
    }
    for (NodeSnapshot.Backlog row : rows) {
      NodeSnapshot.Paths paths = row.paths();
      String why = paths.whyNone().isEmpty() ? "" : " (not direct: " + paths.whyNone() + ")";
      lines.add(
          SnapshotQuery.format(
              PATHS, paths.open(), paths.messages(), SnapshotQuery.nameOf(row) + why));
    }
  }

  private static void addConnections(NodeSnapshot snapshot, List<String> lines) {
    lines.add(SnapshotQuery.format(CONNECTION, "connection", "transport", "tls", "from"));
    for (NodeSnapshot.Client row : snapshot.connections()) {
      lines.add(
          SnapshotQuery.format(
              CONNECTION,
              row.number(),
              row.transport(),
              row.encrypted() ? "yes" : "no",
              SnapshotQuery.originOf(row) + SnapshotQuery.ofClient(row.clientId())));
    }
    SnapshotQuery.noteCut(lines, snapshot.omitted().connections());
  }
}
