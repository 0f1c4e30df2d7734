package io.weft.it.command;

import io.weft.cli.Weft;
import io.weft.it.TestNode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A node in this JVM, and the command pointed at it. */
abstract class CommandFixture {
  @TempDir Path folder;
  TestNode node;
  JMSContext context;

  @BeforeEach
  void startNode() throws IOException {
    start("maxDeliveryAttempts=1");
  }

  private void start(String... settings) throws IOException {
    node = TestNode.start("tcp", settings);
    context = node.factory().createContext();
  }

  void restartWith(String... settings) throws IOException {
    stopNode();
    start(settings);
  }

  @AfterEach
  void stopNode() {
    context.close();
    node.close();
  }

  Weft weft() {
    return new Weft().with("WEFT_URL", node.url());
  }

  Weft.Outcome run(String... arguments) {
    return weft().run(arguments);
  }

  /** Sends each with its place in the property {@code n}, on a connection that then ends. */
  void send(String queue, String... bodies) {
    try (JMSContext sender = node.factory().createContext(JMSContext.SESSION_TRANSACTED)) {
      for (int i = 0; i < bodies.length; i++) {
        sender.createProducer().setProperty("n", i).send(TestNode.queue(queue), bodies[i]);
      }
      sender.commit();
    }
  }

  List<String> waiting(String queue) {
    return run("browse", queue).success().lines().toList();
  }

  Message take(String queue) {
    try (JMSConsumer consumer = context.createConsumer(TestNode.queue(queue))) {
      return Objects.requireNonNull(consumer.receive(TestNode.PATIENCE_MILLIS));
    }
  }
}
