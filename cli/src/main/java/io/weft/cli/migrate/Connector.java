package io.weft.cli.migrate;

import io.weft.cli.config.SettingNames;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Classic {@code transportConnector} or an Artemis {@code acceptor}. The options of its URL
 * become children of its element.
 */
record Connector(Element element, String scheme, String host, String port) {
  private static final Pattern URL =
      Pattern.compile(
          "(?s)([\\w+]+):(?://)?((?:[$#]\\{[^}]*}|\\[[^]]*]|[^:/?])*)(?::([^/?]*))?[^?]*(?:\\?(.*))?");
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final String IP_ADDRESS =
      OCTET + "(\\." + OCTET + "){3}|\\[[\\p{XDigit}.]*:[\\p{XDigit}:.]*]";

  /** Carries over the address of the one connector that the node takes, and reports the others. */
  static Optional<Connector> choose(List<Connector> all, NodeDraft node) {
    Optional<Connector> chosen =
        all.stream().filter(Connector::servesJms).min(Comparator.comparing(each -> !each.isTls()));
    for (Connector each : all) {
      if (chosen.filter(each::equals).isPresent()) {
        each.carryAddress(node);
      } else if (each.scheme.equals("vm")) {
        each.element.reject(
            "A node in the application's own JVM takes its settings from a vm:// URL.");
      } else if (each.servesJms()) {
        each.element.reject(
            "A node has one port. Point these clients at the one that is carried over.");
      } else {
        each.element.reject(
            "Weft serves only its own JMS client. Move these clients to it, or keep a broker for them.");
      }
    }
    return chosen;
  }

  /** Reads a connector's URL, or reports why not. */
  static Optional<Connector> parse(Element element, Element url) {
    Matcher parts = URL.matcher(url.takeText());
    if (!parts.matches() || url.raw().matches("(?s)[^?]*@.*")) {
      element.reject(
          "Its URL cannot be read. Give any placeholder with -D, or set bind and port yourself.");
      return Optional.empty();
    }
    for (String option : Objects.requireNonNullElse(parts.group(4), "").split("[&;]", -1)) {
      String[] pair = option.strip().split("=", 2);
      if (pair.length == 2) {
        element.add(pair[0].replaceFirst("^transport\\.", ""), decoded(pair[1]));
      } else if (!option.isBlank()) {
        element.note("Its URL has an option without a value, which is left out.");
      }
    }
    return Optional.of(
        new Connector(
            element,
            parts.group(1).toLowerCase(Locale.ROOT),
            parts.group(2),
            Objects.requireNonNullElse(parts.group(3), "61616")));
  }

  private static String decoded(String value) {
    return value.matches("(?s).*%(?!\\p{XDigit}{2}).*")
        ? value
        : URLDecoder.decode(value, StandardCharsets.UTF_8);
  }

  private boolean servesJms() {
    return scheme.matches("(auto|tcp|nio|ssl)(\\+nio)?(\\+ssl)?")
        && element.peek("protocols").matches("(?is)|.*(CORE|OPENWIRE).*");
  }

  /** A value that is not clearly false counts as true, so that TLS is never lost. */
  boolean isTls() {
    return scheme.endsWith("ssl") || !element.peek("sslEnabled").matches("(?i)|false");
  }

  private void carryAddress(NodeDraft node) {
    element
        .add("port", port)
        .read()
        .matching("\\d+", "a number")
        .ifPresent(value -> node.set(SettingNames.PORT, value, element));
    Optional<String> address = element.add("host", host).read().value();
    if (host.matches(IP_ADDRESS) && !host.matches("127\\..*|\\[::1]")) {
      node.expose(host, element);
    } else if (host.matches(IP_ADDRESS)) {
      node.set(SettingNames.BIND, host, element);
    } else if (address.isPresent() && !host.equalsIgnoreCase("localhost")) {
      element.note(
          "A host's name is not looked up, so the node listens on loopback. Give it users, and set bind.");
    }
    if (scheme.startsWith("auto")
        || !element.items("protocols").stream()
            .allMatch(each -> each.matches("(?i)CORE|OPENWIRE"))) {
      element.note("On this port Weft serves only its own JMS client, and no AMQP, MQTT or STOMP.");
    }
    Stream.of("maximumConnections", "connectionsAllowed")
        .flatMap(key -> element.number(key).stream())
        .filter(most -> most > 0)
        .forEach(most -> node.set(LimitSettings.MAX_CONNECTIONS, most, element));
    carryFrameSize(node);
  }

  /**
   * Classic ships with a limit that few nodes' heaps could honour, so only one below Weft's default
   * is taken.
   */
  private void carryFrameSize(NodeDraft node) {
    String size = element.peek("wireFormat.maxFrameSize");
    if (size.matches("\\d{1,18}")
        && Long.parseLong(size) > Settings.DEFAULTS.get(NodeSettings.MAX_MESSAGE_SIZE)) {
      element
          .one("wireFormat.maxFrameSize")
          .ifPresent(
              given ->
                  given.reject(
                      "A message may have 64 MiB, or an eighth of the node's heap. For more, set maxMessageSize and raise -Xmx."));
    } else {
      node.setSize(NodeSettings.MAX_MESSAGE_SIZE, element.one("wireFormat.maxFrameSize"));
    }
  }
}
