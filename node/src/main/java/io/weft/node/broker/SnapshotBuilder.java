package io.weft.node.broker;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Location;
import io.weft.core.protocol.Reply;
import io.weft.node.admin.SnapshotFilter;
import io.weft.node.admin.Statistics;
import io.weft.node.journal.JournalUsage;
import io.weft.node.metric.NodeMetric;
import io.weft.node.partition.Partitions;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a snapshot of one partition's state, on the node's thread. It visits each destination and
 * subscriber once, and none of their messages. Sorting and access rights are left to a {@link
 * SnapshotFilter}.
 */
record SnapshotBuilder(Broker broker) implements Statistics.Source {
  @Override
  public List<Reply.PartitionSnapshot.Link> links() {
    return broker.connections.links();
  }

  @Override
  public NodeSnapshot snapshot() {
    List<Backlog> backlogs = new ArrayList<>();
    broker.destinations.describe(backlogs);
    int partition = broker.partitions.self();
    if (partition != Partitions.FIRST) {
      Location here = Location.in(partition);
      backlogs.replaceAll(row -> row.location().isInTransit() ? row : row.at(here));
    }
    long living = backlogs.stream().filter(row -> !row.location().isInTransit()).count();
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
        metrics(living),
        NodeSnapshot.Omitted.NOTHING);
  }

  private List<NodeSnapshot.Figure> metrics(long destinations) {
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
