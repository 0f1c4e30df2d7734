package io.weft.it.link;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.multiplex.ClientMultiplexer;
import io.weft.core.multiplex.ClientMultiplexer.ClientSublink;
import io.weft.core.multiplex.SublinkBudget;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Sleeper;
import io.weft.it.Schemes;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.it.direct.NodeView;
import io.weft.it.jms.Background;
import io.weft.node.access.Users;
import io.weft.node.hello.Entrance;
import io.weft.node.hello.HandshakeListener;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A connection reaches all partitions of a process by one link, on every transport. */
@Tag("everyScheme")
class SharedLinkTest {
  private static final int PARTITIONS = 3;
  private static final String LOGIN =
      "user=ann&password=" + TestUsers.password("ann").replace(" ", "%20");

  @TempDir Path folder;

  static Stream<String> schemes() {
    return Schemes.all().stream()
        .flatMap(each -> each.equals("tcp") ? Stream.of(each, "ssl") : Stream.of(each))
        .filter(each -> !each.equals("vm"));
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void oneLoginCarriesTheQueuesAndTopicsOfAllPartitionsAtOnce(String scheme) throws Exception {
    Path audit = folder.resolve("audit");
    String users = TestUsers.write(folder, TestUsers.user("ann", "admin"));
    try (TestNode node =
            TestNode.start(scheme, "partitions=" + PARTITIONS, users, "auditFolder=" + audit);
        Connection connection = node.factory(LOGIN).createConnection()) {
      connection.start();
      List<Exchange> exchanges = new ArrayList<>();
      for (int i = 0; i < PARTITIONS; i++) {
        exchanges.add(new Exchange(connection, queue("q" + i)));
      }
      for (int i = 0; i < PARTITIONS; i++) {
        exchanges.add(new Exchange(connection, topic("t" + i)));
      }
      List<Background<Void>> running = new ArrayList<>();
      exchanges.forEach(each -> running.add(Background.start(each::run)));
      for (Background<Void> each : running) {
        each.result();
      }

      try (NodeView view = new NodeView(node.url(LOGIN))) {
        NodeSnapshot seen = view.snapshot();
        assertThat(seen.destinations())
            .flatMap(row -> row.location().partitions())
            .contains(0, 1, 2);
        assertThat(seen.connections()).as("this one and the view's").hasSize(2);
      }
    }
    assertThat(Files.readAllLines(audit.resolve("clients.jsonl")))
        .filteredOn(line -> line.contains("login"))
        .hasSize(2);
  }

  /** An idle partition notices late that a user's rights have changed, and keeps the link open. */
  @Test
  void aLinkGivesNoFurtherSublinkOnceItsUsersRightsHaveChanged() throws Exception {
    Settings settings = Port.settings(TestUsers.write(folder, TestUsers.user("ann", "admin")));
    Users users = Users.of(settings);
    List<NodeLink> taken = new CopyOnWriteArrayList<>();
    try (HandshakeListener port =
            new HandshakeListener(new InetSocketAddress("127.0.0.1", 0), settings, users);
        Sleeper sleeper = new Sleeper()) {
      port.serve(0, new Entrance((link, caller) -> taken.add(link)), null);
      port.serve(1, new Entrance((link, caller) -> taken.add(link)), null);
      port.start();
      DialState state = new DialState(DialState.Purpose.USE);
      state.allowSharing();
      Endpoint node = new Endpoint("tcp", "127.0.0.1", port.address().getPort());
      ClientLink link = Dialer.dial(node, Port.settings(LOGIN), state);
      Bell bell = sleeper.newBell(() -> {});
      link.attach(bell);
      ClientMultiplexer shared = new ClientMultiplexer(link, bell, SublinkBudget.PROCESS);
      assertThat(isAccepted(shared)).isTrue();

      TestUsers.write(folder, TestUsers.user("bob", "admin"));
      LinkEnd.until(
          () -> {
            users.refresh();
            return !isAccepted(shared);
          });
      assertThat(shared.first().isOpen()).isTrue();
      shared.first().close();
    } finally {
      taken.forEach(NodeLink::close);
    }
  }

  private static boolean isAccepted(ClientMultiplexer shared) throws Exception {
    try (ClientSublink sublink = shared.open(1)) {
      LinkEnd.until(
          () ->
              shared.first().poll(ByteBuffer.allocate(0)) == 0
                  && (sublink.isOpen() || sublink.isRefused()));
      Thread.sleep(20);
      return sublink.isOpen();
    }
  }

  /** A session that sends itself messages of all sizes, several at a time. */
  private static final class Exchange {
    private final Session session;
    private final MessageProducer producer;
    private final MessageConsumer consumer;
    private final Random random;

    Exchange(Connection connection, Destination destination) throws JMSException {
      session = connection.createSession();
      consumer = session.createConsumer(destination);
      producer = session.createProducer(destination);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      random = new Random(destination.toString().hashCode());
    }

    Void run() throws JMSException {
      for (int largest : new int[] {100, 400_000, 5000}) {
        List<byte[]> bodies = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
          byte[] body = new byte[1 + random.nextInt(largest)];
          random.nextBytes(body);
          BytesMessage message = session.createBytesMessage();
          message.writeBytes(body);
          producer.send(message);
          bodies.add(body);
        }
        for (byte[] body : bodies) {
          assertThat(consumer.receive(TestNode.PATIENCE_MILLIS).getBody(byte[].class))
              .isEqualTo(body);
        }
      }
      return null;
    }
  }
}
