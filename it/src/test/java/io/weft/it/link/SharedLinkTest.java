package io.weft.it.link;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.it.Schemes;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.it.direct.NodeView;
import io.weft.it.jms.Background;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A connection reaches all partitions of a process by one link, on every transport. */
@Tag("everyScheme")
class SharedLinkTest {
  private static final int PARTITIONS = 3;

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
    String login = "user=ann&password=" + TestUsers.password("ann").replace(" ", "%20");
    try (TestNode node =
            TestNode.start(scheme, "partitions=" + PARTITIONS, users, "auditFolder=" + audit);
        Connection connection = node.factory(login).createConnection()) {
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

      try (NodeView view = new NodeView(node.url(login))) {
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
