package io.weft.client.engine;

import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The linked paths that a connection has left, until the node has their unacknowledged messages.
 * Like unconfirmed sends, those are repeated on a new link. Its caller holds the connection's lock.
 */
final class HandOvers {
  private final Engine engine;

  /** In order, each with the reason for leaving. */
  private final Map<LinkedSends, String> pending = new LinkedHashMap<>();

  HandOvers(Engine engine) {
    this.engine = engine;
  }

  void add(LinkedSends sends, String reason) {
    pending.put(sends, reason);
    sends.handOver(reason, () -> finish(sends));
  }

  /** Call it before any send is repeated, since those are later. */
  void onLink() {
    for (LinkedSends sends : List.copyOf(pending.keySet())) {
      if (sends.isNodeSame()) {
        sends.handOver(Objects.requireNonNull(pending.get(sends)), () -> finish(sends));
      } else {
        if (sends.countUnacknowledged() > 0) {
          Engine.LOG.log(
              Level.WARNING,
              "Non-persistent sends on direct paths were not repeated. The node has restarted");
        }
        pending.remove(sends);
        sends.release();
      }
    }
  }

  private void finish(LinkedSends sends) {
    pending.remove(sends);
    sends.release();
    engine.sendStreams.all().forEach(SendStream::closeIfDone);
  }

  /** How many messages may have reached neither a consumer nor the node. */
  long countUnconfirmed() {
    return pending.isEmpty()
        ? 0
        : pending.keySet().stream().mapToLong(LinkedSends::countUnacknowledged).sum();
  }

  /** The connection has ended. */
  void onFailed() {
    pending.keySet().forEach(LinkedSends::release);
  }
}
