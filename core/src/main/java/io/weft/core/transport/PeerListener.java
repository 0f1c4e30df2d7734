package io.weft.core.transport;

import io.weft.core.ring.Ring;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a producer's consumers connect to it, for direct paths between hosts. Each has a one-time
 * token. One thread at a time may call.
 */
public interface PeerListener extends AutoCloseable {
  /** What each consumer passes to {@link ClientLink#connectToPeer}. Nobody else may learn one. */
  List<byte[]> offers();

  /**
   * Lets the consumers read a ring by themselves, as {@link NodeLink#share} does. It may block.
   *
   * @return null if its notices cannot be multicast, or the ring cannot be shared just now
   */
  @Nullable RingShare share(Ring ring);

  /**
   * Hands over the links, in the order of the offers. They ring the bell of the link through which
   * this listener was made.
   *
   * @throws IOException if a consumer has not connected
   */
  List<Link> complete() throws IOException;

  /** Stops listening, and closes the links that have not been handed over. Never blocks. */
  @Override
  void close();
}
