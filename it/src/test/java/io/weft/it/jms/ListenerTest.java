package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules for message listeners, and for stop and close around them. */
class ListenerTest extends OverEveryScheme {
  @Test
  void aSessionsListenersRunOneAtATime() throws Exception {
    AtomicInteger running = new AtomicInteger();
    Inbox<Integer> overlaps = new Inbox<>();
    MessageListener listener =
        message -> {
          int now = running.incrementAndGet();
          Thread.yield();
          running.decrementAndGet();
          overlaps.add(now);
        };
    connection.stop();
    for (Destination destination : destinations()) {
      session.createConsumer(destination).setMessageListener(listener);
      send(destination, numbers(100));
    }

    connection.start();

    assertThat(overlaps.next(200)).containsOnly(1);
  }

  @Test
  void aQuietListenerAmongManyGetsWhatComesLaterWhetherSmallOrLarge() throws Exception {
    Inbox<String> heard = new Inbox<>();
    for (String name : numbers(50)) {
      session
          .createConsumer(session.createQueue(name))
          .setMessageListener(listener(message -> heard.add(name + text(message))));
    }

    for (String text : List.of("small", "large".repeat(100_000), "after a stop")) {
      for (String name : List.of("49", "0", "17")) {
        send(session.createQueue(name), text);
        assertThat(heard.next()).isEqualTo(name + text);
      }
      if (text.startsWith("large")) {
        connection.stop();
        connection.start();
      }
    }
  }

  @OnQueueAndTopic
  void aStuckListenerHoldsUpNoOtherSession(Destination destination) throws Exception {
    Gate gate = stuckListener(session.createConsumer(destination), destination);
    send(destination, numbers(300, 5000));

    for (Destination other : List.of(session.createQueue("other"), TOPIC)) {
      Inbox<String> heard = listen(connection.createSession().createConsumer(other));
      send(other, numbers(50));
      assertThat(heard.next(50)).isEqualTo(numbers(50));
    }
    gate.open();
  }

  @ParameterizedTest
  @ValueSource(strings = {"stop", "consumer", "session", "connection"})
  void stopAndCloseWaitForARunningListenerWhichKeepsItsSession(String what) throws Exception {
    Connection own = connect();
    Session ownSession = own.createSession();
    MessageConsumer consumer = ownSession.createConsumer(QUEUE);
    Queue replies = session.createQueue("replies");
    Gate gate = closing(new Gate());
    consumer.setMessageListener(
        listener(
            message -> {
              gate.pass();
              ownSession.createProducer(replies).send(ownSession.createTextMessage(text(message)));
            }));
    send(QUEUE, "a", "b");
    gate.awaitArrival();
    Map<String, AutoCloseable> calls =
        Map.of("stop", own::stop, "consumer", consumer, "session", ownSession, "connection", own);

    Background<List<String>> call =
        Background.blocked(
            () -> {
              calls.get(what).close();
              return drain(replies);
            });
    gate.open();

    assertThat(call.result()).containsExactly("a");
    assertThat(deliveries(session.createConsumer(QUEUE), 1)).containsExactly("b#1");
  }

  @OnQueueAndTopic
  void aListenerWaitsForStartAndGoesOnAfterAStop(Destination destination) throws Exception {
    Inbox<String> heard = listen(session.createConsumer(destination));

    for (String text : List.of("a", "b")) {
      connection.stop();
      send(destination, text);
      assertThat(drain(DLQ)).isEmpty();
      assertThat(heard.rest()).isEmpty();
      connection.start();
      assertThat(heard.next()).isEqualTo(text);
    }
  }

  @Test
  void aListenerMayNotStopOrCloseItsOwnConnectionOrSession() throws Exception {
    Connection other = connect();
    Inbox<String> heard = new Inbox<>();
    Handler handler =
        message -> {
          assertIllegalState(connection::stop, connection::close, session::close);
          connection.start();
          other.close();
          heard.add(delivery(message));
        };
    session.createConsumer(QUEUE).setMessageListener(listener(handler));

    send(QUEUE, "a", "b");

    assertThat(heard.next(2)).containsExactly("a#1", "b#1");
  }

  @Test
  void aListenerMayCloseItsOwnConsumerAndItsMessageIsStillAcknowledged() throws Exception {
    send(QUEUE, "a", "b");
    MessageConsumer consumer = session.createConsumer(QUEUE);
    Inbox<String> heard = new Inbox<>();

    consumer.setMessageListener(
        listener(
            message -> {
              consumer.close();
              heard.add(text(message));
            }));

    assertThat(heard.next()).isEqualTo("a");
    session.close();
    assertThat(deliveries(elsewhere().createConsumer(QUEUE), 1)).containsExactly("b#1");
    assertThat(heard.rest()).isEmpty();
  }

  @OnQueueAndTopic
  void recoverInsideAnAutomaticListenerRepeatsItsMessage(Destination destination) throws Exception {
    Inbox<String> heard = new Inbox<>();
    Handler handler =
        message -> {
          if (!message.getJMSRedelivered()) {
            session.recover();
          }
          heard.add(delivery(message));
        };
    session.createConsumer(destination).setMessageListener(listener(handler));

    send(destination, "a", "b");

    assertThat(heard.next(4)).containsExactly("a#1", "a#2", "b#1", "b#2");
  }

  @OnQueueAndTopic
  void aListenerMayBeRemovedAndReplacedWithoutLoss(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    Inbox<String> first = listen(consumer);
    send(destination, "a");
    assertThat(first.next()).isEqualTo("a");
    assertThat(consumer.getMessageListener()).isNotNull();
    assertIllegalState(consumer::receiveNoWait);

    connection.stop();
    consumer.setMessageListener(null);
    connection.start();
    send(destination, "b", "c");

    assertThat(consumer.getMessageListener()).isNull();
    assertThat(receive(consumer, 1)).containsExactly("b");
    assertThat(listen(consumer).next()).isEqualTo("c");
    assertThat(first.rest()).isEmpty();
  }

  @Test
  void aListenerThatInterruptsItselfGetsLaterMessages() throws Exception {
    Inbox<String> heard = new Inbox<>();
    Handler handler =
        message -> {
          heard.add(text(message));
          Thread.currentThread().interrupt();
        };
    session.createConsumer(QUEUE).setMessageListener(listener(handler));

    for (String text : List.of("a", "b", "c")) {
      send(QUEUE, text);
      assertThat(heard.next()).isEqualTo(text);
    }
  }

  private Gate stuckListener(MessageConsumer consumer, Destination destination) throws Exception {
    Gate gate = closing(new Gate());
    consumer.setMessageListener(listener(message -> gate.pass()));
    send(destination, "sticky");
    gate.awaitArrival();
    return gate;
  }
}
