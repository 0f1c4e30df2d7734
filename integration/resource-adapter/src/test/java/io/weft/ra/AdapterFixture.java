package io.weft.ra;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A server on an embedded node, and a client of that node from outside the server. */
abstract class AdapterFixture {
  final String url = "vm://" + UUID.randomUUID();
  final Pool pool = new Pool();
  Server server;
  ConnectionFactory factory;
  JMSContext outside;
  Queue orders;
  Topic news;

  @BeforeEach
  void start() throws Exception {
    outside = new WeftConnectionFactory(url).createContext();
    orders = outside.createQueue("orders");
    news = outside.createTopic("news");
    server = new Server(url);
    factory = server.factory(pool);
  }

  @AfterEach
  void stop() throws InterruptedException {
    server.close();
    outside.close();
    Bindings.BOUND.clear();
  }

  void send(Destination destination, String... texts) {
    for (String text : texts) {
      outside.createProducer().send(destination, text);
    }
  }

  /** Takes all that a queue has now. */
  List<String> drain(Queue queue) {
    try (JMSConsumer consumer = outside.createConsumer(queue)) {
      return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
          .takeWhile(Objects::nonNull)
          .toList();
    }
  }

  /** Starts a node that listens on a port, until the result is closed. */
  static WeftConnectionFactory nodeOn(int port) throws JMSException {
    WeftConnectionFactory node =
        new WeftConnectionFactory("vm://" + UUID.randomUUID() + "?listen=127.0.0.1:" + port);
    node.createConnection().close();
    return node;
  }
}
