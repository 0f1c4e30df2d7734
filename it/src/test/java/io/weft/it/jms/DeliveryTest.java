package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Messages reach the right consumers, in order. */
class DeliveryTest extends OverEveryScheme {
  @Test
  void aConnectionNamesItsTransport() {
    assertThat(connection.toString()).endsWith(" over " + scheme);
  }

  @OnQueueAndTopic
  void messagesAreReceivedOnceAndInOrder(Destination destination) throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(destination);

    send(destination, numbers(500));

    assertThat(receive(consumer, 500)).isEqualTo(numbers(500));
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @OnQueueAndTopic
  void aListenerGetsMessagesInOrder(Destination destination) throws Exception {
    Inbox<String> heard = listen(elsewhere().createConsumer(destination));

    send(destination, numbers(500));

    assertThat(heard.next(500)).isEqualTo(numbers(500));
  }

  @OnQueueAndTopic
  void aLoneNonPersistentMessageWakesASleepingReceiver(Destination destination) throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(destination);
    Background<Message> receiving = Background.blocked(consumer::receive);

    sender.send(destination, message("a"), DeliveryMode.NON_PERSISTENT, 4, 0);

    assertThat(text(receiving.result())).isEqualTo("a");
  }

  @OnQueueAndTopic
  void eachProducersOrderIsKeptWhenSeveralSendAtOnce(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    List<String> names = List.of("a", "b", "c");
    Connection shared = connect();
    List<Background<String>> producers = new ArrayList<>();
    for (String name : names) {
      producers.add(Background.start(() -> produce(shared.createSession(), destination, name)));
    }

    List<String> received = receive(consumer, 300);

    for (Background<String> producer : producers) {
      String name = producer.result();
      assertThat(received.stream().filter(text -> text.startsWith(name)).map(t -> t.substring(1)))
          .containsExactlyElementsOf(numbers(100));
    }
  }

  private static String produce(Session own, Destination to, String name) throws JMSException {
    MessageProducer producer = own.createProducer(to);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (String number : numbers(100)) {
      producer.send(own.createTextMessage(name + number));
    }
    return name;
  }

  @Test
  void aQueueKeepsWhatAClosedConnectionSent() throws Exception {
    try (Connection brief = connect()) {
      produce(brief.createSession(), QUEUE, "");
    }

    assertThat(drain(QUEUE)).isEqualTo(numbers(100));
  }

  @Test
  void competingConsumersShareAQueue() throws Exception {
    Inbox<String> all = new Inbox<>();
    CountDownLatch eachHasOne = new CountDownLatch(3);
    for (int i = 0; i < 3; i++) {
      AtomicBoolean first = new AtomicBoolean(true);
      Handler handler =
          message -> {
            if (first.getAndSet(false)) {
              eachHasOne.countDown();
              assertThat(eachHasOne.await(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                  .isTrue();
            }
            all.add(text(message));
          };
      elsewhere().createConsumer(QUEUE).setMessageListener(listener(handler));
    }

    send(QUEUE, numbers(300));

    assertThat(all.next(300)).containsExactlyInAnyOrderElementsOf(numbers(300));
    assertThat(drain(QUEUE)).isEmpty();
    assertThat(all.rest()).isEmpty();
  }

  @Test
  void everySubscriberGetsEveryMessage() throws Exception {
    Session other = elsewhere();
    List<MessageConsumer> subscribers =
        List.of(
            session.createConsumer(TOPIC),
            other.createConsumer(TOPIC),
            other.createConsumer(TOPIC));
    Inbox<String> heard = listen(elsewhere().createConsumer(TOPIC));

    send(TOPIC, numbers(200));

    for (MessageConsumer subscriber : subscribers) {
      assertThat(drain(subscriber)).isEqualTo(numbers(200));
    }
    assertThat(heard.next(200)).isEqualTo(numbers(200));
  }

  @Test
  void aSubscriberGetsOnlyWhatIsPublishedWhileItExists() throws Exception {
    send(TOPIC, "before any");
    MessageConsumer first = session.createConsumer(TOPIC);
    send(TOPIC, "a");
    MessageConsumer second = session.createConsumer(TOPIC);
    send(TOPIC, "b");

    assertThat(drain(first)).containsExactly("a", "b");
    first.close();
    send(TOPIC, "c");
    assertThat(drain(second)).containsExactly("b", "c");
  }

  @Test
  void aQueueAndATopicOfTheSameNameAreDifferent() throws Exception {
    MessageConsumer subscriber = session.createConsumer(session.createTopic("same"));

    send(session.createQueue("same"), "queued");
    send(session.createTopic("same"), "published");

    assertThat(drain(subscriber)).containsExactly("published");
    assertThat(drain(session.createQueue("same"))).containsExactly("queued");
  }

  @Test
  void noLocalLeavesOutWhatTheSubscribersOwnConnectionPublished() throws Exception {
    MessageConsumer subscriber = session.createConsumer(TOPIC, null, true);
    Session other = elsewhere();

    send(TOPIC, "local");
    other.createProducer(TOPIC).send(other.createTextMessage("remote"));

    assertThat(drain(subscriber)).containsExactly("remote");
  }

  @OnQueueAndTopic
  void aSelectorPicksByPropertiesAndHeaders(Destination destination) throws Exception {
    String selector = "colour IN ('red', 'blue') AND JMSPriority = 4";
    MessageConsumer consumer = session.createConsumer(destination, selector);

    sender.send(destination, message("green", "colour", "green"));
    sender.send(destination, message("red", "colour", "red"));
    sender.send(destination, message("urgent", "colour", "red"), DeliveryMode.PERSISTENT, 9, 0);
    sender.send(destination, message("none"));

    assertThat(consumer.getMessageSelector()).isEqualTo(selector);
    assertThat(drain(consumer)).containsExactly("red");
    if (destination instanceof Queue queue) {
      assertThat(drain(queue)).containsExactly("urgent", "green", "none");
    }
  }

  @OnQueueAndTopic
  void aConnectionDeliversOnlyWhileItIsStarted(Destination destination) throws Exception {
    Connection paused = closing(factory.createConnection());
    MessageConsumer consumer = paused.createSession().createConsumer(destination);
    send(destination, "a", "b");

    assertThat(consumer.receiveNoWait()).isNull();
    Background<Message> receiving = Background.blocked(consumer::receive);
    paused.start();
    paused.start();
    assertThat(text(receiving.result())).isEqualTo("a");

    paused.stop();
    paused.stop();
    assertThat(consumer.receive(5)).isNull();
    paused.start();
    assertThat(drain(consumer)).containsExactly("b");
  }
}
