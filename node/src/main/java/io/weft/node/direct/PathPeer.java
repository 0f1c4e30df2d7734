package io.weft.node.direct;

import io.weft.core.codec.Capabilities;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.PathSource;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.turn.DeliverySink;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A client connection that can have direct paths: in shared memory if it has a {@link #source}, and
 * linked ones if it has an {@link #introducer}. For the node's thread.
 */
final class PathPeer {
  /** A client looks at each of its paths whenever it polls. */
  static final int MOST_PATHS = 64;

  final DeliverySink sink;
  final ClientIdentity client;

  /** See {@link Capabilities#USER_STAMPS}. */
  final boolean canStamp;

  private final @Nullable PathSource source;
  private final @Nullable Introducer introducer;
  int paths;

  PathPeer(
      DeliverySink sink,
      ClientIdentity client,
      Capabilities capabilities,
      @Nullable PathSource source,
      @Nullable Introducer introducer) {
    this.sink = sink;
    this.client = client;
    canStamp = capabilities.has(Capabilities.USER_STAMPS);
    this.source = source;
    this.introducer = introducer;
  }

  /** Empty on a node without users. */
  String user() {
    return client.account().name();
  }

  boolean isLinked() {
    return source == null;
  }

  Introducer introducer() {
    return Objects.requireNonNull(introducer);
  }

  /** What makes the memory that this client and another can both reach. */
  PathSource sourceWith(PathPeer other) {
    PathSource own = Objects.requireNonNull(source);
    PathSource others = Objects.requireNonNull(other.source);
    return own.reach().compareTo(others.reach()) < 0 ? others : own;
  }
}
