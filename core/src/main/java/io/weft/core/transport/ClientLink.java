package io.weft.core.transport;

import java.io.IOException;

/** The client's end of a link. */
public interface ClientLink extends Link {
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
}
