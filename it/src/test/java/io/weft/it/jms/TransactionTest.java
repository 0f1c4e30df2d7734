package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Local transactions. */
class TransactionTest extends OverEveryScheme {
  private Session transacted;

  @BeforeEach
  void begin() throws JMSException {
    transacted = connection.createSession(Session.SESSION_TRANSACTED);
  }

  @OnQueueAndTopic
  void sendsAppearAtCommitAndNeverAfterARollbackOrClose(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    MessageProducer producer = transacted.createProducer(destination);

    producer.send(message("rolled back"));
    transacted.rollback();
    producer.send(message("a"));
    producer.send(message("b"), DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(consumer.receiveNoWait()).isNull();
    transacted.commit();
    producer.send(message("abandoned"));
    transacted.close();

    assertThat(drain(consumer)).containsExactly("a", "b");
  }

  @OnQueueAndTopic
  void aRollbackRepeatsWhatWasReceivedInOrder(Destination destination) throws Exception {
    MessageConsumer consumer = transacted.createConsumer(destination);
    send(destination, numbers(200));
    receive(consumer, 50);
    transacted.commit();
    receive(consumer, 50);

    transacted.rollback();

    assertThat(deliveries(consumer, 150))
        .isEqualTo(IntStream.range(50, 200).mapToObj(i -> i + (i < 100 ? "#2" : "#1")).toList());
    transacted.commit();
    transacted.rollback();
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void receivesAndSendsOnSeveralDestinationsStandOrFallTogether() throws Exception {
    Queue out = session.createQueue("out");
    MessageConsumer subscriber = session.createConsumer(TOPIC);
    send(QUEUE, "a");

    for (boolean commit : new boolean[] {false, true}) {
      try (MessageConsumer consumer = transacted.createConsumer(QUEUE);
          MessageProducer producer = transacted.createProducer(null)) {
        Message received = receive(consumer);
        received.acknowledge();
        producer.send(out, message(delivery(received)));
        producer.send(TOPIC, message("published"));
      }
      if (commit) {
        transacted.commit();
      } else {
        transacted.rollback();
      }
    }
    transacted.close();

    assertThat(drain(QUEUE)).isEmpty();
    assertThat(drain(out)).containsExactly("a#2");
    assertThat(drain(subscriber)).containsExactly("published");
  }

  @Test
  void closingTheConnectionRollsBack() throws Exception {
    send(QUEUE, "a");

    try (Connection brief = connect()) {
      Session own = brief.createSession(true, Session.CLIENT_ACKNOWLEDGE);
      assertThat(own.getAcknowledgeMode()).isEqualTo(Session.SESSION_TRANSACTED);
      receive(own.createConsumer(QUEUE));
      own.createProducer(QUEUE).send(message("abandoned"));
    }

    MessageConsumer consumer = session.createConsumer(QUEUE);
    assertThat(deliveries(consumer, 1)).containsExactly("a#2");
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void twoSessionsOfAConnectionHaveTransactionsOfTheirOwn() throws Exception {
    Session second = connection.createSession(Session.SESSION_TRANSACTED);
    transacted.createProducer(QUEUE).send(message("first"));
    second.createProducer(QUEUE).send(message("second"));

    second.commit();
    transacted.rollback();

    assertThat(drain(QUEUE)).containsExactly("second");
  }

  @Test
  @NodeWith("memoryLimit=256KiB")
  void aTransactionMayBeLargerThanTheRoomInItsQueue() throws Exception {
    MessageProducer producer = transacted.createProducer(QUEUE);
    for (String text : numbers(100, 8000)) {
      producer.send(message(text));
    }

    transacted.commit();

    assertThat(drain(QUEUE)).isEqualTo(numbers(100, 8000));
  }

  @Test
  @NodeWith("transactionLimit=64KiB")
  void aTransactionOverTheLimitIsRolledBackWholeAndTheNextOneWorks() throws Exception {
    Queue out = session.createQueue("out");
    MessageConsumer consumer = transacted.createConsumer(QUEUE);
    MessageProducer producer = transacted.createProducer(out);
    send(QUEUE, "a");
    receive(consumer);
    for (String text : numbers(20, 8000)) {
      producer.send(message(text));
    }

    assertThatThrownBy(transacted::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("transactionLimit");

    assertThat(deliveries(consumer, 1)).containsExactly("a#2");
    producer.send(message("small"));
    transacted.commit();
    assertThat(drain(out)).containsExactly("small");
  }

  @Test
  void aListenerMayRollBackAndCommit() throws Exception {
    Inbox<String> heard = new Inbox<>();
    Handler handler =
        message -> {
          if (message.getJMSRedelivered()) {
            transacted.commit();
          } else {
            transacted.rollback();
          }
          heard.add(delivery(message));
        };
    send(QUEUE, "a", "b");

    transacted.createConsumer(QUEUE).setMessageListener(listener(handler));

    assertThat(heard.next(4)).containsExactly("a#1", "a#2", "b#1", "b#2");
  }

  @Test
  void onlyATransactedSessionCommitsAndOnlyAnotherRecovers() throws Exception {
    assertThat(transacted.getTransacted()).isTrue();
    assertThat(session.getTransacted()).isFalse();
    assertIllegalState(session::commit, session::rollback, transacted::recover);
  }
}
