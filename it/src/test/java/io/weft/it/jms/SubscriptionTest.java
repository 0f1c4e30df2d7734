package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Durable, shared and shared durable subscriptions. */
class SubscriptionTest extends OverEveryScheme {
  private static final String ALICE = "clientID=alice";

  @Test
  void aDurableSubscriptionCollectsWhileItsClientIsAway() throws Exception {
    send(TOPIC, "too early");
    try (Connection first = connect(ALICE)) {
      MessageConsumer consumer =
          first.createSession(Session.CLIENT_ACKNOWLEDGE).createDurableConsumer(TOPIC, "sub");
      send(TOPIC, "a", "b");
      receive(consumer).acknowledge();
      receive(consumer);
    }
    send(TOPIC, "c");

    TopicSubscriber back = elsewhere(ALICE).createDurableSubscriber(TOPIC, "sub");

    assertThat(back.getTopic()).isEqualTo(TOPIC);
    assertThat(deliveries(back, 2)).containsExactly("b#2", "c#1");
    assertThat(back.receiveNoWait()).isNull();
  }

  @Test
  void eachSubscriptionGetsItsOwnCopyAndNamesAreScopedByClientIdAndKind() throws Exception {
    Session alice = elsewhere(ALICE);
    List<MessageConsumer> consumers =
        List.of(
            alice.createDurableConsumer(TOPIC, "sub"),
            alice.createSharedConsumer(TOPIC, "sub"),
            elsewhere("clientID=bob").createDurableConsumer(TOPIC, "sub"),
            session.createSharedDurableConsumer(TOPIC, "sub"),
            session.createSharedConsumer(TOPIC, "sub"),
            session.createConsumer(TOPIC));

    send(TOPIC, "a", "b");

    for (MessageConsumer consumer : consumers) {
      assertThat(drain(consumer)).containsExactly("a", "b");
    }
  }

  @Test
  void anUnsharedDurableSubscriptionNeedsAClientIdAndHasOneConsumer() throws Exception {
    assertIllegalState(
        () -> session.createDurableConsumer(TOPIC, "sub"),
        () -> session.createDurableSubscriber(TOPIC, "sub"));
    Session alice = elsewhere(ALICE);
    alice.createDurableConsumer(TOPIC, "sub");

    assertThatThrownBy(() -> alice.createDurableConsumer(TOPIC, "sub"))
        .isInstanceOf(JMSException.class);
  }

  @Test
  void aSharedAndAnUnsharedDurableSubscriptionCannotHaveOneName() throws Exception {
    Session alice = elsewhere(ALICE);
    alice.createDurableConsumer(TOPIC, "unshared").close();
    alice.createSharedDurableConsumer(TOPIC, "shared").close();

    assertEachThrows(
        JMSException.class,
        () -> alice.createSharedDurableConsumer(TOPIC, "unshared"),
        () -> alice.createDurableConsumer(TOPIC, "shared"));
  }

  @Test
  void anotherTopicSelectorOrNoLocalReplacesAnIdleDurableSubscription() throws Exception {
    Session alice = elsewhere(ALICE);
    List<Callable<MessageConsumer>> changes =
        List.of(
            () -> alice.createDurableConsumer(alice.createTopic("other"), "sub"),
            () -> alice.createDurableConsumer(TOPIC, "sub", "JMSPriority = 4", false),
            () -> alice.createDurableConsumer(TOPIC, "sub", null, true));

    for (Callable<MessageConsumer> change : changes) {
      alice.createDurableConsumer(TOPIC, "sub").close();
      send(TOPIC, "for the old one");
      try (MessageConsumer changed = change.call()) {
        assertThat(drain(changed)).isEmpty();
      }
    }
  }

  @Test
  void anEmptySelectorIsTheSameAsNone() throws Exception {
    session.createSharedDurableConsumer(TOPIC, "sub", "").close();
    send(TOPIC, "a");

    assertThat(drain(session.createSharedDurableConsumer(TOPIC, "sub", null))).containsExactly("a");
  }

  @Test
  void aDurableSubscriptionAppliesItsSelectorAndNoLocalWhileItsClientIsAway() throws Exception {
    try (Connection first = connect(ALICE)) {
      first.createSession().createDurableConsumer(TOPIC, "sub", "wanted", true);
    }
    Session alice = elsewhere(ALICE);

    alice.createProducer(TOPIC).send(message("own", "wanted", true));
    sender.send(TOPIC, message("unwanted", "wanted", false));
    sender.send(TOPIC, message("a", "wanted", true));

    assertThat(drain(alice.createDurableConsumer(TOPIC, "sub", "wanted", true)))
        .containsExactly("a");
  }

  @Test
  void unsubscribeDeletesASubscriptionOnceItHasNoConsumer() throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createSharedDurableConsumer(TOPIC, "sub");
    send(TOPIC, "a", "b");
    Message held = receive(consumer);

    assertThatThrownBy(() -> session.unsubscribe("sub")).isInstanceOf(JMSException.class);
    consumer.close();
    session.unsubscribe("sub");
    held.acknowledge();

    assertThatThrownBy(() -> session.unsubscribe("sub"))
        .isInstanceOf(InvalidDestinationException.class);
    assertThat(drain(session.createSharedDurableConsumer(TOPIC, "sub"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void consumersOfASharedSubscriptionDivideItsMessages(boolean durable) throws Exception {
    MessageConsumer first = share(session, durable, TOPIC, null);
    MessageConsumer second = share(elsewhere(), durable, TOPIC, null);
    send(TOPIC, numbers(20));

    List<String> received = new ArrayList<>(receive(first, 1));
    received.addAll(receive(second, 1));
    first.close();
    received.addAll(drain(second));

    assertThat(received).containsExactlyInAnyOrderElementsOf(numbers(20));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSharedSubscriptionOutlivesItsLastConsumerOnlyIfItIsDurable(boolean durable)
      throws Exception {
    MessageConsumer consumer = share(session, durable, TOPIC, null);
    send(TOPIC, "a");
    consumer.close();
    send(TOPIC, "b");

    assertThat(drain(share(session, durable, TOPIC, null)))
        .isEqualTo(durable ? List.of("a", "b") : List.of());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSharedSubscriptionInUseCannotBeChanged(boolean durable) throws Exception {
    MessageConsumer consumer = share(session, durable, TOPIC, "wanted");

    assertEachThrows(
        JMSException.class,
        () -> share(session, durable, TOPIC, null),
        () -> share(session, durable, session.createTopic("other"), "wanted"));

    sender.send(TOPIC, message("unwanted"));
    sender.send(TOPIC, message("a", "wanted", true));
    assertThat(drain(consumer)).containsExactly("a");
  }

  @Test
  @NodeWith("maxDeliveryAttempts=1")
  void aNamedSubscriptionsFailedAndExpiredMessagesAreKept() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = transacted.createSharedDurableConsumer(TOPIC, "sub");
    send(TOPIC, "failed");
    receive(consumer);
    transacted.rollback();
    consumer.close();
    sender.send(TOPIC, message("expired"), DeliveryMode.PERSISTENT, 4, 1);

    assertThat(receive(session.createConsumer(DLQ), 1)).containsExactly("failed");
    assertThat(receive(session.createConsumer(EXPIRY_QUEUE), 1)).containsExactly("expired");
  }

  private static MessageConsumer share(Session in, boolean durable, Topic topic, String selector)
      throws JMSException {
    return durable
        ? in.createSharedDurableConsumer(topic, "sub", selector)
        : in.createSharedConsumer(topic, "sub", selector);
  }
}
