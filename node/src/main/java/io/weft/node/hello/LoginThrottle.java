package io.weft.node.hello;

import io.weft.core.hello.LruMap;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.Objects;

/**
 * Slows down password guessing. Each failure delays the next check for its address and for its user
 * name, twice as long as the last did. The check is delayed and not just the answer, so parallel
 * connections gain nothing.
 *
 * <p>A user at an address from which they have logged in waits only for failures of that same pair,
 * so an attacker elsewhere cannot lock them out. Times are in milliseconds. Not thread-safe.
 */
public final class LoginThrottle {
  static final long FIRST_DELAY = 25;
  static final long LONGEST_FOR_ADDRESS = 4000;

  /** Shorter than for an address, so that one guesser leaves the name free most of the time. */
  static final long LONGEST_FOR_NAME = 1000;

  static final long FORGIVEN_AFTER = 600_000;
  static final int CAPACITY = 4096;

  private final LruMap<String, Failures> addresses = new LruMap<>(CAPACITY);
  private final LruMap<String, Failures> names = new LruMap<>(CAPACITY);
  private final LruMap<Source, Failures> familiar = new LruMap<>(CAPACITY);

  /** The user name and network of a login attempt. */
  public record Source(String user, String network) {
    public static Source of(String user, InetAddress address) {
      return new Source(user, networkOf(address));
    }
  }

  private record Failures(int count, long last) {
    static final Failures NONE = new Failures(0, 0);

    int countAt(long now) {
      return now - last < FORGIVEN_AFTER ? count : 0;
    }

    long delay(long now, long longest) {
      return count == 0
          ? 0
          : Math.max(0, last + Math.min(longest, FIRST_DELAY << Math.min(count - 1, 16)) - now);
    }

    Failures plusOne(long now) {
      return new Failures(countAt(now) + 1, now);
    }
  }

  /**
   * The key for an address: all of an IPv4 address, or the /64 of an IPv6 one, since one host can
   * own a whole /64.
   */
  static String networkOf(InetAddress address) {
    byte[] bytes = address.getAddress();
    return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 8));
  }

  /** How long a check must still wait. */
  public long delay(Source source, long now) {
    Failures own = familiar.get(source);
    return own != null
        ? own.delay(now, LONGEST_FOR_ADDRESS)
        : Math.max(
            find(addresses, source.network).delay(now, LONGEST_FOR_ADDRESS),
            find(names, source.user).delay(now, LONGEST_FOR_NAME));
  }

  /**
   * The number of recent failures from the source's network. Of the checks that are due, those with
   * the fewest go first.
   */
  int suspicion(Source source, long now) {
    return find(addresses, source.network).countAt(now);
  }

  public void fail(Source source, long now) {
    addresses.put(source.network, find(addresses, source.network).plusOne(now));
    names.put(source.user, find(names, source.user).plusOne(now));
    Failures own = familiar.get(source);
    if (own != null) {
      familiar.put(source, own.plusOne(now));
    }
  }

  /**
   * Records a successful login. It clears no failures, or a user's logins would reset the delay for
   * an attacker at the same address.
   */
  public void succeed(Source source) {
    if (familiar.get(source) == null) {
      familiar.put(source, Failures.NONE);
    }
  }

  private static Failures find(LruMap<String, Failures> records, String key) {
    return Objects.requireNonNullElse(records.get(key), Failures.NONE);
  }
}
