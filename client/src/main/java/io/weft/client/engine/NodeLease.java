package io.weft.client.engine;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;

/**
 * Says whether the node was alive a moment ago, which a persistent send needs before it is
 * confirmed on a direct path. A node that has died unnoticed may have a successor, with a durable
 * subscription that must get the message. Its caller holds the connection's lock.
 */
public final class NodeLease {
  /** How long an answered ping counts, from when it was sent. A node takes longer to start. */
  private static final long NANOS = 100_000_000;

  private final Engine engine;

  /** When the last ping that has ended was sent. */
  private long askedAt;

  private boolean wasAnswered;
  private boolean isAsking;

  NodeLease(Engine engine) {
    this.engine = engine;
  }

  /** Whether the lease holds now. Writes a ping once half of it has passed, so flush afterwards. */
  public boolean holds() {
    long now = engine.nanoClock.getAsLong();
    if (!isAsking && (!wasAnswered || now - askedAt > NANOS / 2)) {
      isAsking = true;
      engine.call(
          new Request.Ping(),
          reply -> {
            isAsking = false;
            wasAnswered = reply instanceof Reply.Time;
            askedAt = now;
          });
    }
    return wasAnswered && now - askedAt < NANOS;
  }
}
