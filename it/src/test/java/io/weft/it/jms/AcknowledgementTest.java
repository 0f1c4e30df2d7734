package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The acknowledgement modes, and recover. */
class AcknowledgementTest extends OverEveryScheme {
  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE, PRE_ACKNOWLEDGE})
  void anAutomaticModeConsumesWhatWasReceivedAndNoMore(int mode) throws Exception {
    send(QUEUE, numbers(100));

    try (Connection brief = connect()) {
      Session automatic = brief.createSession(mode);
      MessageConsumer consumer = automatic.createConsumer(QUEUE);
      assertThat(automatic.getAcknowledgeMode()).isEqualTo(mode);
      receive(consumer).acknowledge();
      assertThat(receive(consumer, 59)).isEqualTo(numbers(60).subList(1, 60));
    }

    assertThat(drain(QUEUE)).isEqualTo(numbers(100).subList(60, 100));
  }

  @OnQueueAndTopic
  void recoverHasNothingToRepeatAfterAnAutomaticAcknowledgement(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    send(destination, "a", "b");
    receive(consumer);

    session.recover();

    assertThat(deliveries(consumer, 1)).containsExactly("b#1");
  }

  @Test
  void acknowledgeCoversAllThatTheSessionHasDelivered() throws Exception {
    Queue second = session.createQueue("second");
    send(QUEUE, "a", "b", "c");
    send(second, "x");

    try (Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE)) {
      MessageConsumer consumer = client.createConsumer(QUEUE);
      Message first = receive(consumer);
      receive(consumer);
      receive(client.createConsumer(second));
      first.acknowledge();
      receive(consumer);
    }

    assertThat(deliveries(session.createConsumer(QUEUE), 1)).containsExactly("c#2");
    assertThat(drain(second)).isEmpty();
  }

  @OnQueueAndTopic
  void recoverRepeatsWhatIsUnacknowledgedInOrder(Destination destination) throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(destination);
    send(destination, "a", "b", "c", "d");
    receive(consumer).acknowledge();
    receive(consumer, 2);

    client.recover();
    assertThat(deliveries(consumer, 1)).containsExactly("b#2");
    client.recover();

    assertThat(deliveries(consumer, 3)).containsExactly("b#3", "c#2", "d#1");
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @OnQueueAndTopic
  void aRedeliveryDoesNotShowWhatTheApplicationChanged(Destination destination) throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(destination);
    sender.send(destination, message("a", "colour", "red"));
    Message first = receive(consumer);
    first.clearBody();
    first.clearProperties();

    client.recover();

    Message second = receive(consumer);
    assertThat(delivery(second)).isEqualTo("a#2");
    assertThat(second.getStringProperty("colour")).isEqualTo("red");
  }

  @Test
  void aClosedConsumersMessagesStayWithItsSession() throws Exception {
    send(QUEUE, "a", "b");
    try (Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE)) {
      MessageConsumer consumer = client.createConsumer(QUEUE);
      Message held = receive(consumer);

      consumer.close();

      assertThat(drain(QUEUE)).containsExactly("b");
      held.acknowledge();
    }
    assertThat(drain(QUEUE)).isEmpty();
  }

  @Test
  void whatAClosedConnectionHadNotAcknowledgedGoesToAWaitingConsumer() throws Exception {
    send(QUEUE, "a", "b");
    Connection brief = connect();
    receive(brief.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE), 2);
    MessageConsumer heir = session.createConsumer(QUEUE);
    Background<List<String>> receiving = Background.blocked(() -> deliveries(heir, 2));

    brief.close();

    assertThat(receiving.result()).containsExactly("a#2", "b#2");
  }

  @OnQueueAndTopic
  void anIndividualAcknowledgementCoversOnlyItsMessage(Destination destination) throws Exception {
    Session individual = connection.createSession(false, INDIVIDUAL_ACKNOWLEDGE);
    MessageConsumer consumer = individual.createConsumer(destination);
    send(destination, "a", "b", "c");
    receive(consumer);
    Message middle = receive(consumer);
    receive(consumer);

    middle.acknowledge();
    middle.acknowledge();
    individual.recover();

    assertThat(deliveries(consumer, 2)).containsExactly("a#2", "c#2");
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void moreThanAWindowOfMessagesMayBeUnacknowledged() throws Exception {
    Session client = connect("consumerWindowSize=4096").createSession(Session.CLIENT_ACKNOWLEDGE);
    send(QUEUE, numbers(60, 1000));

    assertThat(receive(client.createConsumer(QUEUE), 60)).isEqualTo(numbers(60, 1000));
  }
}
