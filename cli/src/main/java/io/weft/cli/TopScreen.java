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

  /** The headings, the blank lines before them, and the notes that rows were cut. */
  private static final int FRAME_LINES = 6;

  /** At most {@code height} lines, unless that leaves no room for the headings. */
  List<String> lines(int height) {
    List<String> lines = new ArrayList<>();
    ReplicaStatus status = ReplicaStatus.of(snapshot);
    addSummary(lines, status);
    if (status != ReplicaStatus.ALONE) {
      lines.add("");
      lines.addAll(ReplicaTable.of(snapshot, TopScreen::age));
    }
    if (!status.serves()) {
      return lines;
    }
    int room = Math.max(0, height - lines.size() - FRAME_LINES);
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
    lines.add(pinned == 0 ? usage : usage + "  pinned " + size(pinned));
  }

  private String share(NodeMetric used, NodeMetric limit) {
    return size(snapshot.metric(used)) + " of " + size(snapshot.metric(limit));
  }

  private void addSubscribers(List<String> lines, int count) {
    Map<Long, String> origins = new HashMap<>();
    snapshot
        .connections()
        .forEach(row -> origins.put(row.number(), " from " + SnapshotQuery.originOf(row)));
    lines.add("");
    lines.add(
        SnapshotQuery.format(SUBSCRIBER, "", "lag", "messages", "size", "transport", "subscriber"));
    for (NodeSnapshot.Subscriber row : snapshot.subscribers().subList(0, count)) {
      Lag lag = row.lag();
      lines.add(
          SnapshotQuery.format(
              SUBSCRIBER,
              lag.behind() ? "BEHIND" : "",
              age(lag.millis()),
              lag.messages(),
              size(lag.bytes()),
              lag.transport(),
              SnapshotQuery.nameOf(lag) + origins.getOrDefault(row.connection(), "")));
    }
    SnapshotQuery.noteCut(
        lines, snapshot.subscribers().size() - count + snapshot.omitted().subscribers());
  }

  private void addDestinations(List<String> lines, int count) {
    lines.add("");
    lines.add(
        SnapshotQuery.format(
            DESTINATION,
            "",
            "oldest",
            "depth",
            "size",
            "in/s",
            "out/s",
            "consumers",
            "destination"));
    snapshot.destinations().stream()
        .sorted(
            Comparator.<Backlog>comparingLong(row -> -row.flow().ageMillis() / 1000)
                .thenComparingDouble(
                    row -> -Objects.requireNonNullElse(rates.of(row, Flow::in), 0.0)))
        .limit(count)
        .forEach(row -> lines.add(line(row)));
    SnapshotQuery.noteCut(
        lines, snapshot.destinations().size() - count + snapshot.omitted().destinations());
  }

  private String line(Backlog row) {
    Flow flow = row.flow();
    return SnapshotQuery.format(
        DESTINATION,
        row.full() ? "FULL" : "",
        age(flow.ageMillis()),
        flow.depth(),
        size(flow.bytes()),
        rate(rates.of(row, Flow::in)),
        rate(rates.of(row, Flow::out)),
        flow.consumers(),
        row.kind().replace('_', ' ') + " " + SnapshotQuery.nameOf(row));
  }

  private static String rate(@Nullable Double perSecond) {
    return perSecond == null
        ? "-"
        : SnapshotQuery.format(perSecond < 10 ? "%.1f" : "%.0f", perSecond);
  }

  private static String age(long millis) {
    if (millis < 120_000) {
      return SnapshotQuery.format("%.1f s", millis / 1e3);
    }
    return millis < 7_200_000 ? millis / 60_000 + " min" : millis / 3_600_000 + " h";
  }

  private static String size(long bytes) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return unit == 0
        ? bytes + " B"
        : SnapshotQuery.format(
            "%.1f %ciB", bytes / Math.pow(1024, unit), "KMGTPE".charAt(unit - 1));
  }
}
