package io.weft.node.admin;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.NodeSnapshot.Location;
import io.weft.core.protocol.NodeSnapshot.Omitted;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Paths;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.Reply.PartitionSnapshot;
import io.weft.node.metric.NodeMetric;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes one snapshot of the partitions' own, in which each destination, connection, machine and
 * process counts once. Any thread may call.
 *
 * @param count how many partitions there are
 * @param machine the name of the replica that asked; empty on a single node
 * @param asker has the time, and the replicas as that one knows them
 * @param answers by partition, from those that have answered
 */
record SnapshotMerger(
    int count, String machine, NodeSnapshot asker, SortedMap<Integer, PartitionSnapshot> answers) {
  NodeSnapshot merge() {
    List<Backlog> backlogs = backlogs();
    ConnectionMerger clients = new ConnectionMerger(count, answers);
    Omitted omitted =
        new Omitted(
            sum(each -> each.omitted().destinations()),
            sum(each -> each.omitted().subscribers()),
            clients.omitted());
    long living = backlogs.stream().filter(row -> !row.location().isInTransit()).count();
    return new NodeSnapshot(
        incarnation(),
        asker.millis(),
        backlogs,
        clients.subscribers(),
        clients.connections(),
        machines(),
        metrics(living + omitted.destinations(), clients.count()),
        omitted,
        IntStream.range(0, count).mapToObj(this::partition).toList());
  }

  private Stream<NodeSnapshot> complete() {
    return answers.values().stream()
        .filter(PartitionSnapshot::hasRows)
        .map(PartitionSnapshot::snapshot);
  }

  private int sum(ToIntFunction<NodeSnapshot> figure) {
    return complete().mapToInt(figure).sum();
  }

  /** Changes whenever the totals may have fallen: when a partition starts, or fails to answer. */
  private long incarnation() {
    return complete().mapToLong(NodeSnapshot::incarnation).reduce(count, (a, b) -> a * 31 + b);
  }

  private List<Backlog> backlogs() {
    Map<List<Object>, Backlog> rows = new LinkedHashMap<>();
    for (Backlog row : complete().flatMap(each -> each.destinations().stream()).toList()) {
      boolean isInTransit = row.location().isInTransit();
      if (!isInTransit || row.flow().depth() > 0) {
        rows.merge(
            List.of(row.address(), row.subscription(), row.clientId(), row.durable()),
            isInTransit ? withoutTotals(row) : row,
            SnapshotMerger::combine);
      }
    }
    return List.copyOf(rows.values());
  }

  /** A message in transit comes in and goes out once more, at its destination. */
  private static Backlog withoutTotals(Backlog row) {
    Flow flow = row.flow();
    return Backlog.inTransitTo(
        row.address(), row.full(), new Flow(flow.depth(), flow.bytes(), flow.ageMillis(), 0, 0, 0));
  }

  private static Backlog combine(Backlog a, Backlog b) {
    Flow flow =
        new Flow(
            a.flow().depth() + b.flow().depth(),
            a.flow().bytes() + b.flow().bytes(),
            Math.max(a.flow().ageMillis(), b.flow().ageMillis()),
            // Each consumer reads every piece.
            Math.max(a.flow().consumers(), b.flow().consumers()),
            a.flow().in() + b.flow().in(),
            a.flow().out() + b.flow().out());
    Paths paths =
        new Paths(
            a.paths().open() + b.paths().open(),
            a.paths().messages() + b.paths().messages(),
            a.paths().whyNone().isEmpty() ? b.paths().whyNone() : a.paths().whyNone());
    Location location =
        new Location(
            Stream.concat(a.location().partitions().stream(), b.location().partitions().stream())
                .toList(),
            a.location().inTransit() + b.location().inTransit());
    return new Backlog(
        a.address(),
        a.subscription(),
        a.clientId(),
        a.durable(),
        a.full() || b.full(),
        flow,
        paths,
        location);
  }

  private List<Figure> metrics(long destinations, long connections) {
    List<Figure> figures = new ArrayList<>();
    for (NodeMetric metric : NodeMetric.values()) {
      long value =
          switch (metric) {
            case ACCEPTING -> complete().allMatch(each -> each.metric(metric) > 0) ? 1 : 0;
            case CONNECTIONS -> connections;
            case DESTINATIONS -> destinations;
            default -> complete().mapToLong(each -> each.metric(metric)).sum();
          };
      figures.add(new Figure(metric.name(), value));
    }
    Map<String, NodeSnapshot> otherProcesses = new HashMap<>();
    answers.values().forEach(each -> otherProcesses.put(each.machine(), each.snapshot()));
    otherProcesses.remove(machine);
    for (ProcessMetric metric : ProcessMetric.values()) {
      long others = otherProcesses.values().stream().mapToLong(each -> each.metric(metric)).sum();
      figures.add(new Figure(metric.name(), metric.get() + others));
    }
    return figures;
  }

  private Partition partition(int number) {
    PartitionSnapshot answer = answers.get(number);
    if (answer == null) {
      return new Partition(number, false, List.of(), List.of());
    }
    NodeSnapshot own = answer.snapshot();
    List<Figure> metrics =
        own.metrics().isEmpty()
            ? List.of()
            : Stream.of(NodeMetric.values())
                .map(metric -> new Figure(metric.name(), own.metric(metric)))
                .toList();
    return new Partition(number, true, copiesIn(own).toList(), metrics);
  }

  private Stream<Replica> copiesIn(NodeSnapshot partition) {
    return partition.replicas().stream()
        .map(
            row ->
                new Replica(
                    row.name(),
                    row.address(),
                    row.role(),
                    row.name().equals(machine),
                    row.lag(),
                    row.silentMillis()));
  }

  /** A row for each machine, with its highest role and its worst lag and silence in any group. */
  private List<Replica> machines() {
    if (answers.isEmpty()) {
      return asker.replicas();
    }
    Map<String, Replica> rows = new TreeMap<>();
    answers.values().stream()
        .flatMap(each -> copiesIn(each.snapshot()))
        .forEach(row -> rows.merge(row.name(), row, SnapshotMerger::worstOf));
    return List.copyOf(rows.values());
  }

  private static Replica worstOf(Replica a, Replica b) {
    return new Replica(
        a.name(),
        a.address(),
        Collections.min(List.of(a.role(), b.role())),
        a.self(),
        Math.max(a.lag(), b.lag()),
        Math.max(a.silentMillis(), b.silentMillis()));
  }
}
