package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One client's habits must not harm other consumers, other messages or the node. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = "tcp")
class IsolationTest extends JmsFixture {
  private static final String MEGABYTE = "x".repeat(1 << 20);

  @Test
  void groupsThatAConsumerFetchedButNeverSawGoToAnother() throws Exception {
    for (String number : numbers(1000)) {
      sender.send(QUEUE, message(number, "JMSXGroupID", number), DeliveryMode.NON_PERSISTENT, 4, 0);
    }
    assertThat(receive(session.createConsumer(QUEUE), 300)).hasSize(300);

    assertThat(receive(elsewhere().createConsumer(QUEUE), 700))
        .containsExactlyInAnyOrderElementsOf(numbers(1000).subList(300, 1000));
  }

  @Test
  void anInterruptThatOneListenerLeavesDoesNotReachTheNext() throws Exception {
    Inbox<Boolean> interrupted = new Inbox<>();
    send(QUEUE, "a", "b");

    session
        .createConsumer(QUEUE)
        .setMessageListener(
            message -> {
              interrupted.add(Thread.currentThread().isInterrupted());
              Thread.currentThread().interrupt();
            });

    assertThat(interrupted.next(2)).containsExactly(false, false);
  }

  @Test
  void aListenerCanStillOpenASessionWhileItsConnectionWaitsToClose() throws Exception {
    Connection closing = connect();
    Gate gate = closing(new Gate());
    closing
        .createSession()
        .createConsumer(QUEUE)
        .setMessageListener(
            listener(
                message -> {
                  gate.pass();
                  closing.createSession().createProducer(DLQ).send(message);
                }));
    send(QUEUE, "a");
    gate.awaitArrival();
    Background<Boolean> close =
        Background.blocked(
            () -> {
              closing.close();
              return true;
            });

    gate.open();
    close.result();

    assertThat(drain(DLQ)).containsExactly("a");
  }

  @Test
  @NodeWith("memoryLimit=1m")
  void largeMessagesOnManyOldAllowancesWaitInsteadOfOverrunningTheHeap() throws Exception {
    List<Queue> queues = numbers(30).stream().map(TestNode::queue).toList();
    for (Queue queue : queues) {
      send(queue, "opens the route");
    }

    Background<Boolean> flood =
        Background.start(
            () -> {
              for (Queue queue : queues) {
                send(queue, MEGABYTE);
              }
              return true;
            });
    Session reader = elsewhere();
    eventually()
        .until(
            () ->
                Collections.list(reader.createBrowser(queues.get(8)).getEnumeration()).size() == 2);

    assertThat(Collections.list(reader.createBrowser(queues.get(29)).getEnumeration())).hasSize(1);
    for (Queue queue : queues) {
      try (MessageConsumer consumer = reader.createConsumer(queue)) {
        assertThat(receive(consumer, 2)).endsWith(MEGABYTE);
      }
    }
    flood.result();
  }

  @Test
  @NodeWith("memoryLimit=1m")
  void delayedMessagesOfATopicCountAgainstItsRoom() throws Exception {
    session.createConsumer(TOPIC);
    Session publishing = elsewhere("sendTimeout=200");
    MessageProducer producer = publishing.createProducer(TOPIC);
    producer.setDeliveryDelay(3_600_000);

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 4; i++) {
                producer.send(publishing.createTextMessage(MEGABYTE));
              }
            })
        .isInstanceOf(ResourceAllocationException.class);
  }
}
