package io.weft.it.link;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.hello.MoveTicket;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.MovableLink;
import io.weft.core.transport.NodeLink;
import io.weft.it.Cable;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.it.direct.NodeView;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Connections that fell back to TCP move to a faster transport. Shared memory stands in for RDMA,
 * and is out of order while a file blocks its folder.
 */
class MoveTest {
  private static final String MOVE_TO = "weft.moveTo";
  private static final Duration PATIENCE = Duration.ofMillis(TestNode.PATIENCE_MILLIS);

  @TempDir Path folder;
  private Path shared;

  @BeforeEach
  void blockSharedMemory() throws IOException {
    System.setProperty(MOVE_TO, "shm");
    shared = Files.createFile(folder.resolve("shm"));
  }

  @AfterEach
  void awaitRdmaAgain() {
    System.clearProperty(MOVE_TO);
  }

  @ParameterizedTest
  @ValueSource(strings = {"partitions=1", "partitions=3"})
  void busyConnectionsMoveWithoutATraceButOneLineEach(String partitions) throws Exception {
    String users = writeUsers();
    try (TestNode plain = TestNode.start("weft", "shmFolder=" + shared, partitions);
        TestNode secure =
            TestNode.start(
                "weft", "shmFolder=" + shared, partitions, users, TestCertificate.NODE.shown());
        HelloLog clientLog = new HelloLog("io.weft.jms");
        HelloLog nodeLog = new HelloLog("io.weft.node");
        HelloLog helloLog = new HelloLog()) {
      WeftConnectionFactory anonymous = plain.factory();
      WeftConnectionFactory ann = secure.factory(login("ann"), TestCertificate.NODE.trusted());
      try (MovingClient first = new MovingClient(anonymous, 10);
          MovingClient second = new MovingClient(ann, 20)) {
        assertThat(List.of(first.transport(), second.transport())).containsOnly("tcp");
        Files.delete(shared);
        first.assertMovesUnnoticedTo("shm");
        second.assertMovesUnnoticedTo("shm");

        for (WeftConnectionFactory factory : List.of(anonymous, ann)) {
          assertThat(factory.getMetric(WeftMetric.SHM_CONNECTIONS)).isOne();
          assertThat(factory.getMetric(WeftMetric.RECONNECTS)).isZero();
        }
        assertThat(clientLog.lines())
            .hasSize(2)
            .allMatch(line -> line.matches("INFO .* has moved from tcp to shm"));
        assertThat(nodeLog.lines()).isEmpty();
        assertThat(helloLog.lines()).allMatch(line -> line.startsWith("INFO Connected to"));
        try (NodeView view =
            new NodeView(secure.url(login("ann"), TestCertificate.NODE.trusted()))) {
          assertThat(view.snapshot().connections())
              .filteredOn(row -> row.clientId().equals("moving-20"))
              .singleElement()
              .matches(row -> row.transport().equals("shm") && !row.encrypted());
        }
      }
    }
  }

