package io.weft.node.direct;

import io.weft.core.protocol.PathRules;
import org.jspecify.annotations.Nullable;

/** One route to a queue or a topic, as a candidate for direct paths. For the node's thread. */
public final class PathProducer {
  final int route;

  /** Null if its connection can have no direct paths. */
  @Nullable PathPeer peer;

  /** See {@link PathRules#destination}. */
  final byte[] header;

  /** The length of the longest message that it has sent, and that could have gone direct. */
  int longest;

  /** Whether the route, or its link, is gone. */
  boolean isClosed;

  private final DirectDestination destination;

  PathProducer(DirectDestination destination, int route, @Nullable PathPeer peer, byte[] header) {
    this.destination = destination;
    this.route = route;
    this.peer = peer;
    this.header = header;
  }

  /** Has the destination take it in again, as a route that may now get paths. */
  void setPeer(@Nullable PathPeer added) {
    peer = added;
    destination.add(this);
  }

  /**
   * Notes a send outside a transaction that the node has accepted.
   *
   * @param isConfirmed whether its client waits for the outcome
   */
  public void onSend(byte[] bytes, int offset, int length, boolean isConfirmed) {
    if (peer != null
        && !(isConfirmed && peer.isLinked())
        && destination.countIfOrdinary(bytes, offset, length)) {
      longest = Math.max(longest, length);
    }
  }

  /**
   * The client has taken up a grant. {@code isSettled} is false if it may have to repeat a send,
   * which a direct one would overtake.
   */
  public void onJoined(long grant, boolean isSettled) {
    PathGrant current = destination.grant(grant);
    if (current != null && isSettled) {
      current.onJoined(this);
    } else if (current != null) {
      destination.fence("a producer's sends were waiting for room");
    }
  }

  public void onLeft(long grant, String reason) {
    String printable = DirectPaths.fromClient(reason);
    if (destination.grant(grant) != null) {
      destination.fence(printable);
    } else {
      destination.explain(printable);
    }
  }

  public void close() {
    isClosed = true;
    destination.remove(this);
  }
}
