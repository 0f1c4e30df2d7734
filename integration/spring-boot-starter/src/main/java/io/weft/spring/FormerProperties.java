package io.weft.spring;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.RedeliverySettings;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Translates {@code spring.artemis.*} and {@code spring.activemq.*} properties into Weft's. */
final class FormerProperties {
  private static final Logger LOG = System.getLogger("io.weft.spring");
  private static final String ARTEMIS = "spring.artemis";
  private static final String CLASSIC = "spring.activemq";
  private static final String DEFAULT_PORT = "61616";
  private static final String DEFAULT_BROKER = "tcp://localhost:" + DEFAULT_PORT;
  private static final String DEFAULT_FOLDER = "weft-data-spring";
  private static final int DEFAULT_SESSIONS = 500;

  private final PropertyLookup lookup;
  private final Set<ConfigurationPropertyName> consulted = new HashSet<>();
  private final Map<PropertyKey, String> translated = new HashMap<>();
  private final Set<PropertyKey> disputed = new HashSet<>();
  private boolean asksToEmbed;

  FormerProperties(PropertyLookup lookup) {
    this.lookup = lookup;
    readArtemis();
    readClassic();
    for (String prefix : List.of(ARTEMIS, CLASSIC)) {
      text(prefix + ".user")
          .ifPresent(user -> put(PropertyKey.ofClient(ClientSettings.USER), user));
      text(prefix + ".password")
          .ifPresent(password -> put(PropertyKey.ofClient(ClientSettings.PASSWORD), password));
      text(prefix + ".ssl.bundle").ifPresent(bundle -> put(PropertyKey.SSL_BUNDLE, bundle));
      readPool(prefix + ".pool.");
    }
  }

  Optional<String> get(PropertyKey key) {
    if (disputed.contains(key)) {
      throw new IllegalArgumentException(
          ARTEMIS
              + ".* and "
              + CLASSIC
              + ".* disagree on "
              + key.name()
              + "; set that, or remove one of them");
    }
    return Optional.ofNullable(translated.get(key));
  }

  /** Whether a property says explicitly that the former broker was embedded. */
  boolean asksToEmbed() {
    return asksToEmbed;
  }

  /**
   * Warns once of the properties that mean nothing to Weft, and refuses any that is about security.
   */
  void reportUnused() {
    List<String> unused =
        Stream.of(ARTEMIS, CLASSIC)
            .flatMap(prefix -> lookup.namesUnder(prefix).stream())
            .filter(name -> !consulted.contains(name))
            .map(ConfigurationPropertyName::toString)
            .toList();
    lookup.refuseSecurity(ARTEMIS, consulted);
    lookup.refuseSecurity(CLASSIC, consulted);
    if (!unused.isEmpty()) {
      LOG.log(Level.WARNING, "These properties mean nothing to Weft: " + String.join(", ", unused));
    }
  }

  private void readArtemis() {
    String mode = text(ARTEMIS + ".mode").orElse("").strip().toLowerCase(Locale.ROOT);
    if (!List.of("", "native", "embedded").contains(mode)) {
      throw new IllegalArgumentException(ARTEMIS + ".mode must be native or embedded");
    }
    Optional<String> url = text(ARTEMIS + ".broker-url");
    // Unless they count, host and port are left unread, and so are named in the warning.
    if (url.isEmpty()
        && !mode.equals("embedded")
        && lookup.text(PropertyKey.URL.name()).isEmpty()) {
      url = urlOfHostAndPort();
    }
    boolean mayEmbed = flag(ARTEMIS + ".embedded.enabled", true);
    // Boot gives a user only to a broker in another process.
    boolean remote = url.isPresent() || !mayEmbed || text(ARTEMIS + ".user").isPresent();
    if (mode.isEmpty() ? remote : mode.equals("native")) {
      put(PropertyKey.URL, url.orElse(DEFAULT_BROKER));
    }
    boolean persistent = flag(ARTEMIS + ".embedded.persistent", false);
    asksToEmbed |=
        mode.equals("embedded") || persistent || flag(ARTEMIS + ".embedded.enabled", false);
    if (persistent) {
      // Use a subfolder: Weft can neither read Artemis's journal nor share a folder with it.
      put(
          PropertyKey.ofNode(NodeSettings.DATA),
          text(ARTEMIS + ".embedded.data-directory")
              .map(directory -> Path.of(directory, "weft").toString())
              .orElse(DEFAULT_FOLDER));
    }
  }

