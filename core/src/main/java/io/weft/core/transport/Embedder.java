package io.weft.core.transport;

import io.weft.core.settings.Settings;
import java.io.IOException;

/** Runs nodes inside this JVM, for {@code vm://}. Found by {@link java.util.ServiceLoader}. */
public interface Embedder {
  /** Keeps a node running. Any thread may call. */
  interface Lease extends AutoCloseable {
    /** Makes a link to partition 0. */
    default ClientLink connect() throws IOException {
      return connect(0);
    }

    /** Makes a link to a partition, and fails if the node does not have it. */
    ClientLink connect(int partition) throws IOException;

    /** Has the node forget what is not in a journal, once its last lease is closed. */
    void discardOnStop();

    /** Stops the node's threads if this is its last lease. A second call does nothing. */
    @Override
    void close();
  }

  /** Starts the node of this name, unless it is running. */
  Lease lease(String name, Settings settings) throws IOException;
}
