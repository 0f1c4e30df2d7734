package io.weft.node.hello;

import io.weft.core.access.Credential;
import io.weft.core.access.UserAccount;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.hello.Scram;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.Initiator;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of logins. It does nothing slow, since the client does the hashing. Owned by the
 * handshake listener's thread.
 */
final class Authenticator {
  /**
   * The longest that a proof waits to be checked: longer than any one throttle delay, and shorter
   * than a client's default {@code connectTimeout}.
   */
  private static final long LONGEST_WAIT_MILLIS = 6000;

  private static final String WRONG = "the user name or the password is wrong";

  private final LoginThrottle throttle = new LoginThrottle();
  private final Users users;
  private final RateLimitedLog rateLimitedLog;

  /** A client's SCRAM proof that waits to be checked. */
  record Attempt(
      LoginThrottle.Source source, Scram scram, HandshakeMessage.Proof proof, long since) {}

  /**
   * The result of a login.
   *
   * @param account null if the client is refused
   */
  record Verdict(HandshakeMessage answer, @Nullable UserAccount account) {}

  Authenticator(Users users, RateLimitedLog rateLimitedLog) {
    this.users = users;
    this.rateLimitedLog = rateLimitedLog;
  }

  static long now() {
    return Math.floorDiv(System.nanoTime(), 1_000_000);
  }

  boolean needsLogin() {
    return users.areRequired();
  }

  HandshakeMessage.Challenge challenge(String user) {
    Credential credential = DecoyCredentials.credentialOf(user, users.find(user));
    return new HandshakeMessage.Challenge(
        credential.iterations(), credential.salt(), Scram.random(Scram.NONCE_BYTES));
  }

  /** Milliseconds until {@link #judge} may be called. */
  long delay(Attempt attempt, long now) {
    return Math.min(
        throttle.delay(attempt.source, now),
        Math.max(0, attempt.since + LONGEST_WAIT_MILLIS - now));
  }

  int suspicion(Attempt attempt, long now) {
    return throttle.suspicion(attempt.source, now);
  }

  Verdict judge(Attempt attempt, String peer, long now) {
    String user = attempt.source.user();
    if (throttle.delay(attempt.source, now) > 0) {
      String busy = "too many logins have failed for this user or address; try again later";
      ProcessMetric.LOGINS_PUT_OFF.add(1);
      refuse("put off", user, peer, busy);
      return new Verdict(new HandshakeMessage.Refusal(busy), null);
    }
    UserAccount account = users.find(user);
    Credential usual = DecoyCredentials.credentialOf(user, account);
    Credential credential =
        users.secretChange().choose(usual, attempt.scram, attempt.proof.bytes());
    if (attempt.scram.isProof(attempt.proof.bytes(), credential) && account != null) {
      throttle.succeed(attempt.source);
      users.audit().recordLogin(Initiator.client(user, peer), "password");
      return new Verdict(
          new HandshakeMessage.Admitted(attempt.scram.signature(credential.serverKey())), account);
    }
    throttle.fail(attempt.source, now);
    if (account == null) {
      return deny(user, peer, WRONG, "there is no such user");
    }
    boolean hasPassword = account.credential() != null;
    return deny(user, peer, WRONG, hasPassword ? "the password is wrong" : "it has no password");
  }

  /**
   * Authenticates a client that has no password, by its certificate.
   *
   * @param certified the name in its verified certificate, if it has one
   */
  Verdict judge(HandshakeMessage.Claim claim, @Nullable String certified, String peer) {
    if (users.secretChange().isSecretOptional()) {
      return new Verdict(new HandshakeMessage.Admitted(new byte[0]), UserAccount.TRUSTED);
    }
    if (certified == null || !users.acceptCertificates()) {
      return deny(claim.user(), peer, "a user name and a password are needed", "no password came");
    }
    UserAccount account = users.find(certified);
    if (account != null && (claim.user().isEmpty() || claim.user().equals(certified))) {
      users.audit().recordLogin(Initiator.client(certified, peer), "certificate");
      return new Verdict(new HandshakeMessage.Admitted(new byte[0]), account);
    }
    String reason =
        account == null
            ? "the certificate's name is not a user's, and no password came"
            : "the certificate is another user's, and no password came";
    return deny(claim.user().isEmpty() ? certified : claim.user(), peer, reason, reason);
  }

  private Verdict deny(String user, String peer, String told, String logged) {
    ProcessMetric.LOGINS_FAILED.add(1);
    refuse("login", user, peer, logged);
    return new Verdict(new HandshakeMessage.Denied(told), null);
  }

  private void refuse(String subject, String user, String peer, String reason) {
    rateLimitedLog.warn(
        subject, "Refused the login of " + Printable.quote(user) + " from " + peer + ": " + reason);
    users.audit().recordRefusal(Initiator.client(user, peer), AuditEvent.of("login"), reason);
  }
}
