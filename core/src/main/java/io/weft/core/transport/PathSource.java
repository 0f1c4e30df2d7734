package io.weft.core.transport;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Makes the memory of direct paths between a node's clients. */
public interface PathSource {
  /**
   * Which clients can join a source's paths, from the fewest to the most. A client can join those
   * of its link's source, and of any source that reaches further.
   */
  enum Reach {
    PROCESS,
    USER,
    HOST
  }

  /** The node's hold on one path's memory. */
  interface Memory extends AutoCloseable {
    ByteBuffer ring();

    ByteBuffer receipts();

    /** What one end passes to {@link ClientLink#joinPath}. Nobody else may learn it. */
    byte[] descriptor(PathEnd.Role role);

    /**
     * Lets nobody else join, now that both ends have. The consumer can still open. It may block.
     */
    void stopJoins();

    /** Frees the memory once the ends have let go too. It may block. */
    @Override
    void close();
  }

  /** Makes zeroed, little-endian memory. It may block, and is called on a worker thread. */
  Memory create(int ringSize, int receiptsSize) throws IOException;

  Reach reach();
}
