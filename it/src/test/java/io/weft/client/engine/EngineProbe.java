package io.weft.client.engine;

/** Shows tests what an engine keeps to itself. */
public final class EngineProbe {
  private EngineProbe() {}

  /** Whether the node has yet to take all of a session's sends, and to close it. */
  public static boolean hasSession(Engine engine, long name) {
    return engine.sendStreams.all().stream().anyMatch(stream -> stream.name() == name);
  }
}
