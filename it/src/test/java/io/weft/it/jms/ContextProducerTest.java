package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JMSProducer. */
class ContextProducerTest extends OverEveryScheme {
  private JMSContext context;
  private JMSProducer producer;
  private JMSConsumer consumer;

  @BeforeEach
  void openContext() {
    context = closing(factory.createContext());
    producer = context.createProducer();
    consumer = context.createConsumer(QUEUE);
  }

  @Test
  void eachKindOfBodyIsSentAsItsTypeOfMessage() {
    producer
        .send(QUEUE, "text")
        .send(QUEUE, new byte[] {1, 2})
        .send(QUEUE, Map.<String, Object>of("key", 7))
        .send(QUEUE, Duration.ofDays(1));

    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("text");
    assertThat(consumer.receiveBodyNoWait(byte[].class)).containsExactly(1, 2);
    assertThat((Object) consumer.receiveBodyNoWait(Map.class)).isEqualTo(Map.of("key", 7));
    assertThat(consumer.receiveBodyNoWait(Duration.class)).hasDays(1);
  }

  @Test
  void aNullBodyIsSentAsAMessageWithoutOne() throws Exception {
    producer
        .send(QUEUE, (String) null)
        .send(QUEUE, (byte[]) null)
        .send(QUEUE, (Map<String, Object>) null)
        .send(QUEUE, (Serializable) null);

    for (Class<?> type :
        List.of(TextMessage.class, BytesMessage.class, MapMessage.class, ObjectMessage.class)) {
      Message received = consumer.receiveNoWait();
      assertThat(received).isInstanceOf(type);
      assertThat(received.getBody(Object.class)).isNull();
    }
  }

  @Test
  void theProducersOptionsHeadersAndPropertiesOverrideTheMessages() throws Exception {
    Message message = message("a", "colour", "red", "size", 3);
    message.setJMSType("old");

    producer
        .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
        .setPriority(8)
        .setTimeToLive(600_000)
        .setDeliveryDelay(1)
        .setJMSType("new")
        .setJMSCorrelationID("request 7")
        .setJMSReplyTo(TOPIC)
        .setProperty("colour", "blue")
        .send(QUEUE, message);

    Message received = consumer.receive(TestNode.PATIENCE_MILLIS);
    assertThat(received.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(received.getJMSPriority()).isEqualTo(8);
    assertThat(received.getJMSExpiration()).isEqualTo(received.getJMSTimestamp() + 600_000);
    assertThat(received.getJMSDeliveryTime()).isEqualTo(received.getJMSTimestamp() + 1);
    assertThat(received.getJMSType()).isEqualTo("new");
    assertThat(received.getJMSCorrelationID()).isEqualTo("request 7");
    assertThat(received.getJMSReplyTo()).isEqualTo(TOPIC);
    assertThat(received.getStringProperty("colour")).isEqualTo("blue");
    assertThat(received.getIntProperty("size")).isEqualTo(3);
  }

  @Test
  void oneProducersOptionsDoNotReachAnother() throws Exception {
    producer.setPriority(1).setDeliveryDelay(600_000).setProperty("p", 1).send(QUEUE, "never");
    JMSProducer fresh = context.createProducer();

    fresh.send(QUEUE, "a");

    Message received = consumer.receiveNoWait();
    assertThat(text(received)).isEqualTo("a");
    assertThat(received.propertyExists("p")).isFalse();
    assertThat(received.getJMSPriority()).isEqualTo(fresh.getPriority()).isEqualTo(4);
    assertThat(fresh.getDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(fresh.getTimeToLive()).isZero();
    assertThat(fresh.getDeliveryDelay()).isZero();
    assertThat(fresh.getDisableMessageID()).isFalse();
    assertThat(fresh.getDisableMessageTimestamp()).isFalse();
    assertThat(fresh.getAsync()).isNull();
  }

  @Test
  void propertiesAreReadBackWithAMessagesConversions() {
    producer.setProperty("small", (byte) 1).setProperty("text", "2").setProperty("real", 1.5f);

    assertThat(producer.getPropertyNames()).containsExactlyInAnyOrder("small", "text", "real");
    assertThat(producer.getLongProperty("small")).isEqualTo(1);
    assertThat(producer.getShortProperty("text")).isEqualTo((short) 2);
    assertThat(producer.getDoubleProperty("real")).isEqualTo(1.5);
    assertThat(producer.getStringProperty("small")).isEqualTo("1");
    assertThat(producer.getBooleanProperty("missing")).isFalse();
    assertEachThrows(NumberFormatException.class, () -> producer.getIntProperty("missing"));
    assertEachThrows(
        MessageFormatRuntimeException.class,
        () -> producer.getIntProperty("real"),
        () -> producer.setProperty("list", List.of()));
    assertEachThrows(
        IllegalArgumentException.class,
        () -> producer.setProperty(null, 1),
        () -> producer.setProperty("", 1));
    assertEachThrows(UnsupportedOperationException.class, producer.getPropertyNames()::clear);
    assertThat(producer.clearProperties().propertyExists("small")).isFalse();
  }

  @Test
  void sendsAreAsynchronousWhileThereIsACompletionListener() throws Exception {
    Completions completions = new Completions();

    producer.setAsync(completions).send(QUEUE, "a").send(QUEUE, "b");
    producer.setAsync(null).send(QUEUE, "c");
    context.close();

    assertThat(text((Message) completions.outcomes.next())).isEqualTo("a");
    assertThat(text((Message) completions.outcomes.next())).isEqualTo("b");
    assertThat(completions.outcomes.rest()).isEmpty();
    assertThat(drain(QUEUE)).containsExactly("a", "b", "c");
  }

  @Test
  void eachFailureHasItsUncheckedType() {
    producer.send(QUEUE, "a");
    Message received = consumer.receiveNoWait();

    assertEachThrows(InvalidDestinationRuntimeException.class, () -> producer.send(null, "a"));
    assertEachThrows(
        MessageFormatRuntimeException.class,
        () -> producer.send(QUEUE, (Message) null),
        () -> producer.send(QUEUE, Map.<String, Object>of("key", List.of())));
    assertEachThrows(
        JMSRuntimeException.class,
        () -> producer.setPriority(10),
        () -> producer.setDeliveryMode(0));
    assertEachThrows(
        MessageNotWriteableRuntimeException.class,
        () -> producer.setProperty("p", 1).send(QUEUE, received));
  }
}
