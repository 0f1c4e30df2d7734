package io.weft.node.broker;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.node.destination.RefusedException;
import java.util.List;

/** The replicas that a node is one of. For the node's thread, so nothing here may block. */
public interface ReplicaGroup {
  List<NodeSnapshot.Replica> replicas();

  /**
   * The smallest maximum heap among the replicas, as far as they have told of theirs. It is cheap,
   * and any thread may ask.
   */
  long smallestHeap();

  /**
   * Works towards a change of the group, and tells whether it has been made. It is to be asked
   * again until it has, or is refused.
   */
  boolean regroup(Request.Regroup change) throws RefusedException;
}
