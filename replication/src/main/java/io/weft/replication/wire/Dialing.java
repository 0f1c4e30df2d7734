package io.weft.replication.wire;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How this replica reaches the others, and which of them it cannot. Any thread may call. */
public final class Dialing {
  static final String USER = "replica";

  private static final Logger LOG = System.getLogger("io.weft.replication");

  final Settings settings;
  final long patienceMillis;

  private final Map<String, String> troubles = new ConcurrentHashMap<>();

  /** A replica calls with the key and the trusted certificates of its node. */
  public Dialing(Settings node) {
    patienceMillis = 5 * node.get(ReplicaSettings.ELECTION_TIMEOUT);
    settings =
        node.with(ClientSettings.USER, USER)
            .with(ClientSettings.PASSWORD, node.get(ReplicaSettings.SECRET))
            .with(ClientSettings.CONNECT_TIMEOUT, Long.toString(patienceMillis));
  }

  public Contact contact(String name, Endpoint address) {
    return new Contact(this, name, address);
  }

  /** Logs a trouble, unless it is the one that was last logged of that replica. */
  void onTrouble(String name, String reason) {
    if (!reason.equals(troubles.put(name, reason))) {
      LOG.log(Level.WARNING, "No answer from the replica " + name + ". " + reason);
    }
  }

  void onAnswer(String name) {
    if (troubles.remove(name) != null) {
      LOG.log(Level.INFO, "The replica " + name + " answers");
    }
  }
}
