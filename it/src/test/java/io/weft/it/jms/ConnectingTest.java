package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Sleeper;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a node, embedding one, and failing clearly. */
class ConnectingTest {
  private static final Queue QUEUE = JmsFixture.QUEUE;

  @ParameterizedTest
  @CsvSource({
    "'', empty",
    "localhost:7650, scheme",
    "http://localhost, http",
    "tcp://localhost:99999, port",
    "tcp://localhost?calTimeout=1, calTimeout",
    "tcp://localhost?callTimeout=soon, callTimeout",
    "tcp://localhost?ringSize=4096, ringSize"
  })
  void aMalformedUrlIsRefusedWithTheReason(String url, String reason) {
    assertThatThrownBy(() -> new WeftConnectionFactory(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"weft", "tcp", "shm"})
  void aRefusedConnectionNamesTheAddress(String scheme) throws Exception {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress("127.0.0.1", 0));
      String address = "127.0.0.1:" + notListening.getLocalPort();
      WeftConnectionFactory factory = new WeftConnectionFactory(scheme + "://" + address);

      assertThatThrownBy(factory::createConnection)
          .isInstanceOf(JMSException.class)
          .hasMessageContaining(address);
      assertThatThrownBy(factory::createContext)
          .isInstanceOf(JMSRuntimeException.class)
          .hasMessageContaining(address);
    }
  }

  @Test
  void aNodeThatNeverAnswersIsGivenUp() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String url = "weft://127.0.0.1:" + silent.getLocalPort() + "?connectTimeout=100";

      Throwable failure =
          Background.start(() -> new WeftConnectionFactory(url).createConnection()).failure();

      assertThat(failure).isInstanceOf(JMSException.class).hasMessageContaining("connectTimeout");
    }
  }

  @Test
  void rdmaWithoutADeviceFailsWithTheCauseAndNeverFallsBack() throws Exception {
    String[] devices = new File("/sys/class/infiniband").list();
    assumeTrue(devices == null || devices.length == 0, "This host has an RDMA device");

    try (TestNode node = TestNode.start("rdma")) {
      assertThatThrownBy(node.factory()::createConnection)
          .isInstanceOf(JMSException.class)
          .hasMessageFindingMatch("(?i)device|librar|libibverbs|Linux");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void aMalformedFrameClosesOnlyItsOwnConnection(String scheme) throws Exception {
    try (TestNode node = TestNode.start(scheme);
        JMSContext bystander = node.factory().createContext()) {
      ConnectionUrl url = ConnectionUrl.parse(node.url());
      byte[] garbage = new byte[64];
      Arrays.fill(garbage, (byte) -1);

      try (ClientLink link = Dialer.dial(url.endpoints().get(0), url.settings());
          Sleeper sleeper = new Sleeper()) {
        link.attach(sleeper.newBell(() -> {}));
        assertThat(link.offer(ByteBuffer.wrap(garbage))).isEqualTo(garbage.length);
        JmsFixture.eventually()
            .untilAsserted(
                () -> {
                  sleeper.sleep(1);
                  assertThatThrownBy(() -> link.poll(ByteBuffer.allocate(4096)))
                      .isInstanceOf(IOException.class);
                });
      }

      bystander.createProducer().send(QUEUE, "a");
      assertThat(take(node.factory())).isEqualTo("a");
    }
  }

  @Test
  void weftChoosesSharedMemoryOnOneHost() throws Exception {
    try (TestNode node = TestNode.start("weft");
        Connection connection = node.factory().createConnection()) {
      assertThat(connection.toString()).endsWith(" over shm");
    }
  }

  @Test
  void clientsOnDifferentTransportsShareDestinations() throws Exception {
    try (TestNode node = TestNode.start("tcp");
        JMSContext tcp = node.factory().createContext();
        JMSContext shm =
            new WeftConnectionFactory(node.url().replace("tcp:", "shm:")).createContext()) {
      List<JMSConsumer> subscribers =
          List.of(tcp.createConsumer(JmsFixture.TOPIC), shm.createConsumer(JmsFixture.TOPIC));

      tcp.createProducer().send(JmsFixture.TOPIC, "a");
      shm.createProducer().send(JmsFixture.TOPIC, "b");

      for (JMSConsumer subscriber : subscribers) {
        assertThat(subscriber.receiveBodyNoWait(String.class)).isEqualTo("a");
        assertThat(subscriber.receiveBodyNoWait(String.class)).isEqualTo("b");
      }
    }
  }

  @Test
  void anEmbeddedNodesMessagesOutliveItsConnectionsAndStayUnderItsName() throws Exception {
    try (TestNode first = TestNode.start("vm");
        TestNode second = TestNode.start("vm")) {
      try (JMSContext context = first.factory().createContext()) {
        context.createProducer().send(QUEUE, "a");
      }

      assertThat(take(second.factory())).isNull();
      assertThat(take(first.factory())).isEqualTo("a");
    }
  }

  @Test
  void anEmbeddedNodeListensUntilItsFactoryIsClosed() throws Exception {
    String address;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    ConnectionFactory outside =
        new WeftConnectionFactory("weft://" + address + "?receiveGrace=30000");

    try (TestNode node = TestNode.start("vm", "listen=" + address)) {
      try (JMSContext context = node.factory().createContext()) {
        context.createProducer().send(QUEUE, "a");
      }
      assertThat(take(outside)).isEqualTo("a");
    }

    assertThatThrownBy(outside::createConnection).isInstanceOf(JMSException.class);
  }

  private static String take(ConnectionFactory factory) {
    try (JMSContext context = factory.createContext()) {
      return context.createConsumer(QUEUE).receiveBodyNoWait(String.class);
    }
  }
}
