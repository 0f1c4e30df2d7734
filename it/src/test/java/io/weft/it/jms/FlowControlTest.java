package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A full queue holds up its own senders, and nothing else. */
class FlowControlTest extends OverEveryScheme {
  private static final String SMALL = "memoryLimit=256KiB";
  private static final List<String> TOO_MUCH = numbers(200, 8000);

  @Test
  @NodeWith(SMALL)
  void aSendToAFullQueueWaitsForRoomAndNothingIsLost() throws Exception {
    List<String> accepted = fill();
    Background<Boolean> sending = blockedSender(connection);

    MessageConsumer consumer = elsewhere().createConsumer(QUEUE);

    assertThat(receive(consumer, accepted.size())).isEqualTo(accepted);
    assertThat(receive(consumer, TOO_MUCH.size())).isEqualTo(TOO_MUCH);
    assertThat(sending.result()).isTrue();
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  @NodeWith(SMALL)
  void aSendThatTimesOutIsNotDelivered() throws Exception {
    List<String> accepted = fill();

    assertThat(drain(QUEUE)).isEqualTo(accepted);
    send(QUEUE, "later");
    assertThat(drain(QUEUE)).containsExactly("later");
  }

  @Test
  @NodeWith(SMALL)
  void otherDestinationsOfTheSameConnectionKeepFlowing() throws Exception {
    fill();
    Background<Boolean> stuck = blockedSender(connection);

    for (Destination other : List.of(session.createQueue("other"), TOPIC)) {
      Inbox<String> heard = listen(connection.createSession().createConsumer(other));
      send(other, numbers(100, 4000));
      assertThat(heard.next(100)).isEqualTo(numbers(100, 4000));
    }
    assertThat(stuck.isDone()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"producer", "session", "connection"})
  @NodeWith(SMALL)
  void closeFromAnotherThreadEndsAWaitingSend(String what) throws Exception {
    fill();
    Connection own = connect();
    Session ownSession = own.createSession();
    MessageProducer producer = ownSession.createProducer(QUEUE);
    Background<Boolean> sending = Background.blocked(() -> sendTooMuch(ownSession, producer));

    Map.of("producer", producer, "session", ownSession, "connection", own).get(what).close();

    assertThat(sending.failure()).isInstanceOf(JMSException.class);
  }

  @Test
  @NodeWith(SMALL)
  void anInterruptEndsAWaitingSendAndLeavesTheSessionUsable() throws Exception {
    fill();
    MessageProducer producer = session.createProducer(QUEUE);
    Background<Boolean> sending =
        Background.blocked(
            () -> {
              assertThatThrownBy(() -> sendTooMuch(session, producer))
                  .isInstanceOf(JMSException.class);
              return Thread.currentThread().isInterrupted();
            });

    sending.interrupt();

    assertThat(sending.result()).as("still interrupted").isTrue();
    drain(QUEUE);
    producer.send(message("later"));
    assertThat(drain(QUEUE)).containsExactly("later");
  }

  @Test
  @NodeWith(SMALL)
  void aMessageLargerThanTheMemoryLimitStillPasses() throws Exception {
    MessageConsumer consumer = session.createConsumer(QUEUE);

    for (String large : numbers(2, 400_000)) {
      send(QUEUE, large);
      assertThat(text(receive(consumer))).isEqualTo(large);
    }
  }

  /** Sends to the queue until a send times out on a full queue, and returns what was accepted. */
  private List<String> fill() throws JMSException {
    List<String> accepted = new ArrayList<>();
    try (Connection impatient = connect("sendTimeout=50")) {
      Session own = impatient.createSession();
      MessageProducer producer = own.createProducer(QUEUE);
      // On a slow machine a send may also time out while room is on its way.
      eventually()
          .until(
              () -> {
                try {
                  while (accepted.size() < TOO_MUCH.size()) {
                    String next = "fill " + TOO_MUCH.get(accepted.size());
                    producer.send(own.createTextMessage(next));
                    accepted.add(next);
                  }
                  throw new AssertionError("The queue took far more than memoryLimit");
                } catch (ResourceAllocationException e) {
                  assertThat(e).hasMessageContaining(QUEUE.getQueueName());
                  return accepted.size() > 8;
                }
              });
    }
    return accepted;
  }

  private static Background<Boolean> blockedSender(Connection on) throws JMSException {
    Session own = on.createSession();
    MessageProducer producer = own.createProducer(QUEUE);
    return Background.blocked(() -> sendTooMuch(own, producer));
  }

  private static boolean sendTooMuch(Session own, MessageProducer producer) throws JMSException {
    for (String text : TOO_MUCH) {
      producer.send(own.createTextMessage(text), DeliveryMode.NON_PERSISTENT, 4, 0);
    }
    return true;
  }
}
