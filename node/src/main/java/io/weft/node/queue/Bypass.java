package io.weft.node.queue;

import io.weft.core.protocol.NodeSnapshot;

/** The direct paths of a queue or a topic, as that destination sees them. For the node's thread. */
public interface Bypass {
  /** A message is about to be added through the node, and must follow those sent direct. */
  void beforeAdd();

  /** Ends the bypass, if there is one, and puts what is on its way into the queue or the log. */
  void fence(String reason);

  /**
   * Whether a fence is still waiting for messages that were on their way, as it can between hosts.
   */
  boolean isFencing();

  /** Runs something once it no longer {@link #isFencing}, which is within seconds. */
  void afterFence(Runnable then);

  /** The queue has given its consumers all that it can. */
  void onDispatched();

  /** Adds the messages that are going past to the destination's own statistics. */
  NodeSnapshot.Flow addTo(NodeSnapshot.Flow own);

  /** Describes the paths. {@code earlier} counts the messages of paths that have ended. */
  NodeSnapshot.Paths describe(long earlier);
}
