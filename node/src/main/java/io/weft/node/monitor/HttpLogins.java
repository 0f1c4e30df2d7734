package io.weft.node.monitor;

import io.weft.core.access.Credential;
import io.weft.core.access.UserAccount;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.Initiator;
import io.weft.node.hello.DecoyCredentials;
import io.weft.node.hello.LoginThrottle;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks HTTP Basic logins against a node's users. Any thread except the node's may call.
 *
 * <p>One login is checked at a time, so guessing takes at most one processor. A remembered password
 * is behind the throttle too, or it could be guessed at the speed of the network.
 */
final class HttpLogins {
  static final long REMEMBERED_MILLIS = 60_000;

  private static final Pattern BASIC = Pattern.compile("(?i)Basic +([A-Za-z0-9+/]{1,8192})=*");

  private final ReentrantLock lock = new ReentrantLock(true);
  private final LoginThrottle throttle = new LoginThrottle();
  private final Map<String, Remembered> remembered = new HashMap<>();
  private final byte[] key = new byte[32];
  private final Users users;
  private final BiPredicate<Credential, String> slowCheck;
  private final LongSupplier millis;

  /** {@code audited} has the addresses from which this login is in the audit log. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Remembered(
      UserAccount account, byte[] digest, long since, Set<InetAddress> audited) {}

  HttpLogins(Users users) {
    this(users, Credential::matches, () -> Math.floorDiv(System.nanoTime(), 1_000_000));
  }

  HttpLogins(Users users, BiPredicate<Credential, String> slowCheck, LongSupplier millis) {
    this.users = users;
    this.slowCheck = slowCheck;
    this.millis = millis;
    new SecureRandom().nextBytes(key);
  }

  /** The account that an {@code Authorization} header proves. */
  UserAccount check(@Nullable String header, InetSocketAddress peer)
      throws HttpStatusException, InterruptedException {
    if (!users.areRequired()) {
      return UserAccount.TRUSTED;
    }
    String[] given = decode(header).split(":", 2);
    if (given.length < 2) {
      throw new HttpStatusException(401, "Log in as one of the node's users.");
    }
    InetAddress from = peer.getAddress();
    Initiator initiator = Initiator.http(given[0], peer);
    LoginThrottle.Source source = LoginThrottle.Source.of(given[0], from);
    Thread.sleep(delay(source));
    lock.lockInterruptibly();
    try {
      if (delay(source) > 0) {
        ProcessMetric.LOGINS_PUT_OFF.add(1);
        recordRefusal(initiator, "too many logins have failed for this user or address");
        throw new HttpStatusException(
            429, "Too many logins have failed for this user or address. Try again later.");
      }
      Remembered login = find(given[0], given[1]);
      if (login == null) {
        fail(source, from);
        recordRefusal(initiator, "the user name or the password is wrong");
        throw new HttpStatusException(401, "The user name or the password is wrong.");
      }
      throttle.succeed(source);
      if (login.audited().add(from)) {
        users.audit().recordLogin(initiator, "password");
      }
      return login.account();
    } finally {
      lock.unlock();
    }
  }

  private void recordRefusal(Initiator initiator, String reason) {
    users.audit().recordRefusal(initiator, AuditEvent.of("login"), reason);
  }

  private static String decode(@Nullable String header) {
    Matcher basic = BASIC.matcher(Objects.requireNonNullElse(header, ""));
    // Of all lengths, only one more than a multiple of four is not Base64.
    return basic.matches() && basic.group(1).length() % 4 != 1
        ? new String(Base64.getDecoder().decode(basic.group(1)), StandardCharsets.UTF_8)
        : "";
  }

  private long delay(LoginThrottle.Source source) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      return throttle.delay(source, millis.getAsLong());
    } finally {
      lock.unlock();
    }
  }

  private @Nullable Remembered find(String user, String password) {
    long now = millis.getAsLong();
    remembered
        .values()
        .removeIf(each -> each.account().isRevoked() || now - each.since() >= REMEMBERED_MILLIS);
    byte[] digest = Credential.hmac(key, password.getBytes(StandardCharsets.UTF_8));
    Remembered earlier = remembered.get(user);
    if (earlier != null && MessageDigest.isEqual(earlier.digest(), digest)) {
      return earlier;
    }
    UserAccount account = users.find(user);
    if (!slowCheck.test(DecoyCredentials.credentialOf(user, account), password)
        || account == null) {
      return null;
    }
    Remembered login = new Remembered(account, digest, now, new HashSet<>());
    remembered.put(user, login);
    return login;
  }

  private void fail(LoginThrottle.Source source, InetAddress from) {
    throttle.fail(source, millis.getAsLong());
    ProcessMetric.LOGINS_FAILED.add(1);
    System.getLogger("io.weft.node")
        .log(
            Level.WARNING,
            "Refused the HTTP login of "
                + Printable.quote(source.user())
                + " from "
                + from.getHostAddress());
  }
}
