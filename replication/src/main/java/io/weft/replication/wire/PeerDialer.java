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

/** How this replica reaches the others, and which of them it cannot. Any thread may call. */
public final class PeerDialer {
  static final String USER = "replica";
  static final String REFUSAL = "It says ";

  private static final Logger LOG = System.getLogger("io.weft.replication");

  final Settings settings;
  final long patienceMillis;

  private final Map<String, String> troubles = new ConcurrentHashMap<>();

  private final Map<String, Long> heardAt = new ConcurrentHashMap<>();
  private volatile long expectedSince = System.nanoTime();

  /** A replica calls with the key and the trusted certificates of its node. */
  public PeerDialer(Settings node) {
    patienceMillis = 5 * node.get(ReplicaSettings.ELECTION_TIMEOUT);
    settings =
        node.with(ClientSettings.USER, USER)
            .with(ClientSettings.PASSWORD, node.get(ReplicaSettings.SECRET))
            .with(ClientSettings.CONNECT_TIMEOUT, Long.toString(patienceMillis));
  }

  public PeerClient contact(String name, Endpoint address) {
    return new PeerClient(this, name, address);
  }

  /** Logs a trouble, unless it is the one that was last logged of that replica. */
  void onTrouble(String name, String reason) {
    if (!reason.equals(troubles.put(name, reason))) {
      LOG.log(Level.WARNING, "No answer from the replica " + name + ". " + reason);
    }
  }

  /** Any answer shows that a replica is up, even a refusal. */
  void onHeard(String name) {
    heardAt.put(name, System.nanoTime());
  }

  /** Counts every silence from now. Under a leader, followers do not call each other. */
  public void resetSilences() {
    expectedSince = System.nanoTime();
  }

  public long silentMillis(String name) {
    long now = System.nanoTime();
    long since = expectedSince;
    return TimeUnit.NANOSECONDS.toMillis(
        Math.min(now - since, now - heardAt.getOrDefault(name, since)));
  }

  /** One that tells how it stands may still refuse all else. */
  void onAnswer(String name, RpcKind kind) {
    boolean stillRefuses =
        kind == RpcKind.STANDING && troubles.getOrDefault(name, "").startsWith(REFUSAL);
    if (!stillRefuses && troubles.remove(name) != null) {
      LOG.log(Level.INFO, "The replica " + name + " answers");
    }
  }
}
