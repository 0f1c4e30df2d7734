package io.weft.node;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A single node or a replica, as the process that has started it sees it. Any thread may call. */
public interface RunningNode extends AutoCloseable {
  /** Where it listens for clients. */
  InetSocketAddress address();

  /** Waits until it has stopped, and returns why, or null if nothing went wrong. */
  @Nullable Throwable awaitStop() throws InterruptedException;

  /** Ends every connection, and returns once it has stopped. */
  @Override
  void close();
}
