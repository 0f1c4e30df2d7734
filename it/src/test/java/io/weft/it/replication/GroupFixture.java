package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A group that each test forms as it needs, its clients, and its log. */
abstract class GroupFixture {
  static final Queue QUEUE = TestNode.queue("q");

  private static final Logger LOG = Logger.getLogger("io.weft.replication");

  @TempDir Path folder;
  Cluster group;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<String> logged = new CopyOnWriteArrayList<>();

  @BeforeEach
  void prepare() {
    group = own(new Cluster(folder));
    LOG.setFilter(line -> logged.add(line.getMessage()));
  }

  @AfterEach
  void closeAll() {
    opened.forEach(Quietly::close);
    LOG.setFilter(null);
  }

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Waits for a line of the replicas' log that has all of these in it. */
  void awaitLogged(String... parts) {
    Cluster.eventually()
        .untilAsserted(
            () -> assertThat(logged).anySatisfy(line -> assertThat(line).contains(parts)));
  }

  Connection connect(String url) throws JMSException {
    Connection connection = own(new WeftConnectionFactory(url).createConnection());
    connection.start();
    return connection;
  }

  static void send(String url, Destination to, String... texts) {
    try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
      Stream.of(texts).forEach(text -> context.createProducer().send(to, text));
    }
  }

  /** Sends so many messages of 64 KiB, and returns their texts. */
  static List<String> fill(String url, int count) {
    List<String> texts =
        IntStream.range(0, count).mapToObj(i -> "%08d".formatted(i).repeat(8192)).toList();
    send(url, QUEUE, texts.toArray(String[]::new));
    return texts;
  }

  static List<String> drain(String url) throws JMSException {
    try (Connection connection = new WeftConnectionFactory(url).createConnection()) {
      connection.start();
      return drain(connection.createSession().createConsumer(QUEUE));
    }
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      texts.add(next.getBody(String.class));
    }
    return texts;
  }

  /** Stops and starts leaders until this replica leads. */
  void makeLeader(String name) throws IOException {
    String leader = group.awaitLevel();
    while (!leader.equals(name)) {
      String third = group.others(name).replace(leader, "");
      // With a change that the third lacks, no other can be elected.
      group.stop(third);
      send(group.url(leader + name), TestNode.queue("aside"), "change");
      group.stop(leader);
      group.start(third);
      group.awaitLevel();
      group.start(leader);
      leader = group.awaitLevel();
    }
  }
}
