package io.weft.node.queue;

import io.weft.core.protocol.NodeSnapshot;

/**
 * What may carry a queue's or a topic's messages past it, as far as that must know. For the node's
 * thread.
 */
public interface Bypass {
  /** A message is about to be added, behind all that have gone past. */
  void beforeAdd();

  /** Ends the bypass, if there is one, and puts what is on its way into the queue or the log. */
  void fence(String reason);

  /** The queue has given its consumers all that it can. */
  void onDispatched();

  /** Adds the messages that are going past to the destination's own statistics. */
  NodeSnapshot.Flow addTo(NodeSnapshot.Flow own);

  /** {@code earlier} messages went past before this bypass. */
  NodeSnapshot.Paths describe(long earlier);
}
