package io.weft.node.broker;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.node.admin.SnapshotFilter;
import io.weft.node.destination.Destination;
import io.weft.node.journal.JournalUsage;
import io.weft.node.metric.NodeMetric;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a snapshot of a node's state, on the node's thread. It visits each destination and
 * subscriber once, and none of their messages. Sorting and access rights are left to a {@link
 * SnapshotFilter}.
 */
final class SnapshotBuilder {
  private SnapshotBuilder() {}

  /** Returns a complete snapshot, unsorted. */
  static NodeSnapshot of(Broker broker) {
    List<Backlog> backlogs = new ArrayList<>();
    for (Destination destination : broker.destinations.all()) {
      destination.describe(backlogs);
    }
    List<NodeSnapshot.Subscriber> subscribers = new ArrayList<>();
    List<NodeSnapshot.Client> connections = new ArrayList<>();
    broker.connections.describe(connections, subscribers);
    return new NodeSnapshot(
        broker.incarnation(),
        broker.scheduler.now(),
        backlogs,
        subscribers,
        connections,
        broker.group == null ? List.of() : broker.group.replicas(),
        metrics(broker, backlogs.size()),
        NodeSnapshot.Omitted.NOTHING);
  }

  private static List<NodeSnapshot.Figure> metrics(Broker broker, int destinations) {
    JournalUsage disk = broker.store.usage();
    List<NodeSnapshot.Figure> figures = new ArrayList<>();
    for (NodeMetric metric : NodeMetric.values()) {
      long value =
          switch (metric) {
            case ACCEPTING -> disk.hasRoom() && !broker.heap.isFull() ? 1 : 0;
            case CONNECTIONS -> broker.connections.count();
            case DESTINATIONS -> destinations;
            case MEMORY_BYTES -> broker.heap.waiting();
            case MEMORY_LIMIT_BYTES -> broker.heap.limit();
            case HEAP_BYTES -> broker.account.total();
            case DISK_BYTES -> disk.bytes();
            case DISK_LIMIT_BYTES -> disk.limit();
            case JOURNAL_SYNCS -> disk.syncs();
            case JOURNAL_SYNC_NANOS -> disk.syncNanos();
          };
      figures.add(new NodeSnapshot.Figure(metric.name(), value));
    }
    for (ProcessMetric metric : ProcessMetric.values()) {
      figures.add(new NodeSnapshot.Figure(metric.name(), metric.get()));
    }
    return figures;
  }
}
