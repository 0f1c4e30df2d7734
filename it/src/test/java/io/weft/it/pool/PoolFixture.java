package io.weft.it.pool;

import io.weft.it.TestNode;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A node, and a pool of one connection, so that each borrower has the link of the one before. */
abstract class PoolFixture {
  static final Queue QUEUE = TestNode.queue("orders");
  static final Duration PATIENCE = Duration.ofMillis(TestNode.PATIENCE_MILLIS);

  TestNode node;
  WeftPooledConnectionFactory pool;
  private Set<Thread> before;

  String scheme() {
    return "tcp";
  }

  @BeforeEach
  void start() throws IOException {
    before = Thread.getAllStackTraces().keySet();
    node = TestNode.start(scheme());
    pool = new WeftPooledConnectionFactory(node.factory());
    pool.setMaxConnections(1);
  }

  @AfterEach
  void stop() {
    pool.close();
    node.close();
  }

  /** The threads that this test has caused and whose names start so. */
  Set<Thread> threads(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread) && thread.getName().startsWith(prefix))
        .collect(Collectors.toSet());
  }

  /** Each link has one thread, which tells it from the others. */
  Set<Thread> links() {
    return threads("weft-io");
  }

  void send(String text) {
    try (JMSContext context = pool.createContext()) {
      context.createProducer().send(QUEUE, text);
    }
  }

  String receive() {
    try (JMSContext context = pool.createContext()) {
      return context.createConsumer(QUEUE).receiveBody(String.class, PATIENCE.toMillis());
    }
  }
}
