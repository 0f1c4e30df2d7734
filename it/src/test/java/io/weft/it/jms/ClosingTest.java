package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing and interrupting. */
class ClosingTest extends OverEveryScheme {
  @ParameterizedTest
  @ValueSource(strings = {"consumer", "session", "connection"})
  void closeFromAnotherThreadMakesAWaitingReceiveReturnNull(String what) throws Exception {
    for (Destination destination : destinations()) {
      Connection own = connect();
      Session ownSession = own.createSession();
      MessageConsumer consumer = ownSession.createConsumer(destination);
      Background<Message> receiving = Background.blocked(consumer::receive);

      Map.of("consumer", consumer, "session", ownSession, "connection", own).get(what).close();

      assertThat(receiving.result()).isNull();
    }
  }

  @OnQueueAndTopic
  void anInterruptEndsAWaitingReceiveAndLeavesTheConsumerUsable(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    Background<Boolean> receiving =
        Background.blocked(
            () -> {
              assertThatThrownBy(consumer::receive).isInstanceOf(JMSException.class);
              return Thread.currentThread().isInterrupted();
            });

    receiving.interrupt();

    assertThat(receiving.result()).as("still interrupted").isTrue();
    send(destination, "a");
    assertThat(deliveries(consumer, 1)).containsExactly("a#1");
  }

  @Test
  void anInterruptedThreadClosesCleanly() throws Exception {
    Connection own = connect();
    MessageConsumer consumer = own.createSession().createConsumer(QUEUE);
    send(QUEUE, "a", "b");
    receive(consumer);

    Background<Boolean> closing =
        Background.start(
            () -> {
              Thread.currentThread().interrupt();
              own.close();
              return Thread.currentThread().isInterrupted();
            });

    assertThat(closing.result()).as("still interrupted").isTrue();
    assertThat(deliveries(session.createConsumer(QUEUE), 1)).containsExactly("b#1");
  }

  @Test
  void thingsMayBeClosedTwiceAndInAnyOrder() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 8; round++) {
      List<AutoCloseable> parts = busyConnection();
      parts.addAll(List.copyOf(parts));
      Collections.shuffle(parts, random);

      for (AutoCloseable part : parts) {
        part.close();
      }

      assertThat(drain(QUEUE)).containsExactly("a", "b");
    }
  }

  @Test
  void thingsMayBeClosedByManyThreadsAtOnce() throws Exception {
    for (int round = 0; round < 8; round++) {
      List<AutoCloseable> parts = busyConnection();
      parts.addAll(List.copyOf(parts));
      CyclicBarrier together = new CyclicBarrier(parts.size());
      List<Background<?>> closers = new ArrayList<>();

      for (AutoCloseable part : parts) {
        closers.add(
            Background.start(
                () -> {
                  together.await();
                  part.close();
                  return null;
                }));
      }

      for (Background<?> closer : closers) {
        closer.result();
      }
      assertThat(drain(QUEUE)).containsExactly("a", "b");
    }
  }

  /** A connection and its parts. It holds "a" unacknowledged, and "b" waits. */
  private List<AutoCloseable> busyConnection() throws JMSException {
    Connection own = connect();
    Session client = own.createSession(Session.CLIENT_ACKNOWLEDGE);
    Session listening = own.createSession();
    MessageConsumer consumer = client.createConsumer(QUEUE);
    MessageConsumer subscriber = listening.createConsumer(TOPIC);
    MessageProducer producer = client.createProducer(TOPIC);
    listen(subscriber);
    send(QUEUE, "a", "b");
    receive(consumer);
    producer.send(message("c"));
    return new ArrayList<>(
        List.of(
            own, client, listening, consumer, subscriber, producer, client.createBrowser(QUEUE)));
  }

  @Test
  void whatIsClosedRefusesToBeUsed() throws Exception {
    Connection own = connect();
    Session closed = own.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageProducer producer = closed.createProducer(QUEUE);
    MessageConsumer consumer = closed.createConsumer(QUEUE);
    QueueBrowser browser = closed.createBrowser(QUEUE);
    send(QUEUE, "a");
    Message message = receive(consumer);

    own.close();

    assertIllegalState(
        own::createSession, own::start, own::stop, own::getClientID, own::getMetaData);
    assertIllegalState(own::getExceptionListener, () -> own.setExceptionListener(null));
    assertIllegalState(
        closed::createMessage,
        closed::createTextMessage,
        closed::createTemporaryQueue,
        closed::recover,
        closed::getTransacted,
        closed::getAcknowledgeMode,
        () -> closed.createQueue("q"),
        () -> closed.createProducer(QUEUE),
        () -> closed.createConsumer(TOPIC),
        () -> closed.createBrowser(QUEUE),
        () -> closed.unsubscribe("name"));
    assertIllegalState(
        () -> producer.send(message),
        () -> producer.setPriority(1),
        producer::getDestination,
        producer::getDeliveryDelay);
    assertIllegalState(
        consumer::receive,
        consumer::receiveNoWait,
        consumer::getMessageSelector,
        consumer::getMessageListener,
        () -> consumer.setMessageListener(null));
    assertIllegalState(browser::getEnumeration, browser::getQueue, message::acknowledge);
  }
}
