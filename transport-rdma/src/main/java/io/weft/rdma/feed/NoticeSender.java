package io.weft.rdma.feed;

import io.weft.core.transport.Announcer;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;

/** Multicasts notices from one of a node's addresses. */
interface NoticeSender {
  /** It works for as long as this is held. */
  ResourceScope scope();

  /** Whether it has failed, and sends no more. */
  default boolean hasEnded() {
    return false;
  }

  /** May block, to join the series' group. One thread at a time may call. */
  Announcer announcerOf(long series) throws IOException;
}
