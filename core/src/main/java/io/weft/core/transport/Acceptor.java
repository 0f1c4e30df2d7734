package io.weft.core.transport;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A node's side of one transport. */
public interface Acceptor extends AutoCloseable {
  /**
   * Prepares a link for one client, who has logged in. Called on the handshake listener's thread,
   * so it must not wait for the client.
   */
  PendingLink prepareLink(SocketChannel socket, UserAccount account) throws IOException;

  /**
   * Memory for a ring, if this transport can share only memory of its own making. Called on the
   * node's worker thread.
   */
  default @Nullable Region allocate(int size) throws IOException {
    return null;
  }

  /**
   * The largest new ring that this transport's subscribers could read now. Any thread may call; it
   * never blocks.
   */
  default int largestRing() {
    return Integer.MAX_VALUE;
  }

  /** Frees all that is left. Called after the links and shares have been closed. */
  @Override
  void close();
}
