package io.weft.node.hello;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognizes another protocol's client by its first bytes. */
final class ForeignProtocols {

  private static final Map<String, Pattern> OPENINGS =
      Map.of(
          "an Artemis (core protocol) client", opening("ARTEMIS|HORNETQ"),
          "an OpenWire (ActiveMQ Classic) client", opening("(.{4})?\\x01ActiveMQ"),
          "an AMQP client", opening("AMQP"),
          "a STOMP client", opening("(CONNECT|STOMP)\\r?\\n"),
          "an MQTT client", opening("\\x10.{1,4}\\x00(\\x04MQTT|\\x06MQIsdp)"),
          "an HTTP client", opening("(GET|HEAD|POST|PUT|DELETE|OPTIONS|PATCH|CONNECT|PRI) "));

  private ForeignProtocols() {}

  private static Pattern opening(String regex) {
    return Pattern.compile(regex, Pattern.DOTALL);
  }

  /** Names the client that opens with these bytes, such as "an AMQP client". */
  static Optional<String> name(byte[] first) {
    String text = new String(first, StandardCharsets.ISO_8859_1);
    return OPENINGS.entrySet().stream()
        .filter(each -> each.getValue().matcher(text).lookingAt())
        .map(Map.Entry::getKey)
        .findAny();
  }
}
