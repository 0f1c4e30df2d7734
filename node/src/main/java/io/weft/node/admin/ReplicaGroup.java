package io.weft.node.admin;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.RefusedException;
import java.util.List;

/**
 * The broker's view of the replica group that its node belongs to. For the node's thread, so
 * nothing here may block.
 */
public interface ReplicaGroup {
  List<NodeSnapshot.Replica> replicas();

  /** The name of this machine's replica, which is the same in the groups of all partitions. */
  default String ownName() {
    return replicas().stream()
        .filter(NodeSnapshot.Replica::self)
        .map(NodeSnapshot.Replica::name)
        .findFirst()
        .orElse("");
  }

  /** Where clients reach the replicas, as HOST:PORT. The call is cheap. */
  List<String> clientAddresses();

  /**
   * The smallest maximum heap that any replica has reported. The call is cheap, and any thread may
   * make it.
   */
  long smallestHeap();

  /**
   * Whether a replica has been heard from that cannot read the journal entries of {@code
   * Capabilities.IDIOMS}.
   */
  boolean hasEarlierRelease();

  /**
   * Starts or continues a change of membership, and tells whether it is complete. Call it again
   * until it returns true or is refused.
   */
  boolean changeMembership(Request.ChangeMembership change) throws RefusedException;

  /**
   * Starts or continues to hand the lead to a replica, and tells whether this is that replica. A
   * leader that succeeds drops its clients.
   */
  boolean moveLead(String name) throws RefusedException;

  /** Answers a call about the cluster's layout, and starts or continues what it asks for. */
  default Reply arrange(Request.Arranging request) throws RefusedException {
    throw new RefusedException(ErrorCode.UNSUPPORTED, "This group's layout cannot be changed");
  }
}
