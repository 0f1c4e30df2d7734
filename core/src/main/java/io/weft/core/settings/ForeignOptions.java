package io.weft.core.settings;

import static java.util.Map.entry;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the options of Artemis, ActiveMQ Classic and Qpid JMS mean here. */
final class ForeignOptions {
  private static final String FOR_EVER = String.valueOf(Integer.MAX_VALUE);
  private static final String PRIORITY_IN_BUFFER = "messageprioritysupported|localmessagepriority";
  private static final Pattern PREFIXES = Pattern.compile("^((jms|failover|nested|transport)\\.)+");
  private static final Pattern SECURITY =
      Pattern.compile(
          "(?<!compre)ssl|tls|trust|keystore|keyalias|keypass|verifyhost|cipher|enabledprotocols|snihost|crl"
              + "|disabledprotocols|cert|sasl|auth|kerberos|credential|passw|secret|secur|crypt|token|deserial"
              + "|proxy|socks");

  /** Finds a {@code name=} inside another option's value, after a wrong separator. */
  private static final Pattern SWALLOWED = Pattern.compile("[?,\\s]([\\w.-]+)\\s*=");

  /** An allow list that no class is on. */
  private static final String NOTHING = "-";

  /** The system properties by which other providers limit deserialization. */
  private static final Map<Setting<?>, List<String>> CLASS_LISTS =
      Map.of(
          ClientSettings.DESERIALIZATION_ALLOW_LIST,
          List.of(
              "org.apache.activemq.SERIALIZABLE_PACKAGES",
              "org.apache.activemq.artemis.jms.deserialization.allowlist",
              "org.apache.activemq.artemis.jms.deserialization.whitelist",
              "org.apache.qpid.jms.deserialization.allow_list",
              "org.apache.qpid.jms.deserialization.white_list"),
          ClientSettings.DESERIALIZATION_DENY_LIST,
          List.of(
              "org.apache.activemq.artemis.jms.deserialization.denylist",
              "org.apache.activemq.artemis.jms.deserialization.blacklist",
              "org.apache.qpid.jms.deserialization.deny_list",
              "org.apache.qpid.jms.deserialization.black_list"));

  /** Weft's setting for each of the other providers' options, by {@link #key}. */
  private static final Map<String, Setting<?>> ALIASES =
      Map.ofEntries(
          entry("username", ClientSettings.USER),
          entry("keystore", TlsSettings.KEYS.path()),
          entry("keystorelocation", TlsSettings.KEYS.path()),
          entry("truststore", TlsSettings.TRUST.path()),
          entry("truststorelocation", TlsSettings.TRUST.path()),
          entry("verifyhostname", TlsSettings.VERIFY_HOST),
          entry("socket.verifyhostname", TlsSettings.VERIFY_HOST),
          entry("socket.enabledprotocols", TlsSettings.ENABLED_PROTOCOLS),
          entry("socket.enabledciphersuites", TlsSettings.ENABLED_CIPHER_SUITES),
          entry("connectiontimeout", ClientSettings.CONNECT_TIMEOUT),
          entry("connect-timeout-millis", ClientSettings.CONNECT_TIMEOUT),
          entry("requesttimeout", ClientSettings.CALL_TIMEOUT),
          entry("timeout", ClientSettings.SEND_TIMEOUT),
          entry("wireformat.maxinactivityduration", ClientSettings.CONNECTION_TTL),
          entry("amqp.idletimeout", ClientSettings.CONNECTION_TTL),
          entry("startupmaxreconnectattempts", ClientSettings.INITIAL_CONNECT_ATTEMPTS),
          entry("maxreconnectattempts", ClientSettings.RECONNECT_ATTEMPTS),
          entry("initialreconnectdelay", ClientSettings.RETRY_INTERVAL),
          entry("backoffmultiplier", ClientSettings.RETRY_INTERVAL_MULTIPLIER),
          entry("reconnectbackoffmultiplier", ClientSettings.RETRY_INTERVAL_MULTIPLIER),
          entry("maxreconnectdelay", ClientSettings.MAX_RETRY_INTERVAL),
          entry("alwayssyncsend", DeliverySettings.BLOCK_ON_NON_DURABLE_SEND),
          entry("forcesyncsend", DeliverySettings.BLOCK_ON_NON_DURABLE_SEND),
          entry("daemon", DeliverySettings.DAEMON_THREAD),
          entry("trustedpackages", ClientSettings.DESERIALIZATION_ALLOW_LIST),
          entry("deserializationwhitelist", ClientSettings.DESERIALIZATION_ALLOW_LIST),
          entry("deserializationpolicy.whitelist", ClientSettings.DESERIALIZATION_ALLOW_LIST),
          entry("deserializationpolicy.allowlist", ClientSettings.DESERIALIZATION_ALLOW_LIST),
          entry("deserializationblacklist", ClientSettings.DESERIALIZATION_DENY_LIST),
          entry("deserializationpolicy.blacklist", ClientSettings.DESERIALIZATION_DENY_LIST),
          entry("deserializationpolicy.denylist", ClientSettings.DESERIALIZATION_DENY_LIST));

