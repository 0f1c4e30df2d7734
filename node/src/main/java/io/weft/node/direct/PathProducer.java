package io.weft.node.direct;

import org.jspecify.annotations.Nullable;

/** One route to a queue, as a candidate for direct paths. For the node's thread. */
public final class PathProducer {
  final int route;

  /** Null if its connection can have no direct paths. */
  final @Nullable PathPeer peer;

  /** See {@link PathTerms#destination}. */
  final byte[] header;

  /** The length of the longest message that it has sent, and that could have gone direct. */
  int longest;

  private final DirectQueue queue;

  PathProducer(DirectQueue queue, int route, @Nullable PathPeer peer, byte[] header) {
    this.queue = queue;
    this.route = route;
    this.peer = peer;
    this.header = header;
  }

  /** Notes a send outside a transaction that the node has accepted. */
  public void onSend(byte[] message, int length) {
    if (peer != null && queue.countIfOrdinary(message, length)) {
      longest = Math.max(longest, length);
    }
  }

  /**
   * The client has taken up a grant. {@code isSettled} is false if it may have to repeat a send,
   * which a direct one would overtake.
   */
  public void onJoined(long grant, boolean isSettled) {
    Grant current = queue.grant(grant);
    if (current != null && isSettled) {
      current.onJoined(this);
    } else if (current != null) {
      queue.fence("a producer's sends were waiting for room");
    }
  }

  public void onLeft(long grant, String reason) {
    if (queue.grant(grant) != null) {
      queue.fence(DirectPaths.fromClient(reason));
    }
  }

  public void close() {
    queue.remove(this);
  }
}