  @Test
  void anIdleConnectionMovesAfterAReconnectAndThenGetsDirectPathsAndRings() throws Exception {
    try (TestNode node = startWithEagerPaths();
        Cable cable = new Cable(node.port());
        WeftConnectionFactory factory =
            new WeftConnectionFactory(cable.url().replace("tcp:", "weft:"));
        WeftConnection connection = (WeftConnection) factory.createConnection()) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(queue("q"));
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      MessageConsumer consumer = session.createConsumer(queue("q"));
      connection.start();
      cable.cut();
      await().atMost(PATIENCE).until(() -> factory.getMetric(WeftMetric.RECONNECTS) == 1);
      assertPasses(session, producer, consumer);
      Files.delete(shared);
      await().atMost(PATIENCE).until(() -> connection.getTransport().equals("shm"));

      try (NodeView view = new NodeView(node)) {
        await().atMost(PATIENCE).until(() -> view.row("q").paths().open() > 0);
      }
      assertPasses(session, producer, consumer);
      session.createConsumer(topic("t"));
      assertThat(hasRing()).isTrue();
      assertThat(factory.getMetric(WeftMetric.RECONNECTS)).isOne();
    }
  }

  private TestNode startWithEagerPaths() throws IOException {
    String usual = System.setProperty("weft.paths", "AT_ONCE");
    try {
      return TestNode.start("weft", "shmFolder=" + shared);
    } finally {
      System.getProperties().compute("weft.paths", (name, given) -> usual);
    }
  }

  private static void assertPasses(
      Session session, MessageProducer producer, MessageConsumer consumer) throws JMSException {
    producer.send(session.createMessage());
    assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
  }

  private boolean hasRing() throws IOException {
    try (Stream<Path> files =
        Files.find(shared, 2, (file, unused) -> file.getFileName().toString().contains("ring"))) {
      return files.findAny().isPresent();
    }
  }

  @Test
  void aTicketIsGoodForOneMoveByItsOwnAccount() throws Exception {
    Settings ann = Port.settings(login("ann"));
    try (Port port = Port.onLoopback(Port.settings("shmFolder=" + shared, writeUsers()))) {
      DialState state = new DialState(DialState.Purpose.USE);
      try (LinkEnd<ClientLink> client =
              new LinkEnd<>(Dialer.dial(port.endpoint("weft"), ann, state));
          LinkEnd<NodeLink> node = new LinkEnd<>(port.nextLink())) {
        MoveTicket ticket = state.moveTicket();
        assertThatIOException()
            .isThrownBy(() -> ticket.redeem(ann))
            .withMessageContaining("shmFolder");
        Files.delete(shared);
        assertRefused(ticket, Port.settings(login("bob")));

        ticket.redeem(ann);
        client.tend();
        client.send(new byte[] {7});
        assertThat(node.receive(1)).containsExactly(7);
        assertThat(node.link.scheme()).isEqualTo("shm");
        assertRefused(ticket, ann);
      }
    }
  }

  private static void assertRefused(MoveTicket ticket, Settings settings) {
    assertThatIOException()
        .isThrownBy(() -> ticket.redeem(settings))
        .withMessageContaining("no such connection");
  }

  @Test
  void aLinkThatCouldNeverMoveIsAPlainOneAtBothEnds() throws Exception {
    try (Port port = Port.onLoopback(Port.settings("shmFolder=" + shared))) {
      assertThat(List.of(port.dial("tcp"), port.nextLink()))
          .noneMatch(MovableLink.class::isInstance);
      System.setProperty(MOVE_TO, "absent");
      assertThat(List.of(port.dial("weft"), port.nextLink()))
          .noneMatch(MovableLink.class::isInstance);
    }
  }

  @Test
  void aNodeOfAnEarlierReleaseIsNotAskedForAMove() throws Exception {
    try (ServerSocket earlier = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Endpoint endpoint = new Endpoint("weft", "127.0.0.1", earlier.getLocalPort());
      Background<ClientLink> dial =
          Background.start(() -> Dialer.dial(endpoint, Settings.DEFAULTS));
      try (Socket socket = earlier.accept()) {
        HelloBytes.welcome(socket, HelloBytes.WELCOME);
        while (!readProposal(socket).contains("tcp")) {
          socket.getOutputStream().write(HelloBytes.refusal("not here"));
        }
        socket.getOutputStream().write(HelloBytes.offer(new byte[0]));
        assertThat(HelloBytes.copyStep(socket.getInputStream())).isEqualTo(HelloBytes.CONFIRM);
        socket.getOutputStream().write(HelloBytes.READY);
        try (ClientLink link = dial.result()) {
          assertThat(link).isNotInstanceOf(MovableLink.class);
        }
      }
    }
  }

  private static String readProposal(Socket socket) throws IOException {
    byte[] step = HelloBytes.readStep(socket);
    assertThat(step[0]).isEqualTo(HandshakeMessage.PROPOSE);
    return new String(step, StandardCharsets.ISO_8859_1);
  }

  private String writeUsers() throws IOException {
    return TestUsers.write(folder, TestUsers.user("ann", "admin"), TestUsers.user("bob", "admin"));
  }

  private static String login(String user) {
    return "user=" + user + "&password=" + TestUsers.password(user).replace(" ", "%20");
  }
}
