package io.weft.core.settings;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a node is, and how to reach it.
 *
 * @param scheme in lower case: weft, rdma, shm, tcp or vm
 * @param host without brackets; for vm, the node's name
 * @param port 0 for vm, or to listen on any free port
 */
public record Endpoint(String scheme, String host, int port) {
  public static final int DEFAULT_PORT = 7650;

  private static final String VM = "vm";

  private static final List<String> SCHEMES = List.of("weft", "rdma", "shm", "tcp", VM);
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.-]{1,255}");
  private static final Pattern IPV6 =
      Pattern.compile("\\[(\\p{XDigit}*:[\\p{XDigit}:.]{1,44}(?:%[\\w.-]{1,32})?)](:.*)?");

  /**
   * Reads {@code host}, {@code host:port} or {@code [IPv6]:port}; for vm, a name.
   *
   * @throws IllegalArgumentException with the cause, but never the text, which may hold a password
   */
  public static Endpoint parse(String scheme, String hostAndPort) {
    String known = knownScheme(scheme);
    String text = hostAndPort.strip();
    Setting.require(text.indexOf('@') < 0, "A user name or password cannot be put before the host");
    if (known.equals(VM)) {
      Setting.require(
          NAME.matcher(text).matches(),
          "An embedded node needs a name of letters, digits, '.', '_' and '-', as in vm://orders");
      return new Endpoint(VM, text, 0);
    }
    if (text.startsWith("[")) {
      Matcher ipv6 = IPV6.matcher(text);
      Setting.require(ipv6.matches(), "The IPv6 address is malformed; write it as in [::1]:7650");
      return new Endpoint(known, ipv6.group(1), parsePort(text.substring(ipv6.end(1) + 1)));
    }
    int colon = text.indexOf(':');
    Setting.require(
        colon == text.lastIndexOf(':'), "An IPv6 address needs brackets, as in [::1]:7650");
    String host = colon < 0 ? text : text.substring(0, colon);
    Setting.require(!host.isEmpty(), "The host is missing; write it as in localhost:7650");
    Setting.require(
        NAME.matcher(host).matches(), "A host may hold only letters, digits, '.', '_' and '-'");
    return new Endpoint(known, host, parsePort(text.substring(host.length())));
  }

  private static String knownScheme(String scheme) {
    String lower = scheme.toLowerCase(Locale.ROOT);
    if (lower.matches("(auto\\+)?nio|auto")) {
      return "tcp";
    }
    if (lower.matches("([a-z]{1,4}\\+){0,2}(ssl|tls)|amqps|amqpwss|wss|https")) {
      throw new IllegalArgumentException(
          "The scheme "
              + Printable.quote(scheme)
              + " asks for another protocol over TLS. Use ssl://, or weft:// with sslEnabled=true");
    }
    if (!SCHEMES.contains(lower)) {
      throw new IllegalArgumentException(
          "The scheme "
              + (lower.matches("[a-z+]{1,16}") ? Printable.quote(scheme) + " " : "")
              + "is unknown; use one of "
              + String.join(", ", SCHEMES));
    }
    return lower;
  }

  private static int parsePort(String afterHost) {
    if (afterHost.isEmpty()) {
      return DEFAULT_PORT;
    }
    int port = afterHost.matches(":\\d{1,5}") ? Integer.parseInt(afterHost.substring(1)) : -1;
    Setting.require(
        port >= 0 && port <= 65_535, "The port must be a number up to 65535; options follow a '?'");
    return port;
  }

  /** Whether the node runs inside this JVM. */
  public boolean isEmbedded() {
    return scheme.equals(VM);
  }

  /** Whether the host is a name, which may later resolve to another address. */
  public boolean canMove() {
    return !isEmbedded() && !host.matches("(?i)localhost|[\\d.]+|.*:.*");
  }

  /** Whether the host stands for every interface, so that it cannot be connected to. */
  public boolean isWildcard() {
    return host.matches("0\\.0\\.0\\.0|[0:]*::[0:]*");
  }

  /** As {@link #parse} reads it. */
  public String hostAndPort() {
    return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
  }

  @Override
  public String toString() {
    if (isEmbedded()) {
      return "vm://" + host;
    }
    return scheme + "://" + hostAndPort();
  }
}
