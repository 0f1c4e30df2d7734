package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Messages that cross in pieces. */
class LargeMessageTest extends OverEveryScheme {
  private static final List<String> MIXED =
      List.of("a", "b".repeat(600_000), "c", "d".repeat(262_144), "\u4e00".repeat(300_000), "f");

  @ParameterizedTest
  @MethodSource("destinations")
  void theyKeepTheirPlacesAmongSmallOnes(Destination destination) throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(destination);

    send(destination, MIXED);

    assertThat(drain(consumer).equals(MIXED)).isTrue();
  }

  @Test
  void aTransactionDropsOrPublishesThemAndARollbackRedeliversThem() throws Exception {
    Session transacted =
        connect("minLargeMessageSize=8KiB").createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = transacted.createProducer(QUEUE);
    MessageConsumer consumer = transacted.createConsumer(QUEUE);
    List<String> texts = numbers(3, 20_000);

    producer.send(transacted.createTextMessage("x".repeat(20_000)));
    transacted.rollback();
    for (String text : texts) {
      producer.send(transacted.createTextMessage(text));
    }
    transacted.commit();
    receive(consumer);
    transacted.rollback();

    assertThat(drain(consumer)).isEqualTo(texts);
  }

  @Test
  @NodeWith({"maxMessageSize=300000", "maxDeliveryAttempts=1"})
  void oneThatTheNodesOwnPropertiesTakePastTheLimitIsStillDelivered() throws Exception {
    String text = "x".repeat(300_000 - 64);
    send(QUEUE, text);
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    receive(transacted.createConsumer(QUEUE));

    transacted.rollback();

    assertThat(text(receive(session.createConsumer(DLQ))).equals(text)).isTrue();
  }

  @Test
  void sessionsThatSendAndReceiveThemAtOnceLoseNone() throws Exception {
    Connection shared = connect("minLargeMessageSize=8KiB");
    List<String> texts = numbers(20, 30_000);
    List<Inbox<String>> inboxes = new ArrayList<>();
    List<Callable<Boolean>> senders = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Queue queue = TestNode.queue("large" + i);
      inboxes.add(listen(shared.createSession().createConsumer(queue)));
      senders.add(
          () -> {
            try (Session own = shared.createSession()) {
              for (String text : texts) {
                own.createProducer(queue)
                    .send(own.createTextMessage(text), DeliveryMode.NON_PERSISTENT, 4, 0);
              }
            }
            return true;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(senders.size());
    closing((AutoCloseable) threads::shutdownNow);

    for (Future<Boolean> sent : threads.invokeAll(senders)) {
      assertThat(sent.get()).isTrue();
    }

    for (Inbox<String> inbox : inboxes) {
      assertThat(inbox.next(texts.size())).isEqualTo(texts);
    }
  }
}
