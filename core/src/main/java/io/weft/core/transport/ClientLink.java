package io.weft.core.transport;

import java.io.IOException;

/** The client's end of a link. */
public interface ClientLink extends Link {
  /**
   * On a sublink, a counter that rises whenever its shared link receives bytes, for any partition.
   * So it shows that the node's process is alive while this sublink is silent. Otherwise 0.
   */
  default long signsOfProcess() {
    return 0;
  }

  /**
   * Opens a ring that the node has shared. Unlike the link's other methods this may block, and may
   * be called while another thread uses or closes the link.
   *
   * @param descriptor from {@link RingShare#descriptor}
   * @throws IOException if it cannot; the link lives on, and the log is fetched over it
   */
  RingView view(byte[] descriptor) throws IOException;

  /**
   * Joins a direct path that the node has offered.
   *
   * @param descriptor from {@link PathSource.Memory#descriptor}
   * @throws IOException if it cannot; the link lives on, and messages go through the node
   */
  default PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
    throw new IOException("a link over " + scheme() + " has no direct paths");
  }

  /**
   * Listens for so many other clients of the node. It may block, like {@link #view}.
   *
   * @param terms from {@link Introducer#terms}
   */
  default PeerListener listenForPeers(byte[] terms, int count) throws IOException {
    throw new IOException("a link over " + scheme() + " leads to no other clients");
  }

  /**
   * Connects to another client of the node. The new link rings this one's bell. It may block, like
   * {@link #view}.
   *
   * @param offer one of {@link PeerListener#offers}
   */
  default ClientLink connectToPeer(byte[] offer) throws IOException {
    throw new IOException("a link over " + scheme() + " leads to no other clients");
  }
}
