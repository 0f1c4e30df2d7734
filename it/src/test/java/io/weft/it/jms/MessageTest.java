package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What a message holds survives the trip. */
class MessageTest extends OverEveryScheme {
  @OnQueueAndTopic
  void headersAreSetBySendAndArriveTheSame(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    Message sent = message("a");
    sent.setJMSCorrelationID("request 7");
    sent.setJMSType("order");
    sent.setJMSReplyTo(session.createTopic("replies"));
    sent.setJMSPriority(1);
    sent.setJMSRedelivered(true);

    long before = System.currentTimeMillis();
    sender.send(destination, sent, DeliveryMode.NON_PERSISTENT, 7, 600_000);
    long after = System.currentTimeMillis();

    Message received = receive(consumer);
    assertThat(received.getJMSRedelivered()).isFalse();
    assertThat(sent.getJMSTimestamp()).isBetween(before, after);
    for (Message message : List.of(sent, received)) {
      assertThat(message.getJMSMessageID()).startsWith("ID:").isEqualTo(sent.getJMSMessageID());
      assertThat(message.getJMSDestination()).isEqualTo(destination);
      assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
      assertThat(message.getJMSPriority()).isEqualTo(7);
      assertThat(message.getJMSTimestamp()).isEqualTo(sent.getJMSTimestamp());
      assertThat(message.getJMSDeliveryTime()).isEqualTo(sent.getJMSTimestamp());
      assertThat(message.getJMSExpiration()).isEqualTo(sent.getJMSTimestamp() + 600_000);
      assertThat(message.getJMSCorrelationID()).isEqualTo("request 7");
      assertThat(message.getJMSType()).isEqualTo("order");
      assertThat(message.getJMSReplyTo()).isEqualTo(session.createTopic("replies"));
    }
  }

  @Test
  void propertiesKeepTheirTypesAndArriveReadOnly() throws Exception {
    List<Object> values = List.of(true, (byte) 1, (short) 2, 3, 4L, 5.5f, 6.5, "seven");
    Message sent = message("a");
    for (int i = 0; i < values.size(); i++) {
      sent.setObjectProperty("p" + i, values.get(i));
    }

    Message received = trip(sent);

    for (int i = 0; i < values.size(); i++) {
      assertThat(received.getObjectProperty("p" + i)).isEqualTo(values.get(i));
    }
    assertEachThrows(
        MessageNotWriteableException.class,
        () -> received.setIntProperty("more", 1),
        () -> ((TextMessage) received).setText("b"));
  }

  @Test
  void eachOfTheSixTypesArrivesAsItself() throws Exception {
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(new byte[] {1, 2, 3});
    MapMessage map = session.createMapMessage();
    map.setLong("key", 7);
    StreamMessage stream = session.createStreamMessage();
    stream.writeString("8");

    assertThat(trip(bytes).getBody(byte[].class)).containsExactly(1, 2, 3);
    assertThat(((MapMessage) trip(map)).getObject("key")).isEqualTo(7L);
    assertThat(((StreamMessage) trip(stream)).readInt()).isEqualTo(8);
    assertThat(trip(session.createObjectMessage(Duration.ofDays(1))).getBody(Duration.class))
        .hasDays(1);
    assertThat(text(trip(session.createTextMessage()))).isNull();
    assertThat(text(trip(session.createTextMessage("")))).isEmpty();
    assertThat(trip(session.createMessage()).getBody(Object.class)).isNull();
  }

  @Test
  void longStringsOfAnyUnicodeSurvive() throws Exception {
    String odd = "\0é漢\uD83D\uDE00\uD800x\uDC00".repeat(8000);

    Message received = trip(message(odd, "odd", odd));

    assertThat(text(received)).isEqualTo(odd);
    assertThat(received.getStringProperty("odd")).isEqualTo(odd);
  }

  @Test
  void aMessageMayBeChangedAndSentAgainAndEachSendHasItsOwnId() throws Exception {
    TextMessage message = message("a");
    sender.send(QUEUE, message, DeliveryMode.NON_PERSISTENT, 4, 0);
    String firstId = message.getJMSMessageID();
    message.setText("b");
    sender.send(QUEUE, message);

    assertThat(message.getJMSMessageID()).isNotEqualTo(firstId);
    assertThat(drain(QUEUE)).containsExactly("a", "b");
  }

  @Test
  void aRedeliveredMessageThatIsForwardedStartsAfresh() throws Exception {
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(TOPIC);
    sender.send(TOPIC, message("a", "colour", "red"));
    receive(consumer);
    client.recover();

    Message forwarded = trip(receive(consumer));

    assertThat(delivery(forwarded)).isEqualTo("a#1");
    assertThat(forwarded.getJMSDestination()).isEqualTo(QUEUE);
    assertThat(forwarded.getStringProperty("colour")).isEqualTo("red");
  }

  @Test
  void anotherProvidersMessageAndQueueAreAccepted() throws Exception {
    TextMessage inner = message("foreign", "colour", "red");
    TextMessage foreign =
        (TextMessage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {TextMessage.class},
                (proxy, method, arguments) -> method.invoke(inner, arguments));
    Queue foreignQueue = QUEUE::getQueueName;

    sender.send(foreignQueue, foreign);

    Message received = receive(session.createConsumer(QUEUE));
    assertThat(text(received)).isEqualTo("foreign");
    assertThat(received.getStringProperty("colour")).isEqualTo("red");
    assertThat(received.getJMSMessageID()).isNotNull().isEqualTo(foreign.getJMSMessageID());
  }

