package io.weft.node.metric;

import static io.weft.node.metric.MetricTable.Measure.flag;
import static io.weft.node.metric.MetricTable.Measure.gauge;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Client;
import io.weft.core.protocol.NodeSnapshot.Omitted;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.NodeSnapshot.Subscriber;
import io.weft.node.metric.MetricTable.Label;
import io.weft.node.metric.MetricTable.Measure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every metric that a node shows, declared once for JSON, JMX, Prometheus and the manual. */
public final class MetricTables {
  private static final long MILLI = 1_000_000;

  public static final MetricTable<Backlog> DESTINATIONS =
      new MetricTable<>(
          "destinations",
          "weft_destination_",
          NodeSnapshot::destinations,
          List.of(
              new Label<>("kind", Backlog::kind),
              new Label<>("name", row -> row.address().name()),
              new Label<>("subscription", Backlog::subscription),
              new Label<>("clientId", Backlog::clientId)),
          List.of(
              gauge(
                  "depth",
                  "Messages that wait, or are not yet acknowledged.",
                  row -> row.flow().depth()),
              gauge("bytes", "Their size, in memory or on disk.", row -> row.flow().bytes()),
              gauge(
                  "oldestAgeSeconds",
                  "The age of the oldest of them.",
                  row -> row.flow().ageMillis() * MILLI),
              gauge(
                  "consumers", "Consumers, not counting browsers.", row -> row.flow().consumers()),
              flag("full", "1 while it holds back its producers, else 0.", Backlog::full),
              new Measure<>(
                  "messagesIn",
                  true,
                  "Messages that have arrived or were recovered.",
                  row -> row.flow().in()),
              new Measure<>(
                  "messagesOut",
                  true,
                  "Messages that were acknowledged, expired or removed.",
                  row -> row.flow().out()),
              gauge(
                  "directPaths",
                  "Open direct paths from its producers to its consumers.",
                  row -> row.paths().open()),
              new Measure<>(
                  "messagesDirect",
                  true,
                  "Messages that took a direct path.",
                  row -> row.paths().messages())));

  /** Apart from the destinations' table, whose series must not depend on where they live. */
  public static final MetricTable<Backlog> LOCATIONS =
      new MetricTable<>(
          "locations",
          "weft_destination_",
          snapshot -> snapshot.partitions().isEmpty() ? List.of() : snapshot.destinations(),
          Stream.concat(
                  DESTINATIONS.labels().stream(),
                  Stream.of(new Label<Backlog>("partitions", MetricTables::partitionsOf)))
              .toList(),
          List.of(
              gauge(
                  "inTransit",
                  "Messages of its depth that are on their way from another partition.",
                  row -> row.location().inTransit())));

  public static final MetricTable<Subscriber> SUBSCRIBERS =
      new MetricTable<>(
          "subscribers",
          "weft_subscriber_",
          NodeSnapshot::subscribers,
          List.of(
              new Label<>("subscriber", row -> Long.toString(row.lag().subscriber())),
              new Label<>("topic", row -> row.lag().topic().name()),
              new Label<>("connection", row -> Long.toString(row.connection())),
              new Label<>("clientId", row -> row.lag().clientId()),
              new Label<>("transport", row -> row.lag().transport())),
          List.of(
              gauge(
                  "lagMessages",
                  "Messages that a plain subscriber has yet to read.",
                  row -> row.lag().messages()),
              gauge("lagBytes", "Their size.", row -> row.lag().bytes()),
              gauge(
                  "lagSeconds",
                  "The age of the oldest of them.",
                  row -> row.lag().millis() * MILLI),
              gauge(
                  "spilledBytes",
                  "The part that is kept for it outside the ring.",
                  row -> row.lag().spilled()),
              flag(
                  "behind",
                  "1 while it lags by a second or half a ring, else 0.",
                  row -> row.lag().behind())));

  public static final MetricTable<Client> CONNECTIONS =
      new MetricTable<>(
          "connections",
          "weft_connection_",
          NodeSnapshot::connections,
          List.of(
              new Label<>("connection", row -> Long.toString(row.number())),
              new Label<>("user", Client::user),
              new Label<>("clientId", Client::clientId),
              new Label<>("address", Client::address),
              new Label<>("transport", Client::transport)),
          List.of(
              flag(
                  "tls",
                  "1 for a connection whose messages travel under TLS, else 0.",
                  Client::encrypted)));

  public static final MetricTable<Replica> REPLICAS =
      new MetricTable<>(
          "replicas",
          "weft_replica_",
          NodeSnapshot::replicas,
          List.of(
              new Label<>("name", Replica::name),
              new Label<>("address", Replica::address),
              new Label<>("role", row -> row.role().name().toLowerCase(Locale.ROOT))),
          List.of(
              flag(
                  "leader",
                  "1 for the replica that leads, else 0.",
                  row -> row.role() == Replica.Role.LEADER),
              flag("self", "1 for the replica that gave this answer, else 0.", Replica::self),
              gauge("lagChanges", "Changes that a majority has and it lacks.", Replica::lag),
              gauge(
                  "silentSeconds",
                  "The time since the replica that answered last heard from it.",
                  row -> row.silentMillis() * MILLI),
              flag(
                  "behind",
                  "1 while it lacks over 1,000 changes, else 0.",
                  ReplicaStatus::isBehind),
              flag(
                  "silent",
                  "1 while its silence is over 2 seconds, else 0.",
                  ReplicaStatus::isSilent)));

