package io.weft.cli.doctor;

import io.weft.client.ClientException;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.client.session.NodeProvider;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.jms.error.Errors;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;
import io.weft.rdma.link.LinkFacts;
import io.weft.rdma.link.RdmaClientLink;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An ordinary connection to a node, which also shows the link beneath it. It makes only temporary
 * destinations, which the node deletes when it ends.
 */
final class ProbeConnection implements AutoCloseable {
  /** The URL's options that would hide a fault, change what is measured, or claim a name. */
  private static final Map<Setting<?>, String> OVERRIDDEN =
      Map.of(
          ClientSettings.INITIAL_CONNECT_ATTEMPTS, "1",
          ClientSettings.RECONNECT_ATTEMPTS, "0",
          ClientSettings.DIRECT, "false",
          ClientSettings.MIN_LARGE_MESSAGE_SIZE,
              ClientSettings.MIN_LARGE_MESSAGE_SIZE.defaultText(),
          ClientSettings.CLIENT_ID, "");

  private final EngineDriver driver;
  private final Connection connection;

  private ProbeConnection(EngineDriver driver) throws ClientException, JMSException {
    this.driver = driver;
    connection =
        new JmsConnection(
            NodeProvider.on(driver), ClassFilter.from(driver.settings()), MessagingDomain.ANY);
    // The step that is running reports a failure, so it need not be logged as well.
    connection.setExceptionListener(failure -> {});
    connection.start();
  }

  /** Connects by one transport, whichever the URL names. */
  static ProbeConnection open(ConnectionUrl url, String scheme)
      throws ClientException, JMSException {
    Settings settings = url.settings();
    for (Map.Entry<Setting<?>, String> each : OVERRIDDEN.entrySet()) {
      settings = settings.with(each.getKey(), each.getValue());
    }
    List<Endpoint> nodes =
        url.endpoints().stream()
            .map(each -> new Endpoint(scheme, each.host(), each.port()))
            .toList();
    return new ProbeConnection(
        ThreadedDriver.connect(new ConnectionUrl(nodes, settings, List.of())));
  }

  EngineDriver driver() {
    return driver;
  }

  Session createSession() throws JMSException {
    return connection.createSession(Session.AUTO_ACKNOWLEDGE);
  }

  /** What the link got from its device and its route; empty unless it is on RDMA. */
  Optional<LinkFacts> linkFacts() throws ClientException, IOException {
    driver.lock();
    try {
      driver.engine().checkAlive();
      return driver.engine().link() instanceof RdmaClientLink link
          ? Optional.of(link.facts())
          : Optional.empty();
    } finally {
      driver.unlock();
    }
  }

  /** The largest body that the node takes, leaving room for a message's headers. */
  int largestBody() {
    return driver.engine().parameters().maxMessageSize() - 512;
  }

  /** Makes a call that the node answers at once. */
  void ping() throws JMSException {
    Errors.run(() -> driver.call(new Request.Ping()));
  }

  /** The node's metrics by name; none unless the user manages everything. */
  Map<String, Long> nodeMetrics() throws ClientException {
    Map<String, Long> metrics = new TreeMap<>();
    try {
      Reply.Snapshot reply = (Reply.Snapshot) driver.call(new Request.GetSnapshot(1));
      reply.snapshot().metrics().forEach(each -> metrics.put(each.name(), each.value()));
    } catch (ClientException e) {
      if (e.code() != ErrorCode.FORBIDDEN) {
        throw e;
      }
    }
    return metrics;
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }

  /** The node that was reached. */
  @Override
  public String toString() {
    return driver.toString();
  }
}
