package io.weft.node.admin;

import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Client;
import io.weft.core.protocol.NodeSnapshot.Subscriber;
import io.weft.core.protocol.Reply.PartitionSnapshot;
import io.weft.node.metric.NodeMetric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * Finds the links that one connection has in several partitions, and the pieces of its wildcard
 * subscribers. A connection is shown as its link in the lowest partition, and only by a snapshot
 * that has that partition's rows. For one thread.
 */
final class ConnectionMerger {
  private final int partitions;

  /** The number that is shown for a connection, by its id. */
  private final Map<Long, Long> numbers = new HashMap<>();

  private final List<Client> connections = new ArrayList<>();
  private final Map<List<Object>, Subscriber> subscribers = new LinkedHashMap<>();
  private long count;

  ConnectionMerger(int partitions, SortedMap<Integer, PartitionSnapshot> answers) {
    this.partitions = partitions;
    answers.forEach(this::add);
  }

  private void add(int partition, PartitionSnapshot answer) {
    Map<Long, Long> shownAs = new HashMap<>();
    for (PartitionSnapshot.Link link : answer.links()) {
      Long lower = numbers.putIfAbsent(link.connection(), unique(link.number(), partition));
      if (lower != null) {
        shownAs.put(link.number(), lower);
      }
    }
    NodeSnapshot snapshot = answer.snapshot();
    count += Math.max(0, snapshot.metric(NodeMetric.CONNECTIONS) - shownAs.size());
    for (Client row : snapshot.connections()) {
      if (!shownAs.containsKey(row.number())) {
        connections.add(
            new Client(
                unique(row.number(), partition),
                row.user(),
                row.clientId(),
                row.address(),
                row.transport(),
                row.encrypted()));
      }
    }
    addSubscribers(partition, snapshot.subscribers(), shownAs);
  }

  /** A connection's subscribers to one name were opened in the same order in each partition. */
  private void addSubscribers(int partition, List<Subscriber> rows, Map<Long, Long> shownAs) {
    Map<List<Object>, Integer> seen = new HashMap<>();
    for (Subscriber row :
        rows.stream().sorted(Comparator.comparingLong(each -> each.lag().subscriber())).toList()) {
      long connection = shownAs.getOrDefault(row.connection(), unique(row.connection(), partition));
      Lag lag = row.lag();
      int order = seen.merge(List.of(connection, lag.topic()), 1, Integer::sum);
      subscribers.merge(
          List.of(connection, lag.topic(), order),
          new Subscriber(
              connection,
              with(lag, unique(lag.subscriber(), partition), lag.behind(), lag.spilled())),
          ConnectionMerger::combine);
    }
  }

  private static Subscriber combine(Subscriber first, Subscriber second) {
    Lag a = first.lag();
    Lag b = second.lag();
    Lag both = a.plus(b.messages(), b.bytes(), b.millis());
    return new Subscriber(
        first.connection(),
        with(both, a.subscriber(), a.behind() || b.behind(), a.spilled() + b.spilled()));
  }

  private static Lag with(Lag lag, long subscriber, boolean behind, long spilled) {
    return new Lag(
        subscriber,
        lag.topic(),
        lag.clientId(),
        lag.transport(),
        lag.own(),
        behind,
        lag.messages(),
        lag.bytes(),
        lag.millis(),
        spilled);
  }

  /** Each partition numbers its own links and subscribers. */
  private long unique(long number, int partition) {
    return number * partitions + partition;
  }

  List<Client> connections() {
    return connections;
  }

  List<Subscriber> subscribers() {
    return List.copyOf(subscribers.values());
  }

  long count() {
    return count;
  }

  /** How many connections have no row, because a partition has cut its list. */
  int omitted() {
    return (int) Math.max(0, count - connections.size());
  }
}