  private static final Label<Partition> PARTITION =
      new Label<>("partition", row -> Integer.toString(row.number()));

  public static final MetricTable<Partition> PARTITIONS =
      new MetricTable<>(
          "partitions",
          "weft_partition_",
          NodeSnapshot::partitions,
          List.of(PARTITION, new Label<>("leader", Partition::leader)),
          List.of(
              flag("up", "1 if the partition has answered, else 0.", Partition::up),
              gauge(
                  "copies",
                  "Its replicas that count towards a majority and are not silent.",
                  row ->
                      row.copies().stream()
                          .filter(copy -> copy.role() != Replica.Role.JOINING)
                          .filter(copy -> !ReplicaStatus.isSilent(copy))
                          .count())));

  public static final MetricTable<Partition> PARTITION_USAGE =
      new MetricTable<>(
          "partitionUsage",
          "weft_partition_",
          snapshot ->
              snapshot.partitions().stream().filter(row -> !row.metrics().isEmpty()).toList(),
          List.of(PARTITION),
          Stream.of(NodeMetric.values())
              .map(
                  each ->
                      new Measure<Partition>(
                          nameOf(each), each.isCounter(), each.meaning(), row -> row.metric(each)))
              .toList());

  public static final MetricTable<NodeSnapshot> NODE =
      new MetricTable<>(
          "node",
          "weft_",
          snapshot -> snapshot.metrics().isEmpty() ? List.of() : List.of(snapshot),
          List.of(),
          Stream.concat(
                  Stream.of(NodeMetric.values())
                      .map(each -> measure(each, each.isCounter(), each.meaning())),
                  Stream.of(ProcessMetric.values())
                      .map(each -> measure(each, each.isCounter(), each.meaning())))
              .toList());

  public static final MetricTable<Omitted> OMITTED =
      new MetricTable<>(
          "omitted",
          "weft_omitted_",
          snapshot -> List.of(snapshot.omitted()),
          List.of(),
          List.of(
              gauge(
                  "destinations",
                  "Destinations that a limit cut from this answer.",
                  Omitted::destinations),
              gauge(
                  "subscribers",
                  "Subscribers that a limit cut from this answer.",
                  Omitted::subscribers),
              gauge(
                  "connections",
                  "Connections that a limit cut from this answer.",
                  Omitted::connections)));

  public static final List<MetricTable<?>> ALL =
      List.of(
          DESTINATIONS,
          LOCATIONS,
          SUBSCRIBERS,
          CONNECTIONS,
          REPLICAS,
          PARTITIONS,
          PARTITION_USAGE,
          NODE,
          OMITTED);

  private MetricTables() {}

  private static Measure<NodeSnapshot> measure(Enum<?> metric, boolean counter, String meaning) {
    return new Measure<>(nameOf(metric), counter, meaning, snapshot -> snapshot.metric(metric));
  }

  private static String nameOf(Enum<?> metric) {
    String words = metric.name().replace("_NANOS", "_SECONDS").toLowerCase(Locale.ROOT);
    return Pattern.compile("_(.)")
        .matcher(words)
        .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
  }

  private static String partitionsOf(Backlog row) {
    return row.location().partitions().stream()
        .map(String::valueOf)
        .collect(Collectors.joining(","));
  }

  /** A snapshot in the shape of its JSON, in a map that can be added to. */
  public static Map<String, Object> tree(NodeSnapshot snapshot) {
    Map<String, Object> tree = new LinkedHashMap<>();
    tree.put("incarnation", Long.toHexString(snapshot.incarnation()));
    tree.put("millis", snapshot.millis());
    List<Map<String, Object>> destinations = new ArrayList<>();
    for (Backlog row : snapshot.destinations()) {
      Map<String, Object> cells = cellsOf(row, snapshot);
      // As a label, this would start a new series in Prometheus at each change.
      cells.put("whyNotDirect", row.paths().whyNone());
      destinations.add(cells);
    }
    tree.put(DESTINATIONS.name(), destinations);
    for (MetricTable<?> table : List.of(SUBSCRIBERS, CONNECTIONS, REPLICAS)) {
      tree.put(table.name(), table.cellsIn(snapshot));
    }
    if (!snapshot.partitions().isEmpty()) {
      tree.put(
          PARTITIONS.name(), snapshot.partitions().stream().map(MetricTables::cellsOf).toList());
    }
    for (MetricTable<?> table : List.of(NODE, OMITTED)) {
      table.cellsIn(snapshot).forEach(only -> tree.put(table.name(), only));
    }
    return tree;
  }

  /** One of a snapshot's destinations as JSON, in a map that can be added to. */
  public static Map<String, Object> cellsOf(Backlog row, NodeSnapshot snapshot) {
    Map<String, Object> cells = DESTINATIONS.cells(row);
    if (!snapshot.partitions().isEmpty()) {
      cells.put("partitions", row.location().partitions());
      cells.put("inTransit", row.location().inTransit());
    }
    return cells;
  }

  private static Map<String, Object> cellsOf(Partition row) {
    Map<String, Object> cells = PARTITIONS.cells(row);
    if (!row.metrics().isEmpty()) {
      cells.putAll(PARTITION_USAGE.cells(row));
    }
    cells.put(REPLICAS.name(), row.copies().stream().map(REPLICAS::cells).toList());
    return cells;
  }
}
