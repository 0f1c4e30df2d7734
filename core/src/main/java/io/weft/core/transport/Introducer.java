package io.weft.core.transport;

/** The node's part in linking one client to others, for direct paths between hosts. */
public interface Introducer {
  /** What the client passes to {@link ClientLink#listenForPeers}. */
  byte[] terms();

  /**
   * Whether one of the client's {@link PeerListener#offers} leads only to the address from which it
   * reaches the node. Otherwise it could make other clients connect to any host.
   */
  boolean leadsToClient(byte[] offer);
}
