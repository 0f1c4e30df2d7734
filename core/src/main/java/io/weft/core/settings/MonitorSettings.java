package io.weft.core.settings;

import java.util.List;

/** The settings of a node's JMX bean and HTTP endpoint. */
public final class MonitorSettings {
  public static final Setting<Boolean> JMX =
      Setting.flag("jmx", "true", "Registers the node's figures in the JVM's MBean server.");
  public static final Setting<Long> HTTP_PORT =
      Setting.number(
          "httpPort",
          "-1",
          -1,
          65_535,
          "The port of the metrics, the health check and the status page; -1 is none, and 0 takes a free one.");
  public static final Setting<String> HTTP_BIND =
      Setting.text("httpBind", "127.0.0.1", "The address on which httpPort listens.");
  public static final Setting<Long> HTTP_TIMEOUT =
      Setting.millis(
          "httpTimeout",
          "10000",
          100,
          "Milliseconds for an HTTP request and its answer, of which the node's thread may take half.");

  static final List<Setting<?>> ALL = List.of(JMX, HTTP_PORT, HTTP_BIND, HTTP_TIMEOUT);

  private MonitorSettings() {}

  public static boolean wantsHttp(Settings settings) {
    return settings.get(HTTP_PORT) >= 0;
  }
}
