package io.weft.spring;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.TlsSettings;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code weft.*} property. The starter's own are declared here; the rest are Weft's settings
 * under Spring's spelling.
 *
 * @param defaultText empty if there is none
 * @param setting the URL option that it stands for, if any
 */
record PropertyKey(
    String name, Class<?> type, String defaultText, String meaning, @Nullable Setting<?> setting) {
  private static final WeftPooledConnectionFactory POOL = new WeftPooledConnectionFactory();

  static final PropertyKey URL =
      own(
          "url",
          String.class,
          "",
          "The node's URL; vm://name embeds one. By default weft://localhost:7650, or an embedded node with any weft.node property or in a Spring test.");
  static final PropertyKey SSL_BUNDLE =
      new PropertyKey(
          "weft.ssl.bundle",
          String.class,
          "",
          "The SSL bundle that connections use; it turns TLS on.",
          TlsSettings.SSL_BUNDLE);
  static final PropertyKey HEALTH_TIMEOUT =
      own(
          "health-timeout",
          Duration.class,
          "5s",
          "How long the health check waits for each answer from a node.");
  static final PropertyKey POOL_ENABLED =
      own(
          "pool.enabled",
          Boolean.class,
          "false",
          "Pools connections, in place of Spring's cache of sessions on one connection.");
  static final PropertyKey POOL_MAX_CONNECTIONS =
      own(
          "pool.max-connections",
          Integer.class,
          "" + POOL.getMaxConnections(),
          "The most connections that the pool holds. Each running listener container keeps one.");
  static final PropertyKey POOL_MAX_WAIT =
      own(
          "pool.max-wait",
          Duration.class,
          POOL.getMaxWait().toSeconds() + "s",
          "How long a caller waits for a connection when all are in use.");
  static final PropertyKey POOL_IDLE_TIMEOUT =
      own(
          "pool.idle-timeout",
          Duration.class,
          POOL.getIdleTimeout().toSeconds() + "s",
          "How long an unused connection stays in the pool; 0 is for ever.");

  private static final String NODE = "weft.node.";

  static final List<PropertyKey> ALL =
      Stream.of(
              Stream.of(
                  URL,
                  SSL_BUNDLE,
                  HEALTH_TIMEOUT,
                  POOL_ENABLED,
                  POOL_MAX_CONNECTIONS,
                  POOL_MAX_WAIT,
                  POOL_IDLE_TIMEOUT),
              ClientSettings.ALL.stream()
                  .filter(each -> !each.equals(TlsSettings.SSL_BUNDLE))
                  .map(PropertyKey::ofClient),
              NodeSettings.ALL.stream().map(PropertyKey::ofNode),
              Stream.of(ofNode(NodeSettings.LISTEN)))
          .flatMap(Function.identity())
          .toList();

  private static PropertyKey own(String name, Class<?> type, String defaultText, String meaning) {
    return new PropertyKey("weft." + name, type, defaultText, meaning, null);
  }

  static PropertyKey ofClient(Setting<?> setting) {
    return of("weft.", setting);
  }

  static PropertyKey ofNode(Setting<?> setting) {
    return of(NODE, setting);
  }

  private static PropertyKey of(String prefix, Setting<?> setting) {
    String dashed = setting.name().replaceAll("(?<=[a-z])(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    return new PropertyKey(
        prefix + dashed, typeOf(setting), setting.defaultText(), setting.meaning(), setting);
  }

  /** What an IDE should accept. A size is text, since it may have a unit. */
  private static Class<?> typeOf(Setting<?> setting) {
    if (setting.meaning().startsWith("Milliseconds")) {
      return Duration.class;
    }
    Object byDefault = setting.parse(setting.defaultText());
    boolean plain = byDefault instanceof Boolean || byDefault instanceof Number;
    return plain && !accepts(setting, byDefault + "b") ? byDefault.getClass() : String.class;
  }

  private static boolean accepts(Setting<?> setting, String text) {
    try {
      setting.parse(text);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  boolean isForNode() {
    return name.startsWith(NODE);
  }
}
