package io.weft.it.monitor;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Users;
import io.weft.node.metric.NodeMetric;
import io.weft.node.monitor.Monitor;
import io.weft.node.monitor.SnapshotSource;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A real HTTP endpoint over snapshots that the test makes up. */
final class StagedReplica implements AutoCloseable {
  private final Monitor monitor;
  private volatile @Nullable List<Replica> replicas;
  private volatile List<Partition> partitions = List.of();
  private volatile boolean full;

  StagedReplica() throws IOException {
    Settings settings =
        Settings.DEFAULTS.with(MonitorSettings.HTTP_PORT, "0").with(MonitorSettings.JMX, "false");
    monitor =
        new Monitor(
            "staged",
            settings,
            Users.NONE,
            new SnapshotSource(Runnable::run, scope -> CompletableFuture.completedFuture(look())));
  }

  private NodeSnapshot look() {
    List<Replica> rows = Objects.requireNonNull(replicas, "The replica is away");
    boolean leads = rows.stream().anyMatch(row -> row.self() && row.role() == Replica.Role.LEADER);
    return new NodeSnapshot(
        rows.hashCode(),
        System.currentTimeMillis(),
        List.of(),
        List.of(),
        List.of(),
        rows,
        List.of(
            new Figure(
                NodeMetric.ACCEPTING.name(), (leads || !partitions.isEmpty()) && !full ? 1 : 0)),
        NodeSnapshot.Omitted.NOTHING,
        partitions);
  }

  String page() {
    return monitor.url().orElseThrow();
  }

  /** Each group that is shown is another incarnation. */
  void show(Replica... rows) {
    replicas = List.of(rows);
  }

  void showPartitions(Partition... rows) {
    partitions = List.of(rows);
  }

  void fill() {
    full = true;
  }

  /** There is no snapshot until the next group is shown. */
  void leave() {
    replicas = null;
  }

  @Override
  public void close() {
    monitor.close();
  }
}
