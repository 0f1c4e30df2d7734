package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test a node of three partitions, a client's way to it through a proxy, and an onlooker
 * with a connection of its own. A name that begins with {@code p1.} is in partition 1, and so on.
 */
abstract class ProxiedPartitions {
  static final Queue ZERO = TestNode.queue("p0.work");
  static final Queue ONE = TestNode.queue("p1.work");
  static final Queue TWO = TestNode.queue("p2.work");

  @TempDir Path folder;
  TestNode node;
  PartitionProxy proxy;
  Session onlooker;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @BeforeEach
  final void open() throws Exception {
    startNode(3, "[p0.#]\npartition = 0\n[p1.#]\npartition = 1\n[p2.#]\npartition = 2\n");
    proxy = closing(new PartitionProxy(node.port()));
  }

  @AfterEach
  final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private void startNode(int partitions, String policies) throws Exception {
    Path file = Files.writeString(Files.createTempFile(folder, "policies", ".conf"), policies);
    node = closing(TestNode.start("tcp", "partitions=" + partitions, "policies=" + file));
    Connection direct = closing(node.factory().createConnection());
    direct.start();
    onlooker = direct.createSession();
  }

  /** Cuts all links, and has the next ones reach a new, empty node. */
  final void replaceNode(int partitions, String policies) throws Exception {
    startNode(partitions, policies);
    proxy.pointAt(node.port());
    proxy.cutAll();
    // The clients must close before the node that they now use.
    opened.addLast(node);
    opened.removeFirstOccurrence(node);
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  final WeftConnectionFactory factory(String... options) {
    String patient =
        "?retryInterval=1&maxRetryInterval=20&receiveGrace=" + TestNode.PATIENCE_MILLIS;
    String own = options.length == 0 ? "" : "&" + String.join("&", options);
    return closing(new WeftConnectionFactory(proxy.url() + patient + own));
  }

  /** A started connection through the proxy. */
  final Connection connect(String... options) throws JMSException {
    Connection connection = closing(factory(options).createConnection());
    connection.start();
    return connection;
  }

  static void send(Session session, Destination to, String... texts) throws JMSException {
    try (MessageProducer producer = session.createProducer(null)) {
      for (String text : texts) {
        producer.send(to, session.createTextMessage(text));
      }
    }
  }

  static String receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(TestNode.PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message.getBody(String.class);
  }

  /** Takes all that waits in a queue now. */
  final List<String> drain(Queue queue) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (MessageConsumer consumer = onlooker.createConsumer(queue)) {
      for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
        texts.add(next.getBody(String.class));
      }
    }
    return texts;
  }

  /** Waits for these messages, which a partition may yet have to release, and finds no other. */
  final void assertComes(Queue queue, String... texts) throws JMSException {
    try (MessageConsumer consumer = onlooker.createConsumer(queue)) {
      for (String text : texts) {
        assertThat(receive(consumer)).isEqualTo(text);
      }
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS));
  }
}
