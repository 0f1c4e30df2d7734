package io.weft.replication.wire;

import io.weft.core.access.Credential;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.node.access.SecretChange;
import io.weft.node.access.Users;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;

/**
 * What a replica asks of the others: the secret and TLS, and the exceptions that let either be
 * changed one replica at a time. Any thread may call.
 */
final class PeerAccess {
  static final String USER = "replica";

  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final int SHORTEST_SECRET = 16;
  private static final Duration LONGEST_OPTIONAL = Duration.ofDays(1);
  private static final String REMEDY =
      " Give all replicas the same replicaSecret, of 16 or more random characters, such as the output of: openssl rand -hex 16";

  private final Settings settings;
  private final String secret;
  private final String alternate;
  private final Instant optionalUntil;

  PeerAccess(Settings settings) {
    this.settings = settings;
    secret = settings.get(ReplicaSettings.SECRET);
    alternate = settings.get(ReplicaSettings.ALTERNATE_SECRET);
    optionalUntil = settings.get(ReplicaSettings.SECRET_OPTIONAL_UNTIL);
  }

  boolean hasSecret() {
    return !secret.isEmpty();
  }

  /** Whether a replica without a secret is still accepted, although this one has one. */
  boolean isSecretOptional() {
    return Instant.now().isBefore(optionalUntil);
  }

  /** Whether a replica without TLS is accepted, although this one has TLS. */
  boolean isTlsOptional() {
    return settings.get(TlsSettings.SSL_ENABLED) && settings.get(ReplicaSettings.ALLOW_PLAIN);
  }

  /** Throws, with a message for users, if a replica must not listen on this address. */
  void check(InetSocketAddress bind) throws IOException {
    if (hasSecret()) {
      refuseIf(secret.length() < SHORTEST_SECRET, "The replicas' secret is too short." + REMEDY);
    } else {
      checkWithoutSecret(bind);
    }
    refuseIf(
        !alternate.isEmpty() && alternate.length() < SHORTEST_SECRET,
        "replicaAlternateSecret is too short. It needs 16 or more random characters.");
    refuseIf(
        optionalUntil.isAfter(Instant.now().plus(LONGEST_OPTIONAL)),
        "replicaSecretOptionalUntil is more than a day ahead, and until then anyone could pose as a replica. Give an earlier time.");
    refuseIf(
        isSecretOptional() && hasUsers(),
        "replicaSecretOptionalUntil would let anyone bypass the login. Give the group its secret first, and its users afterwards.");
    refuseIf(
        isTlsOptional() && settings.get(TlsSettings.NEED_CLIENT_AUTH),
        "allowPlainReplicas would let callers get round needClientAuth. Use wantClientAuth until all replicas have TLS.");
  }

  private void checkWithoutSecret(InetSocketAddress bind) throws IOException {
    refuseIf(
        hasUsers(),
        "Without a secret, the replicas' port would let anyone bypass the login." + REMEDY);
    refuseIf(
        !bind.isUnresolved() && !bind.getAddress().isLoopbackAddress(),
        "Beyond loopback, anyone could pose as a replica, so the replicas need a secret even with allowAnonymous. A group that runs without one can get it one replica at a time, with replicaSecretOptionalUntil."
            + REMEDY);
    refuseIf(!alternate.isEmpty(), "replicaAlternateSecret needs a replicaSecret." + REMEDY);
    refuseIf(isSecretOptional(), "replicaSecretOptionalUntil needs a replicaSecret." + REMEDY);
  }

  private boolean hasUsers() {
    return !settings.get(NodeSettings.USERS).isEmpty();
  }

  private static void refuseIf(boolean isWrong, String reason) throws IOException {
    if (isWrong) {
      throw new IOException(reason);
    }
  }

  /** Logs each exception that is in force, so that none is forgotten. */
  void warnOfExceptions() {
    if (isSecretOptional()) {
      LOG.log(
          Level.WARNING,
          "Until " + optionalUntil + ", anyone who reaches the replicas' port can pose as one");
    }
    if (!alternate.isEmpty()) {
      LOG.log(
          Level.WARNING,
          "This replica accepts two secrets. Remove replicaAlternateSecret once the change is done");
    }
    if (isTlsOptional()) {
      LOG.log(
          Level.WARNING,
          "This replica also talks to replicas without TLS. Remove allowPlainReplicas once all have it");
    }
  }

  /** The settings of the replicas' port, whose clients are the other replicas. */
  Settings ofPort() {
    return settings.with(TlsSettings.ALLOW_PLAIN_CLIENTS, Boolean.toString(isTlsOptional()));
  }

  /** Who may log in at the replicas' port. */
  Users users() {
    if (!hasSecret()) {
      return Users.NONE;
    }
    // A secret is too long to guess, and a slow hash would slow an election.
    Credential first = Credential.of(secret, Credential.FEWEST_ITERATIONS);
    Credential second = alternate.isEmpty() ? null : first.withPassword(alternate);
    return Users.only(USER, first, new SecretChange(second, optionalUntil));
  }
}
