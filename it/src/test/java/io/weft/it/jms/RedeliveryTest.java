package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a message that keeps failing. */
class RedeliveryTest extends OverEveryScheme {
  @OnQueueAndTopic
  void theTenthFailureSendsAMessageToTheDeadLetterQueue(Destination destination) throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = transacted.createConsumer(destination);
    Message poison = message("poison", "colour", "red");
    sender.send(destination, poison);
    send(destination, "next");

    for (int count = 1; count <= 10; count++) {
      assertThat(deliveries(consumer, 1)).containsExactly("poison#" + count);
      transacted.rollback();
    }

    assertThat(deliveries(consumer, 1)).containsExactly("next#1");
    Message dead = receive(session.createConsumer(DLQ));
    assertThat(text(dead)).isEqualTo("poison");
    assertThat(dead.getJMSMessageID()).isEqualTo(poison.getJMSMessageID());
    assertThat(dead.getStringProperty("colour")).isEqualTo("red");
    assertThat(dead.getStringProperty("_AMQ_ORIG_ADDRESS"))
        .isEqualTo(destination instanceof Queue ? "orders" : "prices");
  }

  @OnQueueAndTopic
  @NodeWith("maxDeliveryAttempts=3")
  void aListenerThatThrowsGetsTheMessageAgainAndOnlyThatOneIsDeadLettered(Destination destination)
      throws Exception {
    for (int mode : new int[] {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE}) {
      try (Session own = connection.createSession(mode)) {
        MessageConsumer consumer = own.createConsumer(destination);
        send(destination, "a", "poison", "b");

        Inbox<String> heard = throwOnPoison(consumer);

        assertThat(heard.next(5)).containsExactly("a#1", "poison#1", "poison#2", "poison#3", "b#1");
      }
      assertThat(drain(DLQ)).containsExactly("poison");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aListenerThatThrowsGetsTheNextMessageWhereTheApplicationAcknowledges(int mode)
      throws Exception {
    send(QUEUE, "poison", "b");

    try (Session own = connection.createSession(mode)) {
      assertThat(throwOnPoison(own.createConsumer(QUEUE)).next(2))
          .containsExactly("poison#1", "b#1");
    }

    assertThat(deliveries(session.createConsumer(QUEUE), 2)).containsExactly("poison#2", "b#2");
  }

  private Inbox<String> throwOnPoison(MessageConsumer consumer) throws JMSException {
    Inbox<String> heard = new Inbox<>();
    consumer.setMessageListener(
        listener(
            message -> {
              heard.add(delivery(message));
              if (text(message).equals("poison")) {
                throw new IllegalArgumentException("thrown on purpose");
              }
            }));
    return heard;
  }

  @OnQueueAndTopic
  @NodeWith({"redeliveryDelay=20", "redeliveryDelayMultiplier=3"})
  void eachRedeliveryWaitsLongerThanTheLast(Destination destination) throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(destination);
    send(destination, "a");
    receive(consumer);

    for (long delay : new long[] {20, 60, 180}) {
      long failedAt = System.currentTimeMillis();
      client.recover();
      receive(consumer);
      // Clocks count whole milliseconds.
      assertThat(System.currentTimeMillis() - failedAt).isGreaterThanOrEqualTo(delay - 1);
    }
  }

  @OnQueueAndTopic
  @NodeWith({"redeliveryDelay=5", "redeliveryDelayMultiplier=100", "maxRedeliveryDelay=10"})
  void theDelayStopsGrowingAtItsLimit(Destination destination) throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(destination);
    send(destination, "a");

    for (int count = 1; count <= 5; count++) {
      assertThat(deliveries(consumer, 1)).containsExactly("a#" + count);
      client.recover();
    }
  }

  @OnQueueAndTopic
  @NodeWith({"redeliveryDelay=600000", "maxRedeliveryDelay=600000"})
  void laterMessagesPassOneThatWaitsForItsRedelivery(Destination destination) throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(destination);
    send(destination, "a", "b");
    receive(consumer);

    client.recover();

    assertThat(drain(consumer)).containsExactly("b");
  }

  @Test
  @NodeWith("maxDeliveryAttempts=-1")
  void withoutALimitAMessageIsNeverDeadLettered() throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(QUEUE);
    send(QUEUE, "a");

    for (int count = 1; count <= 15; count++) {
      assertThat(deliveries(consumer, 1)).containsExactly("a#" + count);
      client.recover();
    }
  }

  @Test
  @NodeWith("maxDeliveryAttempts=2")
  void closingWithoutAcknowledgingCountsAndTheDeadLetterQueueLosesNothing() throws Exception {
    send(QUEUE, "a");

    for (Queue from : List.of(QUEUE, QUEUE, DLQ, DLQ, DLQ)) {
      try (Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE)) {
        assertThat(receive(client.createConsumer(from), 1)).containsExactly("a");
      }
    }

    assertThat(drain(QUEUE)).isEmpty();
    assertThat(drain(DLQ)).containsExactly("a");
  }
}
