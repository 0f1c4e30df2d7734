package io.weft.replication.wire;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Creates the clients for the other replicas, and tracks which replicas are unreachable. Any thread
 * may call.
 */
public final class PeerDialer {
  static final String USER = "replica";
  static final String REFUSAL = "It says ";

  private static final Logger LOG = System.getLogger("io.weft.replication");

  final Settings settings;
  final long patienceMillis;

  private final Map<String, String> troubles = new ConcurrentHashMap<>();

  private final Map<String, Long> heardAt = new ConcurrentHashMap<>();
  private volatile long expectedSince = System.nanoTime();

  /**
   * Takes the node's settings, so that a replica connects with its node's key and trusted
   * certificates.
   */
  public PeerDialer(Settings node) {
    patienceMillis = 5 * node.get(ReplicaSettings.ELECTION_TIMEOUT);
    settings =
        node.with(ClientSettings.USER, USER)
            .with(ClientSettings.PASSWORD, node.get(ReplicaSettings.SECRET))
            .with(ClientSettings.CONNECT_TIMEOUT, Long.toString(patienceMillis));
  }

  public PeerClient newClient(String name, Endpoint address) {
    return new PeerClient(this, name, address);
  }

  /** Logs a failed call, unless the reason is the same as the last one logged for that replica. */
  void onTrouble(String name, String reason) {
    if (!reason.equals(troubles.put(name, reason))) {
      LOG.log(Level.WARNING, "No answer from the replica " + name + ". " + reason);
    }
  }

  /** Any answer shows that a replica is up, even a refusal. */
  void onHeard(String name) {
    heardAt.put(name, System.nanoTime());
  }

  /**
   * Restarts every replica's silence timer. While there is a leader, followers do not call each
   * other, so their silence means nothing.
   */
  public void resetSilences() {
    expectedSince = System.nanoTime();
  }

  public long silentMillis(String name) {
    long now = System.nanoTime();
    long since = expectedSince;
    return TimeUnit.NANOSECONDS.toMillis(
        Math.min(now - since, now - heardAt.getOrDefault(name, since)));
  }

  /**
   * Notes a successful call. A status reply does not clear an earlier refusal, since a replica may
   * answer those and still refuse all other RPCs.
   */
  void onAnswer(String name, RpcKind kind) {
    boolean stillRefuses =
        kind == RpcKind.STATUS && troubles.getOrDefault(name, "").startsWith(REFUSAL);
    if (!stillRefuses && troubles.remove(name) != null) {
      LOG.log(Level.INFO, "The replica " + name + " answers");
    }
  }
}
