package io.weft.cli;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.node.metric.NodeMetric;
import io.weft.node.metric.ReplicaStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One refresh of {@code weft top}, in round figures. */
record TopScreen(NodeSnapshot snapshot, Rates rates) {
  private static final String SUBSCRIBER = "%-6s %8s %9s %10s  %-9s  %s";
  private static final String DESTINATION = "%-6s %8s %9s %10s %8s %8s %9s  %s";

  /** A table's heading, the blank line before it, and the note that rows were cut. */
  private static final int FRAME_LINES = 3;

  /** At most {@code height} lines, unless that leaves no room for the headings. */
  List<String> lines(int height) {
    List<String> lines = new ArrayList<>();
    ReplicaStatus status = ReplicaStatus.of(snapshot);
    addSummary(lines, status);
    if (status != ReplicaStatus.ALONE) {
      lines.add("");
      lines.addAll(ReplicaTable.of(snapshot));
    }
    PartitionTable.addSummaryTo(lines, snapshot);
    if (!status.serves()) {
      return lines;
    }
    int tables = snapshot.subscribers().isEmpty() && snapshot.omitted().subscribers() == 0 ? 1 : 2;
    int room = Math.max(0, height - lines.size() - tables * FRAME_LINES);
    int subscribers =
        Math.min(
            snapshot.subscribers().size(),
            Math.max(room / 2, room - snapshot.destinations().size()));
    addSubscribers(lines, subscribers);
    addDestinations(lines, Math.min(snapshot.destinations().size(), room - subscribers));
    return lines;
  }

  private void addSummary(List<String> lines, ReplicaStatus status) {
    String time =
        Instant.ofEpochMilli(snapshot.millis()).truncatedTo(ChronoUnit.SECONDS).toString();
    if (snapshot.metrics().isEmpty() || !status.serves()) {
      lines.add(time);
      return;
    }
    lines.add(
        SnapshotQuery.format(
            "%s  connections %d  destinations %d  credit stalls %d%s",
            time,
            snapshot.metric(NodeMetric.CONNECTIONS),
            snapshot.metric(NodeMetric.DESTINATIONS),
            rates.rise(ProcessMetric.PRODUCER_STALLS),
            snapshot.metric(NodeMetric.ACCEPTING) > 0 ? "" : "  FULL"));
    String usage = "memory " + share(NodeMetric.MEMORY_BYTES, NodeMetric.MEMORY_LIMIT_BYTES);
    if (snapshot.metric(NodeMetric.DISK_LIMIT_BYTES) > 0) {
      usage += "  disk " + share(NodeMetric.DISK_BYTES, NodeMetric.DISK_LIMIT_BYTES);
    }
    long syncs = rates.rise(NodeMetric.JOURNAL_SYNCS);
    if (syncs > 0) {
      usage +=
          SnapshotQuery.format(
              "  sync %.2f ms", rates.rise(NodeMetric.JOURNAL_SYNC_NANOS) / 1e6 / syncs);
    }
    long pinned = snapshot.metric(ProcessMetric.PINNED_BYTES);
    lines.add(pinned == 0 ? usage : usage + "  pinned " + Units.size(pinned));
  }

  private String share(NodeMetric used, NodeMetric limit) {
    return Units.size(snapshot.metric(used)) + " of " + Units.size(snapshot.metric(limit));
  }

  private void addSubscribers(List<String> lines, int count) {
    Map<Long, String> origins = new HashMap<>();
    snapshot
        .connections()
        .forEach(row -> origins.put(row.number(), " from " + SnapshotQuery.originOf(row)));
    List<String> rows = new ArrayList<>();
    for (NodeSnapshot.Subscriber row : snapshot.subscribers().subList(0, count)) {
      Lag lag = row.lag();
      rows.add(
          SnapshotQuery.format(
              SUBSCRIBER,
              lag.behind() ? "BEHIND" : "",
              Units.time(lag.millis()),
              lag.messages(),
              Units.size(lag.bytes()),
              lag.transport(),
              SnapshotQuery.nameOf(lag) + origins.getOrDefault(row.connection(), "")));
    }
    SnapshotQuery.addTable(
        lines,
        "Subscribers",
        SnapshotQuery.format(SUBSCRIBER, "", "lag", "messages", "size", "transport", "subscriber"),
        rows,
        snapshot.subscribers().size() - count + snapshot.omitted().subscribers());
  }

  private void addDestinations(List<String> lines, int count) {
    List<String> rows =
        snapshot.destinations().stream()
            .sorted(
                Comparator.<Backlog>comparingLong(row -> -row.flow().ageMillis() / 1000)
                    .thenComparingDouble(
                        row -> -Objects.requireNonNullElse(rates.of(row, Flow::in), 0.0)))
            .limit(count)
            .map(this::line)
            .toList();
    SnapshotQuery.addTable(
        lines,
        "Destinations",
        SnapshotQuery.format(
            DESTINATION,
            "",
            "oldest",
            "depth",
            "size",
            "in/s",
            "out/s",
            "consumers",
            PartitionTable.destinationHeading(snapshot)),
        rows,
        snapshot.destinations().size() - count + snapshot.omitted().destinations());
    SnapshotQuery.noteNoDestinations(snapshot, lines);
  }

  private String line(Backlog row) {
    Flow flow = row.flow();
    return SnapshotQuery.format(
        DESTINATION,
        row.full() ? "FULL" : "",
        Units.time(flow.ageMillis()),
        flow.depth(),
        Units.size(flow.bytes()),
        rate(rates.of(row, Flow::in)),
        rate(rates.of(row, Flow::out)),
        flow.consumers(),
        PartitionTable.placed(
            row.kind().replace('_', ' ') + " " + SnapshotQuery.nameOf(row), row, snapshot));
  }

  private static String rate(@Nullable Double perSecond) {
    return perSecond == null
        ? "-"
        : SnapshotQuery.format(perSecond < 10 ? "%.1f" : "%.0f", perSecond);
  }
}
