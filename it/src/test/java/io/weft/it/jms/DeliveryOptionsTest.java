package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options by which a connection changes what its producers and consumers do. */
class DeliveryOptionsTest extends OverEveryScheme {
  private static final String GROUP = "JMSXGroupID";

  @Test
  void aConnectionsGroupReplacesTheMessages() throws Exception {
    elsewhere("groupID=all").createProducer(QUEUE).send(message("a", GROUP, "own"));

    assertThat(receive(session.createConsumer(QUEUE)).getStringProperty(GROUP)).isEqualTo("all");
  }

  @Test
  void autoGroupGivesEachProducerItsOwnGroup() throws Exception {
    Session grouping = elsewhere("autoGroup=true");
    MessageProducer first = grouping.createProducer(QUEUE);
    for (MessageProducer each : List.of(first, first, grouping.createProducer(QUEUE))) {
      each.send(message("a"));
    }

    MessageConsumer consumer = session.createConsumer(QUEUE);
    String group = receive(consumer).getStringProperty(GROUP);
    assertThat(receive(consumer).getStringProperty(GROUP)).isEqualTo(group);
    assertThat(receive(consumer).getStringProperty(GROUP)).isNotNull().isNotEqualTo(group);
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aPreAcknowledgedMessageNeverComesAgain(int mode) throws Exception {
    send(QUEUE, "a", "b");
    try (Session own = connect("preAcknowledge=true").createSession(mode)) {
      MessageConsumer consumer = own.createConsumer(QUEUE);
      assertThat(receive(consumer, 1)).containsExactly("a");
      if (own.getTransacted()) {
        own.rollback();
      } else {
        own.recover();
      }

      assertThat(own.getAcknowledgeMode()).isEqualTo(mode);
      assertThat(drain(consumer)).containsExactly("b");
    }
    assertThat(drain(QUEUE)).isEmpty();
  }

  @Test
  void aProducerAndEachKindOfConsumerKeepToTheirRates() throws Exception {
    Connection limited = connect("producerMaxRate=2", "consumerMaxRate=2");
    MessageProducer producer = limited.createSession().createProducer(TOPIC);
    MessageConsumer receiver = limited.createSession().createConsumer(TOPIC);
    MessageConsumer listening = limited.createSession().createConsumer(TOPIC);
    long start = System.nanoTime();
    for (String text : numbers(3)) {
      producer.send(message(text));
    }
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(1_000_000_000);

    Inbox<Long> heard = new Inbox<>();
    start = System.nanoTime();
    listening.setMessageListener(message -> heard.add(System.nanoTime()));
    assertThat(drain(receiver)).isEqualTo(numbers(3));

    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(1_000_000_000);
    assertThat(heard.next(3).get(2) - start).isGreaterThanOrEqualTo(1_000_000_000);
  }

  @Test
  void anExclusiveConnectionsFirstConsumerGetsEverything() throws Exception {
    Connection exclusive = connect("jms.exclusiveConsumer=true");
    MessageConsumer first = exclusive.createSession().createConsumer(QUEUE);
    MessageConsumer second = exclusive.createSession().createConsumer(QUEUE);
    send(QUEUE, numbers(4));

    assertThat(drain(second)).isEmpty();
    assertThat(drain(first)).isEqualTo(numbers(4));
    assertThatThrownBy(() -> exclusive.createSession().createConsumer(TestNode.queue("why?")))
        .hasMessageContaining("consumer.exclusive");
  }

  @Test
  void becomingRetroactiveKeepsADurableSubscriptionsMessages() throws Exception {
    try (Connection earlier = connect("clientID=shop")) {
      earlier.createSession().createDurableConsumer(TOPIC, "all");
    }
    send(TOPIC, "kept");

    Session retroactive = elsewhere("clientID=shop", "jms.useRetroactiveConsumer=true");

    assertThat(drain(retroactive.createDurableConsumer(TOPIC, "all"))).containsExactly("kept");
  }

  @Test
  void withPrioritySupportedAnUrgentMessageOvertakesAllThatWait() throws Exception {
    MessageConsumer consumer = elsewhere("jms.messagePrioritySupported=true").createConsumer(QUEUE);
    send(QUEUE, "a", "b");
    sender.send(QUEUE, message("urgent"), DeliveryMode.PERSISTENT, 9, 0);

    assertThat(drain(consumer)).containsExactly("urgent", "a", "b");
  }

  @Test
  void aListenersThreadIsADaemonIfThatIsAsked() throws Exception {
    Inbox<Boolean> isDaemon = new Inbox<>();
    elsewhere("jms.useDaemonThread=true")
        .createConsumer(QUEUE)
        .setMessageListener(message -> isDaemon.add(Thread.currentThread().isDaemon()));
    send(QUEUE, "a");

    assertThat(isDaemon.next()).isTrue();
  }
}