  /** Another provider's message, one of whose methods throws. */
  private Message refusing(String refused, Exception failure, Message inner) {
    return (Message)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TextMessage.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals(refused)) {
                throw failure;
              }
              return method.invoke(inner, arguments);
            });
  }

  @Test
  void anotherProvidersMessageIsSentThoughItRefusesWhatItDoesNotHave() throws Exception {
    MessageConsumer consumer = session.createConsumer(QUEUE);

    for (Exception failure : List.of(new JMSException("no"), new NullPointerException())) {
      for (String method :
          List.of("getJMSCorrelationIDAsBytes", "setJMSDestination", "setJMSDeliveryTime")) {
        sender.send(QUEUE, refusing(method, failure, session.createTextMessage(method)));

        Message received = receive(consumer);
        assertThat(text(received)).isEqualTo(method);
        assertThat(received.getJMSCorrelationID()).isNull();
      }
    }
  }

  @Test
  void aCorrelationIdThatCannotBeReadAsTextIsSentAsBytesOrFailsTheSend() throws Exception {
    Message inner = session.createTextMessage();
    Message foreign = refusing("getJMSCorrelationID", new JMSException("not text"), inner);
    assertThatThrownBy(() -> sender.send(QUEUE, foreign)).hasMessageContaining("not text");

    inner.setJMSCorrelationIDAsBytes(new byte[] {-1, 2});
    sender.send(QUEUE, foreign);

    assertThat(receive(session.createConsumer(QUEUE)).getJMSCorrelationIDAsBytes())
        .containsExactly(-1, 2);
  }

  @Test
  void theUrlsDenyListIsAppliedOnlyWhenTheObjectIsAskedFor() throws Exception {
    sender.send(QUEUE, session.createObjectMessage(new Random(1)));

    Message received =
        receive(elsewhere("deserializationDenyList=java.util").createConsumer(QUEUE));

    assertThatThrownBy(((ObjectMessage) received)::getObject)
        .isInstanceOf(MessageFormatException.class);
  }

  @OnQueueAndTopic
  @NodeWith("ringSize=4096")
  void aReceivedMessageOutlivesLaterTrafficAndItsConnection(Destination destination)
      throws Exception {
    Connection brief = connect();
    MessageConsumer consumer = brief.createSession().createConsumer(destination);
    sender.send(destination, message("kept", "colour", "red"));
    Message kept = receive(consumer);

    send(destination, numbers(50, 500));
    receive(consumer, 50);
    brief.close();

    assertThat(text(kept)).isEqualTo("kept");
    assertThat(kept.getStringProperty("colour")).isEqualTo("red");
  }

  @OnQueueAndTopic
  @NodeWith("ringSize=64KiB")
  void aMessageLargerThanTheRingAndTheWindowKeepsItsPlace(Destination destination)
      throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(destination);
    byte[] body = new byte[2_500_000];
    new Random(1).nextBytes(body);
    BytesMessage large = session.createBytesMessage();
    large.writeBytes(body);

    send(destination, "before");
    sender.send(destination, large);
    send(destination, "after");

    assertThat(text(receive(consumer))).isEqualTo("before");
    assertThat(Arrays.mismatch(receive(consumer).getBody(byte[].class), body)).isEqualTo(-1);
    assertThat(drain(consumer)).containsExactly("after");
  }

  @OnQueueAndTopic
  @NodeWith("maxMessageSize=4096")
  void aMessageOverTheLimitIsRefusedAndTheConnectionGoesOn(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);

    for (int mode : new int[] {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT}) {
      assertThatThrownBy(() -> sender.send(destination, message("x".repeat(4096)), mode, 4, 0))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("maxMessageSize");
    }

    send(destination, "x".repeat(3900));
    assertThat(drain(consumer)).containsExactly("x".repeat(3900));
  }

  private Message trip(Message message) throws JMSException {
    sender.send(QUEUE, message);
    try (MessageConsumer consumer = session.createConsumer(QUEUE)) {
      return receive(consumer);
    }
  }

  @Test
  void aLargeBodyThatIsChangedAfterItsSendArrivesAsItWasSent() throws Exception {
    byte[] sent = new byte[300_000];
    Arrays.fill(sent, (byte) 1);
    byte[] reused = sent.clone();
    MessageProducer producer = session.createProducer(QUEUE);
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(reused);
    Arrays.fill(reused, (byte) 2);

    producer.send(message);
    message.writeByte((byte) 3);
    producer.send(message);
    message.clearBody();
    message.writeBytes(reused);
    producer.send(message);

    MessageConsumer consumer = session.createConsumer(QUEUE);
    assertThat(receive(consumer).getBody(byte[].class)).isEqualTo(sent);
    assertThat(receive(consumer).getBody(byte[].class)).hasSize(300_001).endsWith(1, 3);
    assertThat(receive(consumer).getBody(byte[].class)).isEqualTo(reused);
  }

  @Test
  void withTimestampsDisabledTheFirstSendAfterAPauseStillHasTheTime() throws Exception {
    MessageProducer producer = session.createProducer(QUEUE);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.setDisableMessageTimestamp(true);
    MessageConsumer consumer = elsewhere().createConsumer(QUEUE);
    Message message = session.createMessage();
    for (int round = 0; round < 3; round++) {
      long before = System.currentTimeMillis();
      for (int i = 0; i < 20; i++) {
        producer.send(message);
        assertThat(message.getJMSDeliveryTime()).isBetween(before, System.currentTimeMillis());
      }
      for (int i = 0; i < 20; i++) {
        receive(consumer);
      }
      awaitClockPast(System.currentTimeMillis() + 1);
    }
  }
}
