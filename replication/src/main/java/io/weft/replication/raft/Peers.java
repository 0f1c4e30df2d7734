package io.weft.replication.raft;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Roster;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.ratis.protocol.RaftPeer;

/** Turns a roster into Ratis's list of peers, and back. */
final class Peers {
  private Peers() {}

  static List<RaftPeer> of(Roster roster) {
    return roster.names().stream()
        .map(name -> RaftPeer.newBuilder().setId(name).setAddress(roster.addressOf(name)).build())
        .toList();
  }

  static Roster rosterOf(Collection<RaftPeer> peers) {
    SortedMap<String, Endpoint> addresses = new TreeMap<>();
    peers.forEach(peer -> addresses.put(peer.getId().toString(), addressOf(peer)));
    return new Roster(addresses);
  }

  static Endpoint addressOf(RaftPeer peer) {
    return Roster.address(peer.getAddress());
  }
}
