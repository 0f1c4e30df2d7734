package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;

/**
 * The two programs of {@link WireCaptureTest}. One embeds a node and fills a queue and a topic. The
 * other is frozen meanwhile, then checks every message and sends the queue's back.
 */
final class WireScenario {
  static final int SIZE = 4000;

  /** More than a link's credit, and than a consumer's window. */
  static final int QUEUE_MESSAGES = 400;

  /** Less than a ring, since what a lapped subscriber missed would come over the link. */
  static final int TOPIC_MESSAGES = 500;

  static final String DONE = " has checked every message";

  private static final String ADDRESS = Guests.FIRST + ":7650";
  private static final long PATIENCE_MILLIS = 300_000;

  private final Session session;

  private WireScenario(Connection connection) throws JMSException {
    session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
    connection.start();
  }

  public static void main(String[] role) throws Exception {
    boolean node = role[0].equals("node");
    String url =
        node
            ? "vm://wire?allowAnonymous=true&helloTimeout=" + PATIENCE_MILLIS + "&listen=" + ADDRESS
            : "rdma://" + ADDRESS + "?connectTimeout=" + PATIENCE_MILLIS;
    if (!node) {
      await().atMost(Duration.ofMillis(PATIENCE_MILLIS)).until(WireScenario::nodeListens);
    }
    try (Connection connection = new WeftConnectionFactory(url).createConnection()) {
      if (node) {
        new WireScenario(connection).produce();
      } else {
        new WireScenario(connection).consume();
      }
    }
    System.out.println(role[0] + DONE);
  }

  private static boolean nodeListens() {
    try (Socket socket = new Socket(Guests.FIRST, 7650)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private void produce() throws Exception {
    check(session.createConsumer(session.createQueue("ready")), 1);
    send(session.createQueue("there"), QUEUE_MESSAGES);
    send(session.createTopic("news"), TOPIC_MESSAGES);
    check(session.createConsumer(session.createQueue("back")), QUEUE_MESSAGES);
    // Once this guest is off, the other could wait long for an answer.
    await().atMost(Duration.ofMillis(PATIENCE_MILLIS)).until(WireScenario::clientHasLeft);
  }

  private static boolean clientHasLeft() throws Exception {
    return Guests.run(new ProcessBuilder("ss", "-Htn", "state", "established")).orFail().isBlank();
  }

  private void consume() throws Exception {
    MessageConsumer queue = session.createConsumer(session.createQueue("there"));
    MessageConsumer topic = session.createConsumer(session.createTopic("news"));
    // The whole process stops, so that not even its I/O thread frees a receive buffer.
    Process freezer =
        new ProcessBuilder("sh", "-c", "read -r go; kill -STOP $PPID; sleep 4; kill -CONT $PPID")
            .start();
    send(session.createQueue("ready"), 1);
    freezer.getOutputStream().close();
    assertThat(freezer.waitFor()).isZero();

    check(queue, QUEUE_MESSAGES);
    check(topic, TOPIC_MESSAGES);
    send(session.createQueue("back"), QUEUE_MESSAGES);
  }

  private void send(Destination destination, int count) throws JMSException {
    try (MessageProducer producer = session.createProducer(destination)) {
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < count; i++) {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(Rig.bytes(i, SIZE));
        producer.send(message);
      }
    }
  }

  private static void check(MessageConsumer consumer, int count) throws JMSException {
    for (int i = 0; i < count; i++) {
      Message message = Objects.requireNonNull(consumer.receive(PATIENCE_MILLIS), "message " + i);
      assertThat(message.getBody(byte[].class)).as("message %d", i).isEqualTo(Rig.bytes(i, SIZE));
    }
  }
}
