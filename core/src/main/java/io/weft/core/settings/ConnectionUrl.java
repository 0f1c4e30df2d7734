package io.weft.core.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parsed connection URL, such as {@code weft://host:7650?callTimeout=5000} or {@code
 * (weft://a,weft://b)}.
 *
 * @param endpoints at least one, in the order given; a vm endpoint is always alone
 * @param warnings one for each option that is ignored or overridden
 */
public record ConnectionUrl(List<Endpoint> endpoints, Settings settings, List<String> warnings) {
  private static final int LONGEST = 16_384;
  private static final Pattern FAILOVER = Pattern.compile("(?i)^failover:(//)?\\s*");
  private static final Pattern LIST = Pattern.compile("(?s)\\((.*?)\\)\\s*/?(?:\\?(.*))?");

  /** Among options, a comma ends a node only if another follows. */
  private static final Pattern NEXT_NODE = Pattern.compile(",(?=\\s*[a-zA-Z+]{1,16}://)");

  /** ActiveMQ Classic's names for {@code tcp://} with {@code sslEnabled}. */
  private static final Pattern TLS_SCHEME = Pattern.compile("(?i)^(auto\\+)?(nio\\+)?(ssl|tls)://");

  public ConnectionUrl {
    endpoints = List.copyOf(endpoints);
    warnings = List.copyOf(warnings);
  }

  public static ConnectionUrl parse(String url) {
    return parse(url, Map.of());
  }

  /**
   * Reads a URL, and options that override its own.
   *
   * @throws IllegalArgumentException with the cause. Of the URL it repeats only a scheme or an
   *     option's name, since any other part of a mistyped URL may be a password.
   */
  public static ConnectionUrl parse(String url, Map<String, String> overrides) {
    String text = Printable.trim(url);
    Setting.require(!text.isEmpty(), "The URL is empty; write it as in weft://localhost:7650");
    Setting.require(text.length() <= LONGEST, "The URL has more than " + LONGEST + " characters");
    Matcher failover = FAILOVER.matcher(text);
    boolean persistent = failover.find();
    List<String> queries = new ArrayList<>();
    List<String> nodes = splitList(failover.replaceFirst(""), queries);
    List<Endpoint> endpoints = nodes.stream().map(ConnectionUrl::parseEndpoint).toList();
    boolean embedded = endpoints.stream().anyMatch(Endpoint::isEmbedded);
    Setting.require(!embedded || endpoints.size() == 1, "A failover list cannot hold vm://");

    UrlOptions options = new UrlOptions(embedded ? endpoints.get(0).host() : null);
    queries.forEach(options::addQuery);
    overrides.forEach(options::override);
    if (nodes.stream().anyMatch(TLS_SCHEME.asPredicate())) {
      options.askForTls(nodes.stream().allMatch(TLS_SCHEME.asPredicate()));
    }
    Settings settings = options.finish();
    return new ConnectionUrl(
        endpoints, persistent && !embedded ? keepTrying(settings) : settings, options.warnings());
  }

  /**
   * Returns this URL with a connection's own login. A null or empty user keeps the URL's user, and
   * then a null or empty password keeps the URL's password. A user that is given never gets the
   * URL's password.
   */
  public ConnectionUrl withLogin(@Nullable String user, @Nullable String password) {
    String secret = Objects.requireNonNullElse(password, "");
    Settings changed = settings;
    if (user != null && !user.isEmpty()) {
      changed = changed.with(ClientSettings.USER, user).with(ClientSettings.PASSWORD, secret);
    } else if (!secret.isEmpty()) {
      changed = changed.with(ClientSettings.PASSWORD, secret);
    }
    return new ConnectionUrl(endpoints, changed, warnings);
  }

  /** Applications that write {@code failover:} count on waiting for a node, at the start too. */
  private static Settings keepTrying(Settings settings) {
    String attempts = settings.get(ClientSettings.RECONNECT_ATTEMPTS).toString();
    return settings
        .withDefault(ClientSettings.RECONNECT_ATTEMPTS, attempts)
        .withDefault(ClientSettings.INITIAL_CONNECT_ATTEMPTS, attempts);
  }

  /** The options of each node and of the list all go to {@code queries}. */
  private static List<String> splitList(String text, List<String> queries) {
    RefusedUrls.check(text.replaceFirst("^\\(\\s*", ""));
    String nodes = text;
    if (text.startsWith("(")) {
      Matcher list = LIST.matcher(text);
      Setting.require(
          list.matches(), "Write a failover list as in (weft://a:7650,weft://b:7650)?option=value");
      nodes = list.group(1);
      queries.add(Objects.requireNonNullElse(list.group(2), ""));
    }
    List<String> endpoints = new ArrayList<>();
    for (String node : NEXT_NODE.split(nodes, -1)) {
      String[] parts = node.split("\\?", 2);
      for (String each : parts[0].split(",", -1)) {
        endpoints.add(Printable.trim(each));
      }
      queries.add(parts.length == 2 ? parts[1] : "");
    }
    return endpoints;
  }

  private static Endpoint parseEndpoint(String text) {
    Setting.require(
        !text.isEmpty(),
        "The list of nodes has an empty entry; remove the stray comma, or name a node");
    RefusedUrls.check(text);
    String[] parts = TLS_SCHEME.matcher(text).replaceFirst("tcp://").split("://", 2);
    Setting.require(parts.length == 2, "The scheme is missing; write it as in weft://host:7650");
    String address = parts[1].replaceFirst("/$", "");
    Setting.require(address.indexOf('/') < 0, "The URL cannot have a path after its host");
    Endpoint endpoint = Endpoint.parse(parts[0], address);
    Setting.require(
        endpoint.port() != 0 || endpoint.isEmbedded(),
        "The port cannot be 0; give the one that the node listens on");
    return endpoint;
  }
}
