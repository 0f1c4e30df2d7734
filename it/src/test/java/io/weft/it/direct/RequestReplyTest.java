package io.weft.it.direct;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A conversation as applications write it, which goes direct with no setting. */
class RequestReplyTest {
  @ParameterizedTest
  @CsvSource({"shm, sleep, 1", "vm, sleep, 1", "shm, 2ms, 1", "shm, sleep, 3"})
  void requestsAndPersistentRepliesGoDirect(
      String scheme, String wait, int partitions, @TempDir Path folder) throws Exception {
    // The replies' temporary queue is always in the first partition.
    Path policies =
        Files.writeString(
            folder.resolve("policies.conf"), "[requests]\npartition = " + (partitions - 1));
    try (TestNode node =
            TestNode.start(
                scheme,
                "data=" + folder.resolve("data"),
                "partitions=" + partitions,
                "policies=" + policies);
        NodeView view = new NodeView(node);
        Connection server = node.factory("waitStrategy=" + wait).createConnection();
        Connection client = node.factory("waitStrategy=" + wait).createConnection()) {
      Queue requests = TestNode.queue("requests");
      serve(server, requests);
      AtomicBoolean isOver = new AtomicBoolean();
      Background<Integer> asking = Background.start(() -> ask(client, requests, isOver));

      view.awaitDirect(2);
      assertThat(view.row("requests").location().partitions()).containsExactly(partitions - 1);

      isOver.set(true);
      long count = asking.result();
      await()
          .untilAsserted(
              () ->
                  assertThat(view.snapshot().destinations())
                      .extracting(row -> List.of(row.flow().in(), row.flow().out()))
                      .containsExactly(List.of(count, count), List.of(count, count)));
    }
  }

  /** Receives in transactions, as Spring Boot's listeners do, and replies in another session. */
  private static void serve(Connection connection, Queue requests) throws JMSException {
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer replies = connection.createSession().createProducer(null);
    session
        .createConsumer(requests)
        .setMessageListener(
            message -> {
              try {
                replies.send(message.getJMSReplyTo(), message);
                session.commit();
              } catch (JMSException e) {
                throw new AssertionError(e);
              }
            });
    connection.start();
  }

  private static int ask(Connection connection, Queue requests, AtomicBoolean isOver)
      throws JMSException {
    connection.start();
    Session session = connection.createSession();
    Queue replyTo = session.createTemporaryQueue();
    MessageConsumer replies = session.createConsumer(replyTo);
    MessageProducer producer = session.createProducer(requests);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    int number = 0;
    while (!isOver.get()) {
      Message request = session.createTextMessage(Integer.toString(++number));
      request.setJMSReplyTo(replyTo);
      producer.send(request);
      Message reply = replies.receive(PATIENCE_MILLIS);
      assertThat(PathProcess.numberOf(reply)).isEqualTo(number);
      assertThat(reply.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    }
    return number;
  }
}
