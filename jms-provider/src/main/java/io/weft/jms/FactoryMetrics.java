package io.weft.jms;

import io.weft.client.ConnectionCounters;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Adds up the counts of a factory's connections, past and present. Any thread may call. */
final class FactoryMetrics {
  private final List<ConnectionCounters> open = new ArrayList<>();
  private final Map<WeftMetric, Long> ofEnded = new EnumMap<>(WeftMetric.class);

  synchronized void add(ConnectionCounters connection) {
    open.removeIf(this::retire);
    open.add(connection);
  }

  synchronized long read(WeftMetric metric) {
    open.removeIf(this::retire);
    return ofEnded.getOrDefault(metric, 0L) + metric.over(open);
  }

  private boolean retire(ConnectionCounters connection) {
    if (!connection.hasEnded()) {
      return false;
    }
    for (WeftMetric metric : WeftMetric.values()) {
      if (metric.outlivesConnections()) {
        ofEnded.merge(metric, metric.over(List.of(connection)), Long::sum);
      }
    }
    return true;
  }
}
