package io.weft.replication.raft;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaList;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.ratis.protocol.RaftPeer;

/** Converts between a replica list and Ratis's list of peers. */
final class RaftPeers {
  private RaftPeers() {}

  static List<RaftPeer> of(ReplicaList replicaList) {
    return replicaList.names().stream()
        .map(
            name ->
                RaftPeer.newBuilder().setId(name).setAddress(replicaList.addressOf(name)).build())
        .toList();
  }

  static ReplicaList replicaListOf(Collection<RaftPeer> peers) {
    SortedMap<String, Endpoint> addresses = new TreeMap<>();
    peers.forEach(peer -> addresses.put(peer.getId().toString(), addressOf(peer)));
    return new ReplicaList(addresses);
  }

  static Endpoint addressOf(RaftPeer peer) {
    return ReplicaList.address(peer.getAddress());
  }
}
