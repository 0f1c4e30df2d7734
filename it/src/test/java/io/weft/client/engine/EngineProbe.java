package io.weft.client.engine;

import io.weft.client.IncomingMessage;
import io.weft.core.message.Address;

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

  /** Like {@link #sendStream(Engine, long)}, in whichever partition. */
  public static SendStream sendStream(Engines engines, long name) {
    Engine engine = engineOf(engines, name);
    return engine == null ? null : sendStream(engine, name);
  }

  /** The engine that has a stream, or null. */
  public static Engine engineOf(Engines engines, long name) {
    return engines.all().stream()
        .filter(engine -> sendStream(engine, name) != null)
        .findAny()
        .orElse(null);
  }

  /** The engine in which a consumer of an address is open, or null while it has none. */
  public static Engine consuming(Engines engines, Address address) {
    for (Engine engine : engines.all()) {
      for (Inbox inbox : engine.inboxes.table.all()) {
        if (inbox.address.equals(address) && inbox.failure == null) {
          return engine;
        }
      }
    }
    return null;
  }

  public static boolean isDirect(IncomingMessage message) {
    return ((Delivery) message).isDirect;
  }
}
