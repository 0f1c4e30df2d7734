package io.weft.client.engine;

import io.weft.client.IncomingMessage;

/** Shows tests what an engine keeps to itself. */
public final class EngineProbe {
  private EngineProbe() {}

  /** A session's stream; null once the node has taken all its sends, and closed it. */
  public static SendStream sendStream(Engine engine, long name) {
    return engine.sendStreams.all().stream()
        .filter(stream -> stream.name() == name)
        .findAny()
        .orElse(null);
  }

  public static boolean isDirect(IncomingMessage message) {
    return ((Delivery) message).isDirect;
  }
}