  /** The values by which other providers say "no limit" or "at once", and Weft's nearest. */
  private static final Map<String, String> VALUES =
      Map.ofEntries(
          entry("connectTimeout=-1", FOR_EVER),
          entry("connectTimeout=0", FOR_EVER),
          entry("callTimeout=-1", FOR_EVER),
          entry("callTimeout=0", FOR_EVER),
          entry("maxRetryInterval=0", "1"),
          entry("connectionTTL=-1", FOR_EVER),
          entry("connectionTTL=0", FOR_EVER),
          entry("sendTimeout=-1", "0"),
          entry("retryInterval=0", "1"),
          entry("consumerWindowSize=-1", "16MiB"));

  private ForeignOptions() {}

  /** A name without what varies between providers: its case and its prefixes. */
  static String key(String name) {
    return PREFIXES.matcher(name.toLowerCase(Locale.ROOT)).replaceFirst("");
  }

  static @Nullable Setting<?> alias(String key) {
    return ALIASES.get(key);
  }

  static String value(String key, Setting<?> setting, String text) {
    if (text.isBlank()
        && key.matches("trustedpackages|deserializationpolicy\\.(allow|white)list")) {
      return NOTHING;
    }
    if (setting.equals(ClientSettings.CONNECTION_TTL) && text.matches("[1-9]\\d{0,3}")) {
      return String.valueOf(Math.max(Integer.parseInt(text), ClientSettings.SHORTEST_TTL));
    }
    return VALUES.getOrDefault(setting.name() + "=" + text, text);
  }

  /** Adds the class lists that this JVM was given for another provider, where there are none. */
  static Settings withClassLists(Settings given) {
    Settings settings = given;
    for (Map.Entry<Setting<?>, List<String>> each : CLASS_LISTS.entrySet()) {
      for (String property : each.getValue()) {
        String list = System.getProperty(property);
        if (list != null) {
          boolean emptyIsNothing =
              each.getKey().equals(ClientSettings.DESERIALIZATION_ALLOW_LIST)
                  && !property.contains("artemis");
          settings =
              settings.withDefault(
                  each.getKey(), list.isBlank() && emptyIsNothing ? NOTHING : list);
        }
      }
    }
    return settings;
  }

  /** Whether a value holds a security option, after a wrong separator such as a comma. */
  static boolean hidesSecurityOption(String value) {
    return SWALLOWED
        .matcher(value)
        .results()
        .anyMatch(found -> SECURITY.matcher(key(found.group(1))).find());
  }

  /**
   * Whether the option is known to be another provider's, though it looks like a typo for one of
   * Weft's.
   */
  static boolean isLookAlike(String key) {
    return key.equals("readtimeout");
  }

  /**
   * Whether the option asks that a consumer take one message at a time. Only then can a message of
   * a higher priority overtake all others, as it does in another provider's buffer.
   */
  static boolean turnsPrefetchOff(String key, String value) {
    return key.matches(PRIORITY_IN_BUFFER)
        ? value.equalsIgnoreCase("true")
        : key.matches("prefetchpolicy\\.(all|queueprefetch)") && value.matches("[01]");
  }

  /** Adds Qpid's limit on redeliveries, which come without a delay. -1 leaves it to the node. */
  static Settings withQpidRedeliveries(Settings given, String limit) {
    Setting.require(
        limit.matches("-1|\\d{1,4}"),
        "redeliveryPolicy.maxRedeliveries must be a whole number from -1 to 9999");
    return limit.equals("-1")
        ? given
        : given
            .withDefault(RedeliverySettings.MAXIMUM_REDELIVERIES, limit)
            .withDefault(RedeliverySettings.INITIAL_DELAY, "0")
            .withDefault(RedeliverySettings.DELAY, "0");
  }

  /** Whether the option lets an ObjectMessage hold any class. */
  static boolean trustsAllPackages(String key, String value) {
    return key.equals("trustallpackages") && value.equalsIgnoreCase("true");
  }

  /** Whether the option asks for what Weft does anyway. */
  static boolean isHonoured(String key, String value, Settings settings) {
    boolean on = value.equalsIgnoreCase("true");
    boolean off = value.equalsIgnoreCase("false");
    return switch (key) {
      case "trustall", "amqp.sasllayer" -> off;
      case "amqp.saslmechanisms" -> value.equalsIgnoreCase("anonymous");
      case "trustallpackages" -> off;
      case "broker.persistent" -> settings.isGiven(NodeSettings.DATA) ? on : off;
      case "broker.schedulersupport" -> on;
      default ->
          key.matches(PRIORITY_IN_BUFFER)
              ? off
              : UnsupportedOptions.ruleFor(key).filter(rule -> rule.honours(value)).isPresent();
    };
  }

  /** Why an option that is not honoured cannot be ignored either, if that is so. */
  static Optional<String> objection(String key, String value) {
    if (key.equals("broker.persistent") && !value.equalsIgnoreCase("false")) {
      return Optional.of("needs a folder for the journal; add data=FOLDER");
    }
    if (key.equals("trustallpackages")) {
      return Optional.of("must be true or false");
    }
    if (key.equals("brokerconfig")) {
      return Optional.of("names another broker's configuration; give the node's settings instead");
    }
    return SECURITY.matcher(key).find()
        ? Optional.of(
            "is about security, and Weft cannot honour it. It has TLS, under sslEnabled, but no"
                + " SASL or proxy")
        : UnsupportedOptions.ruleFor(key)
            .map(rule -> "asks for what Weft lacks: " + rule.request());
  }
}
