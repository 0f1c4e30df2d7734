package io.weft.rdma.feed;

import io.weft.core.transport.Announcer;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;

/** Multicasts notices from one of a node's addresses. */
interface NoticeSender {
  /** The sender's scope. The sender works for as long as a reference to it is held. */
  ResourceScope scope();

  /** Whether this sender has failed, and sends no more notices. */
  default boolean hasEnded() {
    return false;
  }

  /**
   * Returns the announcer of a series. May block to join its group. One thread at a time may call.
   */
  Announcer announcerOf(long series, int group) throws IOException;
}
