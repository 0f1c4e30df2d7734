package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Fetching ahead never hides a message, strands it, or changes its order or count. */
class PrefetchTest extends OverEveryScheme {
  @Test
  void aNewConsumerForEachPollFindsEachMessageInOrder() throws Exception {
    send(QUEUE, numbers(40));
    Session other = elsewhere();

    for (int i = 0; i < 40; i++) {
      try (MessageConsumer consumer = other.createConsumer(QUEUE)) {
        Message polled = i % 2 == 0 ? consumer.receiveNoWait() : consumer.receive(1);
        assertThat(delivery(polled)).isEqualTo(i + "#1");
      }
    }
  }

  @OnQueueAndTopic
  void aPollFindsWhatWasSentAMomentAgo(Destination destination) throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(destination);

    for (int i = 0; i < 20; i++) {
      assertThat(consumer.receiveNoWait()).isNull();
      send(destination, "" + i);
      assertThat(text(i % 2 == 0 ? consumer.receiveNoWait() : consumer.receive(1)))
          .isEqualTo("" + i);
    }
  }

  @OnQueueAndTopic
  void aTimedReceiveWaitsOutItsTime(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    long start = System.nanoTime();

    assertThat(consumer.receive(30)).isNull();

    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(30));
  }

  @Test
  void whatAnIdleConsumerPrefetchedGoesToOneThatIsReceiving() throws Exception {
    send(QUEUE, numbers(300));
    MessageConsumer idle = elsewhere().createConsumer(QUEUE);
    receive(idle, 200);

    assertThat(deliveries(session.createConsumer(QUEUE), 100))
        .containsExactlyInAnyOrderElementsOf(firstDeliveries(200, 300));
    assertThat(idle.receiveNoWait()).isNull();
  }

  @Test
  void whatAStuckListenerPrefetchedGoesToAnotherConsumer() throws Exception {
    send(QUEUE, numbers(300));
    MessageConsumer stuck = elsewhere().createConsumer(QUEUE);
    Gate gate = closing(new Gate());
    stuck.setMessageListener(
        listener(
            message -> {
              if (text(message).equals("199")) {
                gate.pass();
              }
            }));
    gate.awaitArrival();

    assertThat(deliveries(session.createConsumer(QUEUE), 100))
        .containsExactlyInAnyOrderElementsOf(firstDeliveries(200, 300));
  }

  @Test
  void whatWasPrefetchedKeepsItsPlaceAndCountWhenItsConsumerCloses() throws Exception {
    send(QUEUE, numbers(300));

    try (MessageConsumer quick = elsewhere().createConsumer(QUEUE)) {
      receive(quick, 200);
    }

    assertThat(deliveries(session.createConsumer(QUEUE), 100)).isEqualTo(firstDeliveries(200, 300));
  }

  @Test
  void aConsumerThatHasNotAskedTakesNothing() throws Exception {
    elsewhere().createConsumer(QUEUE);

    send(QUEUE, numbers(10));

    assertThat(drain(QUEUE)).isEqualTo(numbers(10));
  }

  @Test
  void withNoWindowAConsumerTakesOneMessageAtATime() throws Exception {
    send(QUEUE, numbers(60));

    receive(elsewhere("consumerWindowSize=0").createConsumer(QUEUE), 50);

    assertThat(drain(QUEUE)).isEqualTo(numbers(60).subList(50, 60));
  }

  @OnQueueAndTopic
  void aSelectorFindsItsMessageBehindALargeBacklog(Destination destination) throws Exception {
    MessageConsumer picky =
        elsewhere("consumerWindowSize=16KiB").createConsumer(destination, "wanted");
    send(destination, numbers(5000, 100));
    sender.send(destination, message("needle", "wanted", true));

    assertThat(drain(picky)).containsExactly("needle");
  }

  @Test
  void aSelectorFindsAMessageThatComesBackBehindIt() throws Exception {
    sender.send(QUEUE, message("needle", "wanted", true));
    send(QUEUE, numbers(20));
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    receive(client.createConsumer(QUEUE));
    MessageConsumer picky = session.createConsumer(QUEUE, "wanted");
    assertThat(picky.receiveNoWait()).isNull();

    client.close();

    assertThat(deliveries(picky, 1)).containsExactly("needle#2");
  }

  private static List<String> firstDeliveries(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> i + "#1").toList();
  }
}
