package io.weft.it.jms;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Destination;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageListener;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JMSContext and JMSConsumer. */
class ContextTest extends OverEveryScheme {
  private JMSContext context(int mode) {
    return closing(factory.createContext(mode));
  }

  @OnQueueAndTopic
  void aConsumerStartsTheConnectionAndReceivesInEveryWay(Destination destination) throws Exception {
    JMSContext context = closing(factory.createContext());
    JMSConsumer consumer = context.createConsumer(destination, "JMSPriority = 4");
    send(destination, numbers(7));

    assertThat(context.getSessionMode()).isEqualTo(JMSContext.AUTO_ACKNOWLEDGE);
    assertThat(consumer.getMessageSelector()).isEqualTo("JMSPriority = 4");
    assertThat(text(consumer.receiveNoWait())).isEqualTo("0");
    assertThat(text(consumer.receive(PATIENCE_MILLIS))).isEqualTo("1");
    assertThat(text(consumer.receive())).isEqualTo("2");
    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("3");
    assertThat(consumer.receiveBody(String.class, PATIENCE_MILLIS)).isEqualTo("4");
    assertThat(consumer.receiveBody(String.class)).isEqualTo("5");
    assertThat(consumer.receiveBody(Object.class, 0)).isEqualTo("6");
    assertThat(consumer.receiveBodyNoWait(String.class)).isNull();
    assertThat(consumer.receiveBody(String.class, 1)).isNull();

    Inbox<Message> heard = new Inbox<>();
    MessageListener listener = heard::add;
    consumer.setMessageListener(listener);
    send(destination, "7");
    assertThat(consumer.getMessageListener()).isSameAs(listener);
    assertThat(text(heard.next())).isEqualTo("7");
  }

  @Test
  void withoutAutoStartDeliveryWaitsForStart() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    assertThat(context.getAutoStart()).isTrue();
    context.setAutoStart(false);
    JMSConsumer consumer = context.createConsumer(QUEUE);
    send(QUEUE, "a", "b");

