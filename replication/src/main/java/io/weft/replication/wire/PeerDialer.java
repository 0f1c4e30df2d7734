package io.weft.replication.wire;

import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;

/**
 * Creates the clients for the other replicas, and tracks which replicas are unreachable. Any thread
 * may call.
 */
public final class PeerDialer {

  private static final Logger LOG = System.getLogger("io.weft.replication");

  final PeerAccess access;
  final long patienceMillis;

  private final Settings settings;

  /** The replicas that were last reached without TLS, each with the reason. */
  private final Map<String, String> plain = new ConcurrentHashMap<>();

  private final Map<String, String> troubles = new ConcurrentHashMap<>();

  /** A replica may refuse one group's calls, and answer another's or a question for its status. */
  private final Map<Call, String> refusals = new ConcurrentHashMap<>();

  private final Map<String, Long> heardAt = new ConcurrentHashMap<>();
  private volatile long expectedSince = System.nanoTime();

  private record Call(String name, long group) {}

  /**
   * Takes the node's settings, so that a replica connects with its node's key and trusted
   * certificates.
   */
  public PeerDialer(Settings node) {
    patienceMillis = 5 * node.get(ReplicaSettings.ELECTION_TIMEOUT);
    access = new PeerAccess(node);
    settings =
        node.with(ClientSettings.USER, PeerAccess.USER)
            .with(ClientSettings.PASSWORD, node.get(ReplicaSettings.SECRET))
            .with(ClientSettings.CONNECT_TIMEOUT, Long.toString(patienceMillis));
  }

  public PeerClient newClient(String name, Endpoint address) {
    return new PeerClient(this, name, address);
  }

  /** Connects and logs in. The exception's message is for users. */
  ClientLink dial(String name, Endpoint address, boolean mayLackSecret) throws IOException {
    DialState.Purpose purpose =
        mayLackSecret ? DialState.Purpose.REPLICATE_UNPROVEN : DialState.Purpose.REPLICATE;
    try {
      ClientLink link = logIn(address, settings, purpose);
      if (plain.remove(name) != null) {
        LOG.log(Level.INFO, "This replica now calls the replica " + name + " with TLS");
      }
      return link;
    } catch (SSLException e) {
      if (!access.isTlsOptional()) {
        throw e;
      }
      return dialPlain(name, address, purpose, Printable.reason(e));
    }
  }

  /**
   * Follows any failure of TLS, a refused certificate too. Followers do not call each other, so a
   * wrong trust store would otherwise show only when the leader stops, as an outage.
   */
  private ClientLink dialPlain(String name, Endpoint address, DialState.Purpose purpose, String why)
      throws IOException {
    ClientLink link;
    try {
      link = logIn(address, settings.with(TlsSettings.SSL_ENABLED, "false"), purpose);
    } catch (IOException e) {
      throw new IOException(why + " Without TLS: " + Printable.reason(e), e);
    }
    if (!why.equals(plain.put(name, why))) {
      LOG.log(Level.WARNING, "This replica calls the replica " + name + " without TLS. " + why);
    }
    return link;
  }

  private static ClientLink logIn(Endpoint address, Settings own, DialState.Purpose purpose)
      throws IOException {
    try {
      return Dialer.dial(address, own, new DialState(purpose));
    } catch (LoginDeniedException e) {
      throw new IOException(
          e.getMessage() + " Give all replicas the same replicaSecret and sslEnabled.", e);
    }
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

  /** Logs a refusal, unless it is the same as the last one of that group's calls. */
  void onRefusal(String name, long group, String reason) {
    troubles.remove(name);
    if (!reason.equals(refusals.put(new Call(name, group), reason))) {
      LOG.log(Level.WARNING, "No answer from the replica " + name + ". " + reason);
    }
  }

  /** Notes a successful call. */
  void onAnswer(String name, long group) {
    boolean hadRefused = !refusals.isEmpty() && refusals.remove(new Call(name, group)) != null;
    if (troubles.remove(name) != null || hadRefused) {
      LOG.log(Level.INFO, "The replica " + name + " answers");
    }
  }
}
