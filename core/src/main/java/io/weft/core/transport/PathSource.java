package io.weft.core.transport;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Makes the memory of direct paths between a node's clients. */
public interface PathSource {
  /** The node's hold on one path's memory. */
  interface Memory extends AutoCloseable {
    ByteBuffer ring();

    ByteBuffer receipts();

    /** What each end passes to {@link ClientLink#joinPath}. */
    byte[] descriptor();

    /** Lets nobody else join, now that both ends have. It may block. */
    void seal();

    /** Frees the memory once the ends have let go too. It may block. */
    @Override
    void close();
  }

  /** Makes zeroed, little-endian memory. It may block, and is called on a worker thread. */
  Memory create(int ringSize, int receiptsSize) throws IOException;

  /**
   * Whether the memory stays in the node's process. A client there can also join the paths of any
   * other source.
   */
  default boolean isInProcess() {
    return false;
  }
}
