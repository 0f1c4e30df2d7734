package io.weft.rdma.cm;

import io.weft.rdma.path.PathKey;
import io.weft.rdma.path.PathResolver;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.PathRecord;
import io.weft.rdma.verbs.PortState;
import java.io.IOException;
import java.util.function.Predicate;

/**
 * Resolves the routes of a process's outgoing connections, through the path cache on InfiniBand.
 * Any thread may call.
 */
final class ConnectRoutes {
  static final ConnectRoutes SHARED = new ConnectRoutes();

  private final PathResolver<PathRecord> router = new PathResolver<>();

  /** RoCE and iWARP resolve a route on the host, so a cache would save them nothing. */
  private final Predicate<PortState> hasRouteService;

  private ConnectRoutes() {
    hasRouteService = PortState::infiniBand;
  }

  /**
   * Resolves the route of an id whose address is resolved. Returns an action that evicts the route
   * from the cache, to be run if it proves bad.
   */
  Runnable find(CmId id, int trafficClass, PathResolver.Connect<PathRecord> connect)
      throws IOException {
    PortState port = PortState.of(id);
    if (!hasRouteService.test(port)) {
      router.ask(connect);
      return () -> {};
    }
    CmId.Ends ends = id.ends();
    router.observe(id.deviceName() + "/" + id.devicePort(), port);
    return router.route(
        new PathKey(ends.sourceGid(), ends.destinationGid(), ends.partition(), trafficClass),
        connect);
  }

  void forget() {
    router.forget();
  }
}
