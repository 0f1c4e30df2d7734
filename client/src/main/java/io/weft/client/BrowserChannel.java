package io.weft.client;

import org.jspecify.annotations.Nullable;

/** One pass over a queue, which takes nothing from it. */
public interface BrowserChannel {
  /** The next message; null, for good, after the last. */
  @Nullable IncomingMessage next() throws ClientException;

  /** Any thread may call. */
  void close();
}
