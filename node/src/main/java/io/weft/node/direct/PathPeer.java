package io.weft.node.direct;

import io.weft.core.transport.PathSource;
import io.weft.node.turn.DeliverySink;

/** A client connection that can have direct paths. For the node's thread. */
final class PathPeer {
  /** A client looks at each of its paths whenever it polls. */
  static final int MOST_PATHS = 64;

  final DeliverySink sink;
  final PathSource source;
  final long origin;
  int paths;

  PathPeer(DeliverySink sink, PathSource source, long origin) {
    this.origin = origin;
    this.sink = sink;
    this.source = source;
  }

  /** What makes the memory that this client and another can both reach. */
  PathSource sourceWith(PathPeer other) {
    return source.reach().compareTo(other.source.reach()) < 0 ? other.source : source;
  }
}
