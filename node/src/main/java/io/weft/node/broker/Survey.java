package io.weft.node.broker;

import io.weft.core.control.Reply;
import io.weft.core.control.Snapshot;
import io.weft.core.control.Snapshot.Backlog;
import io.weft.core.metric.Metric;
import io.weft.core.metric.NodeMetric;
import io.weft.node.destination.Destination;
import io.weft.node.journal.Usage;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a node's snapshot, on its thread. That takes one look at each destination and subscriber,
 * and none at their messages; sorting and rights are left to an {@link Excerpt}.
 */
public final class Survey {
  private Survey() {}

  /** Everything, in no order. */
  public static Snapshot of(Broker broker) {
    List<Backlog> backlogs = new ArrayList<>();
    for (Destination destination : broker.destinations.all()) {
      destination.describe(backlogs);
    }
    List<Snapshot.Subscriber> subscribers = new ArrayList<>();
    List<Snapshot.Client> connections = new ArrayList<>();
    for (Peer peer : broker.peers) {
      Snapshot.Client connection = peer.describe();
      connections.add(connection);
      peer.readers()
          .forEach(
              each -> subscribers.add(new Snapshot.Subscriber(connection.number(), each.lag(0))));
    }
    return new Snapshot(
        broker.incarnation(),
        broker.agenda.now(),
        backlogs,
        subscribers,
        connections,
        broker.group == null ? List.of() : broker.group.replicas(),
        metrics(broker, backlogs.size()),
        Snapshot.Omitted.NOTHING);
  }

  private static List<Reply.Stat.Figure> metrics(Broker broker, int destinations) {
    Usage disk = broker.store.usage();
    List<Reply.Stat.Figure> figures = new ArrayList<>();
    for (NodeMetric metric : NodeMetric.values()) {
      long value =
          switch (metric) {
            case ACCEPTING -> disk.hasRoom() && !broker.heap.isFull() ? 1 : 0;
            case CONNECTIONS -> broker.peers.size();
            case DESTINATIONS -> destinations;
            case MEMORY_BYTES -> broker.heap.waiting();
            case MEMORY_LIMIT_BYTES -> broker.heap.limit();
            case HEAP_BYTES -> broker.account.total();
            case DISK_BYTES -> disk.bytes();
            case DISK_LIMIT_BYTES -> disk.limit();
            case JOURNAL_SYNCS -> disk.syncs();
            case JOURNAL_SYNC_NANOS -> disk.syncNanos();
          };
      figures.add(new Reply.Stat.Figure(metric.name(), value));
    }
    for (Metric metric : Metric.values()) {
      figures.add(new Reply.Stat.Figure(metric.name(), metric.get()));
    }
    return figures;
  }
}
