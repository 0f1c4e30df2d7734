package io.weft.it.monitor;

import static org.awaitility.Awaitility.await;

import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.jms.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a node's figures have in common. */
abstract class Watched {
  static final Duration PATIENCE = Duration.ofMillis(TestNode.PATIENCE_MILLIS);

  @TempDir Path folder;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() {
    opened.forEach(Quietly::close);
  }

  <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  TestNode start(String... settings) throws IOException {
    return keep(TestNode.start("tcp", settings));
  }

  JMSContext connect(TestNode node, String... options) {
    return keep(node.factory(options).createContext());
  }

  /** The setting for a node whose root manages all, clerk the orders, and app nothing. */
  String users() throws IOException {
    return TestUsers.write(
        folder,
        "role orders manage orders.#",
        TestUsers.user("root", "admin"),
        TestUsers.user("clerk", "orders"),
        TestUsers.user("app", "messaging"));
  }

  static String[] as(String user) {
    return new String[] {
      "user=" + user, "password=" + TestUsers.password(user).replace(" ", "%20")
    };
  }

  static void send(JMSContext context, Destination to, int count, int length) {
    JMSProducer producer = context.createProducer();
    for (int i = 0; i < count; i++) {
      producer.send(to, new byte[length]);
    }
  }

  static Reply call(TestNode node, Request request, String... options) throws JMSException {
    ConnectionUrl url = ConnectionUrl.parse(node.url(options));
    EngineDriver client = Errors.get(() -> ThreadedDriver.connect(url));
    try {
      return Errors.get(() -> client.call(request));
    } finally {
      client.close();
    }
  }

  static NodeSnapshot look(TestNode node, String... options) throws JMSException {
    return ((Reply.Snapshot) call(node, new Request.GetSnapshot(Integer.MAX_VALUE), options))
        .snapshot();
  }

  static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(PATIENCE)
        .untilAsserted(assertion);
  }
}