  private Optional<String> urlOfHostAndPort() {
    Optional<String> host = text(ARTEMIS + ".host").map(String::strip);
    Optional<String> port = text(ARTEMIS + ".port").map(String::strip);
    if (host.isEmpty() && port.isEmpty()) {
      return Optional.empty();
    }
    String name = host.orElse("localhost");
    boolean isBareIpv6 = name.matches("[^\\[]*:.*:.*");
    String address = (isBareIpv6 ? "[" + name + "]" : name) + ":" + port.orElse(DEFAULT_PORT);
    try {
      return Optional.of(Endpoint.parse("tcp", address).toString());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "%s.host must be only a host's name or address, and %s.port a number up to 65535"
              .formatted(ARTEMIS, ARTEMIS),
          e);
    }
  }

  private void readClassic() {
    boolean enabled = flag(CLASSIC + ".embedded.enabled", true);
    boolean inMemory = flag(CLASSIC + ".in-memory", true);
    asksToEmbed |=
        flag(CLASSIC + ".embedded.enabled", false) || flag(CLASSIC + ".in-memory", false);
    text(CLASSIC + ".broker-url")
        .or(() -> enabled && inMemory ? Optional.empty() : Optional.of(DEFAULT_BROKER))
        .ifPresent(url -> put(PropertyKey.URL, url));
    value(CLASSIC + ".send-timeout", Duration.class)
        .ifPresent(timeout -> put(PropertyKey.ofClient(ClientSettings.SEND_TIMEOUT), timeout));
    value(CLASSIC + ".non-blocking-redelivery", Boolean.class)
        .ifPresent(on -> put(PropertyKey.ofClient(RedeliverySettings.NON_BLOCKING), on));

    Optional<String> trusted = text(CLASSIC + ".packages.trusted");
    // Classic's own default list is java.lang, and packages that only Classic uses.
    value(CLASSIC + ".packages.trust-all", Boolean.class)
        .map(all -> all ? "*" : trusted.orElse("java.lang"))
        .or(() -> trusted)
        .ifPresent(
            list -> put(PropertyKey.ofClient(ClientSettings.DESERIALIZATION_ALLOW_LIST), list));
  }

  private void readPool(String prefix) {
    if (!flag(prefix + "enabled", false)) {
      return;
    }
    put(PropertyKey.POOL_ENABLED, true);
    // The former provider's pool shares a connection between borrowers, and bounds their sessions;
    // ours lends it to one at a time. The same number of connections would let one listener starve
    // every sender.
    long connections = value(prefix + "max-connections", Integer.class).orElse(1);
    int sessions =
        value(prefix + "max-sessions-per-connection", Integer.class)
            .filter(count -> count > 0)
            .orElse(DEFAULT_SESSIONS);
    put(PropertyKey.POOL_MAX_CONNECTIONS, Math.min(connections * sessions, Integer.MAX_VALUE));
    Optional<Duration> wait = time(prefix + "block-if-full-timeout");
    (flag(prefix + "block-if-full", true) ? wait : Optional.of(Duration.ZERO))
        .ifPresent(time -> put(PropertyKey.POOL_MAX_WAIT, time));
    time(prefix + "idle-timeout").ifPresent(time -> put(PropertyKey.POOL_IDLE_TIMEOUT, time));
  }

  private void put(PropertyKey key, Object value) {
    String earlier = translated.put(key, value.toString());
    if (earlier != null && !earlier.equals(value.toString())) {
      disputed.add(key);
    }
  }

  /**
   * Reads a duration. A negative one means no limit to the former pool, and leaves Weft's default
   * in force.
   */
  private Optional<Duration> time(String name) {
    return value(name, Duration.class).filter(time -> !time.isNegative());
  }

  private boolean flag(String name, boolean byDefault) {
    return value(name, Boolean.class).orElse(byDefault);
  }

  private <T> Optional<T> value(String name, Class<T> type) {
    consulted.add(ConfigurationPropertyName.of(name));
    return lookup.value(name, type);
  }

  private Optional<String> text(String name) {
    consulted.add(ConfigurationPropertyName.of(name));
    return lookup.text(name);
  }
}
