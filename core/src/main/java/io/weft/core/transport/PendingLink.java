package io.weft.core.transport;

import java.io.IOException;

/**
 * A link that the node is ready to make. The handshake listener's thread ends it with {@link
 * #complete} or {@link #cancel}.
 */
public interface PendingLink {
  /** What {@link Transport#connect} needs; up to 4 KiB. */
  byte[] offer();

  /**
   * Makes the link, once the client says that it has connected. If it has not, this cancels and
   * throws.
   */
  NodeLink complete() throws IOException;

  void cancel();
}
