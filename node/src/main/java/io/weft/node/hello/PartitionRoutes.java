package io.weft.node.hello;

import io.weft.core.protocol.Partitioning;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a port does with the clients of each partition. Any thread may call. */
final class PartitionRoutes {
  private final Map<Integer, Route> routes = new ConcurrentSkipListMap<>();

  /**
   * Where one partition's clients go.
   *
   * @param entrance null if nothing of the partition runs here
   * @param group null on a single node
   * @param isLeader false if the entrance is only for clients that ask for metrics
   */
  record Route(
      int partition,
      @Nullable Entrance entrance,
      @Nullable GroupDirectory group,
      boolean isLeader) {
    /** The entrance that such a client may take now, if there is one. */
    @Nullable Entrance entranceFor(boolean isMonitor) {
      return entrance != null && !entrance.isWithdrawn() && (isLeader || isMonitor)
          ? entrance
          : null;
    }
  }

  void put(Route route) {
    routes.put(route.partition(), route);
  }

  int count() {
    return routes.size();
  }

  /** The first partition's group, which stands for the cluster. Null on a single node. */
  @Nullable GroupDirectory cluster() {
    Route first = routes.get(0);
    return first == null ? null : first.group();
  }

  /**
   * Finds a partition's route, or null if there is no such partition. A client that takes {@link
   * Partitioning#ANY} gets the lowest that is led here, else the lowest that admits it, else the
   * first.
   */
  @Nullable Route find(int partition, boolean isMonitor) {
    if (partition != Partitioning.ANY) {
      return routes.get(partition);
    }
    Route found = lowest(each -> each.entranceFor(false) != null);
    if (found == null) {
      found = lowest(each -> each.entranceFor(isMonitor) != null);
    }
    return found == null ? routes.get(0) : found;
  }

  private @Nullable Route lowest(Predicate<Route> test) {
    return routes.values().stream().filter(test).findFirst().orElse(null);
  }
}
