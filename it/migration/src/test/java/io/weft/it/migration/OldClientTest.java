package io.weft.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The other providers' own clients, pointed at a node by mistake. */
class OldClientTest extends Handler {
  private final Logger logger = Logger.getLogger("io.weft.hello");
  private final List<String> lines = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"Artemis", "OpenWire", "AMQP"})
  void theNodesLogNamesIt(String protocol) throws Exception {
    String address;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    logger.addHandler(this);
    try (WeftConnectionFactory node =
        new WeftConnectionFactory("vm://" + protocol + "?listen=" + address)) {
      node.createConnection().close();
      assertThatThrownBy(
              () -> {
                try (Connection old = factory(protocol, address).createConnection()) {
                  old.start();
                }
              })
          .isInstanceOf(JMSException.class);
    } finally {
      logger.removeHandler(this);
    }

    assertThat(lines).anyMatch(line -> line.contains("it is an " + protocol));
  }

  private static ConnectionFactory factory(String protocol, String address) {
    return switch (protocol) {
      case "Artemis" ->
          new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(
              "tcp://" + address + "?callTimeout=1000");
      case "OpenWire" -> new org.apache.activemq.ActiveMQConnectionFactory("tcp://" + address);
      default -> new org.apache.qpid.jms.JmsConnectionFactory("amqp://" + address);
    };
  }

  @Override
  public void publish(LogRecord record) {
    lines.add(record.getMessage());
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
