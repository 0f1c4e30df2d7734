package io.weft.core.transport;

import org.jspecify.annotations.Nullable;

/** One subscription's access to a ring, on the node's side. It keeps the ring's region alive. */
public interface RingShare extends AutoCloseable {
  /** What the client needs to find the ring. */
  byte[] descriptor();

  /**
   * How this reader hears of a new head, or null if the node must tell it over the link. The node
   * calls an announcer once for all the shares that return it.
   *
   * <p>Called on the node's thread, which from then on announces each head that it publishes.
   */
  @Nullable Announcer announcer();

  /**
   * Whether it holds pinned memory, which is scarce, and so is given back while the ring is idle.
   */
  default boolean isPinned() {
    return false;
  }

  /**
   * Ends the access. Called once, on the node's worker thread, after the client has closed its view
   * or its link has been closed.
   */
  @Override
  void close();
}
