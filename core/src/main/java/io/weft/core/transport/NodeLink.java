package io.weft.core.transport;

import io.weft.core.ring.Ring;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The node's end of a link. */
public interface NodeLink extends Link {
  /**
   * Lets the client read a ring by itself, for one subscription. Unlike the link's other methods
   * this may block, and is called on the node's worker thread, while the link is in use or even
   * closed.
   *
   * @return null if this kind of link cannot; the node then pushes the log over the link
   * @throws IOException if it cannot just now; the link lives on, and the node pushes
   */
  @Nullable RingShare share(Ring ring) throws IOException;

  /**
   * Sets what runs inside the {@link #poll} in which the link has moved to another transport. Most
   * links never do.
   */
  default void onMoved(Runnable listener) {}

  /** The most heap that the link takes, beyond the little that every link does. */
  default int heapBytes() {
    return 0;
  }

  /** False if {@link #share} never succeeds, so that no ring need be made for it. */
  default boolean canShare() {
    return true;
  }

  /** What makes direct paths for this link's client, or null if it can have none. */
  default @Nullable PathSource pathSource() {
    return null;
  }

  /** What links this link's client to others on such links, or null if nothing can. */
  default @Nullable Introducer introducer() {
    return null;
  }
}
