package io.weft.spring;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Map;

/**
 * Finds out whether a node answers, on a new connection each time. One of the application's
 * connections would not show an outage, since it appears healthy for as long as it is reconnecting.
 * Any thread may call.
 */
final class HealthProbe implements AutoCloseable {
  private final WeftConnectionFactory factory;

  /** What the health endpoint shows. */
  record Finding(String status, Map<String, String> details) {}

  /** Takes over a factory, and has it give up early and leave the client id to the application. */
  HealthProbe(WeftConnectionFactory factory, Duration timeout) {
    if (timeout.toMillis() < 1 || timeout.toDays() > 0) {
      throw new IllegalArgumentException(
          PropertyKey.HEALTH_TIMEOUT.name() + " must be from 1ms to under a day");
    }
    this.factory = factory;
    String millis = Long.toString(timeout.toMillis());
    factory.setOption(ClientSettings.CONNECT_TIMEOUT.name(), millis);
    factory.setOption(ClientSettings.CALL_TIMEOUT.name(), millis);
    factory.setOption(ClientSettings.INITIAL_CONNECT_ATTEMPTS.name(), "1");
    factory.setOption(ClientSettings.RECONNECT_ATTEMPTS.name(), "0");
    factory.setOption(ClientSettings.CLIENT_ID.name(), "");
  }

  Finding check() {
    try (WeftConnection connection = (WeftConnection) factory.createConnection()) {
      return new Finding("UP", Map.of("provider", "Weft", "transport", connection.getTransport()));
    } catch (JMSException e) {
      return new Finding("DOWN", Map.of("provider", "Weft", "error", Printable.reason(e)));
    }
  }

  @Override
  public void close() {
    factory.close();
  }
}
