package io.weft.it.simulation;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.node.admin.ReplicaGroup;
import java.util.List;

/** What a leader's broker sees of a simulated group: replicas of one release that never change. */
final class FixedGroup implements ReplicaGroup {
  @Override
  public List<NodeSnapshot.Replica> replicas() {
    return List.of();
  }

  @Override
  public List<String> clientAddresses() {
    return List.of();
  }

  @Override
  public long smallestHeap() {
    return Long.MAX_VALUE;
  }

  @Override
  public boolean hasEarlierRelease() {
    return false;
  }

  @Override
  public boolean changeMembership(Request.ChangeMembership change) {
    throw new UnsupportedOperationException("A simulated group has no operator");
  }

  @Override
  public boolean moveLead(String name) {
    throw new UnsupportedOperationException("A simulated group has no operator");
  }
}