    assertThat(consumer.receiveNoWait()).isNull();
    context.start();
    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("a");
    context.stop();
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @OnQueueAndTopic
  void aBodyOfTheWrongTypeStaysNextInLineWhereAcknowledgementIsAutomatic(Destination destination)
      throws Exception {
    for (int mode : new int[] {JMSContext.AUTO_ACKNOWLEDGE, JMSContext.DUPS_OK_ACKNOWLEDGE}) {
      try (JMSContext context = context(mode)) {
        JMSConsumer consumer = context.createConsumer(destination);
        send(destination, "a", "b");

        assertEachThrows(
            MessageFormatRuntimeException.class,
            () -> consumer.receiveBody(byte[].class),
            () -> consumer.receiveBodyNoWait(Map.class));

        assertThat(delivery(consumer.receiveNoWait())).isEqualTo("a#1");
        assertThat(delivery(consumer.receiveNoWait())).isEqualTo("b#1");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {JMSContext.CLIENT_ACKNOWLEDGE, JMSContext.SESSION_TRANSACTED})
  void aBodyOfTheWrongTypeCountsAsDeliveredWhereTheApplicationAcknowledges(int mode)
      throws Exception {
    JMSContext context = context(mode);
    JMSConsumer consumer = context.createConsumer(QUEUE);
    send(QUEUE, "a", "b");

    assertThatThrownBy(() -> consumer.receiveBody(byte[].class))
        .isInstanceOf(MessageFormatRuntimeException.class);

    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("b");
    context.close();
    assertThat(deliveries(session.createConsumer(QUEUE), 2)).containsExactly("a#2", "b#2");
  }

  @Test
  void receiveBodyRefusesAStreamAndAMessageWithoutABody() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    JMSConsumer consumer = context.createConsumer(QUEUE);
    StreamMessage stream = context.createStreamMessage();
    stream.writeInt(1);

    for (Message message : List.of(stream, context.createMessage())) {
      context.createProducer().send(QUEUE, message);

      assertThatThrownBy(() -> consumer.receiveBody(Object.class))
          .isInstanceOf(MessageFormatRuntimeException.class);
      assertThat(consumer.receiveNoWait().getJMSMessageID()).isEqualTo(message.getJMSMessageID());
    }
  }

  @Test
  void aContextAcknowledgesAndRecovers() throws Exception {
    JMSContext context = context(JMSContext.CLIENT_ACKNOWLEDGE);
    JMSConsumer consumer = context.createConsumer(QUEUE);
    send(QUEUE, "a", "b");

    assertThat(consumer.receiveBody(String.class)).isEqualTo("a");
    context.acknowledge();
    assertThat(consumer.receiveBody(String.class)).isEqualTo("b");
    context.recover();

    assertThat(delivery(consumer.receiveNoWait())).isEqualTo("b#2");
    assertEachThrows(IllegalStateRuntimeException.class, context::commit, context::rollback);
  }

  @Test
  void aContextCommitsAndRollsBack() throws Exception {
    JMSContext context = context(JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = context.createConsumer(QUEUE);

    context.createProducer().send(QUEUE, "rolled back");
    context.rollback();
    context.createProducer().send(QUEUE, "a");
    context.commit();
    consumer.receive(PATIENCE_MILLIS);
    context.acknowledge();
    context.rollback();

    assertThat(context.getTransacted()).isTrue();
    assertThat(delivery(consumer.receiveNoWait())).isEqualTo("a#2");
    assertEachThrows(IllegalStateRuntimeException.class, context::recover);
  }

  @Test
  void contextsShareAConnectionUntilTheLastCloses() throws Exception {
    JMSContext first = context(JMSContext.AUTO_ACKNOWLEDGE);
    first.setClientID("alice");
    TemporaryQueue temporary = first.createTemporaryQueue();
    JMSContext second = closing(first.createContext(JMSContext.CLIENT_ACKNOWLEDGE));

    first.close();
    first.close();

    assertThat(second.getClientID()).isEqualTo("alice");
    assertThat(second.getSessionMode()).isEqualTo(JMSContext.CLIENT_ACKNOWLEDGE);
    send(temporary, "a");
    assertThat(second.createConsumer(temporary).receiveBodyNoWait(String.class)).isEqualTo("a");
    second.close();
    assertThat(connect("clientID=alice").getClientID()).isEqualTo("alice");
  }

  @Test
  void aContextMakesEveryKindOfSubscriptionAndBrowser() throws Exception {
    JMSContext context = closing(node.factory("clientID=alice").createContext());
    List<JMSConsumer> all =
        List.of(
            context.createDurableConsumer(TOPIC, "durable"),
            context.createSharedConsumer(TOPIC, "shared"),
            context.createSharedDurableConsumer(TOPIC, "both"));
    List<JMSConsumer> picky =
        List.of(
            context.createConsumer(TOPIC, null, true),
            context.createDurableConsumer(TOPIC, "durable2", null, true),
            context.createSharedConsumer(TOPIC, "shared2", "wanted"),
            context.createSharedDurableConsumer(TOPIC, "both2", "wanted"));

    context.createProducer().send(TOPIC, "own").send(QUEUE, "queued");
    sender.send(TOPIC, message("a", "wanted", true));

    all.forEach(consumer -> assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("own"));
    picky.forEach(consumer -> assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("a"));
    assertThat(context.createBrowser(QUEUE).getEnumeration().hasMoreElements()).isTrue();
    assertThat(context.createBrowser(QUEUE, "wanted").getEnumeration().hasMoreElements()).isFalse();
    all.get(0).close();
    context.unsubscribe("durable");
    assertThat(context.createDurableConsumer(TOPIC, "durable").receiveNoWait()).isNull();
  }

  @Test
  void eachFailureHasItsUncheckedType() throws Exception {
    connect("clientID=taken");
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);

    assertEachThrows(InvalidClientIDRuntimeException.class, () -> context.setClientID("taken"));
    assertEachThrows(
        InvalidDestinationRuntimeException.class,
        () -> context.createConsumer(null),
        () -> context.createBrowser(null),
        () -> context.unsubscribe("unknown"));
    assertEachThrows(
        InvalidSelectorRuntimeException.class,
        () -> context.createConsumer(QUEUE, "a ="),
        () -> context.createSharedConsumer(TOPIC, "sub", "a ="));
    assertEachThrows(
        IllegalStateRuntimeException.class,
        () -> context.setClientID("too late"),
        () -> context.createDurableConsumer(TOPIC, "sub"));
    assertEachThrows(
        JMSRuntimeException.class, () -> context.createContext(7), () -> factory.createContext(7));
  }

  @Test
  void closeEndsAWaitingReceiveAndAllFurtherUse() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    JMSProducer producer = context.createProducer();
    JMSConsumer consumer = context.createConsumer(QUEUE);
    Background<String> receiving = Background.blocked(() -> consumer.receiveBody(String.class));

    context.close();

    assertThat(receiving.result()).isNull();
    assertEachThrows(
        IllegalStateRuntimeException.class,
        context::createProducer,
        context::createMessage,
        context::start,
        context::acknowledge,
        context::getMetaData,
        consumer::receiveNoWait,
        () -> context.createContext(JMSContext.AUTO_ACKNOWLEDGE),
        () -> producer.send(QUEUE, "a"));
  }

  @Test
  void aContextsOwnListenersMayNotCloseIt() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    Inbox<String> done = new Inbox<>();
    Handler closing =
        message -> {
          assertEachThrows(IllegalStateRuntimeException.class, context::close);
          done.add("refused");
        };
    Handler stopping =
        message -> {
          assertEachThrows(IllegalStateRuntimeException.class, context::stop);
          closing.handle(message);
        };

    context.createProducer().setAsync(onCompletion(closing)).send(QUEUE, "a");
    assertThat(done.next()).isEqualTo("refused");
    context.createConsumer(QUEUE).setMessageListener(listener(stopping));
    assertThat(done.next()).isEqualTo("refused");

    send(QUEUE, "b");
    assertThat(done.next()).isEqualTo("refused");
  }
}
