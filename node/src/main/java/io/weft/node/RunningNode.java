package io.weft.node;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A single node or a replica, as the process that has started it sees it. Any thread may call. */
public interface RunningNode extends AutoCloseable {
  /** The address at which the node listens for clients. */
  InetSocketAddress address();

  /** Waits until the node has stopped, and returns the failure that stopped it, or null. */
  @Nullable Throwable awaitStop() throws InterruptedException;

  /** Ends every connection, and returns once the node has stopped. */
  @Override
  void close();
}
