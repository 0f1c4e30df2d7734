package io.weft.it.access;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A durable node with users, which keeps its folder when it is restarted. */
abstract class AccessFixture {
  @TempDir Path folder;
  TestNode node;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void stop() {
    while (!opened.isEmpty()) {
      Quietly.close(opened.pop());
    }
    Quietly.close(node);
  }

  /** Starts or restarts the node; with no lines, it has no users. */
  void start(String... lines) throws IOException {
    stop();
    String data = "data=" + folder.resolve("data");
    node =
        lines.length == 0
            ? TestNode.start("tcp", data)
            : TestNode.start("tcp", data, TestUsers.write(folder, lines));
  }

  Connection connect(String user, String clientId) throws JMSException {
    Connection connection =
        node.factory("retryInterval=10").createConnection(user, TestUsers.password(user));
    opened.push(connection);
    if (!clientId.isEmpty()) {
      connection.setClientID(clientId);
    }
    connection.start();
    return connection;
  }

  Session as(String user) throws JMSException {
    return connect(user, "").createSession();
  }

  XASession xa(String user) throws JMSException {
    XAConnection connection = node.factory().createXAConnection(user, TestUsers.password(user));
    opened.push(connection);
    return connection.createXASession();
  }

  static void send(Session session, Destination to, String text) throws JMSException {
    session.createProducer(to).send(session.createTextMessage(text));
  }

  static String next(MessageConsumer consumer) throws JMSException {
    return consumer.receive(TestNode.PATIENCE_MILLIS).getBody(String.class);
  }

  static void assertRefused(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContainingAll(words);
  }
}
