package io.weft.jms.message;

import static io.weft.jms.message.Trips.CONTEXT;
import static io.weft.jms.message.Trips.received;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.Address;
import io.weft.core.message.PropertyNames;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.destination.WeftTopic;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.TemporaryQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersAndPropertiesTest {
  private final WeftMessage message = Messages.create(CONTEXT);

  @Test
  void theSenderAndTheReceiverSeeTheSameHeaders() throws JMSException {
    assertThat(message.getJMSMessageID()).isNull();
    message.setJMSMessageID("ID:ignored");
    message.setJMSCorrelationID("request");
    message.setJMSType("order");
    message.setJMSReplyTo(WeftTopic.named("replies"));

    for (Message each : List.of(received(message), message)) {
      assertThat(each.getJMSMessageID()).isEqualTo("ID:000000000000000f-9");
      assertThat(each.getJMSDestination()).isEqualTo(Trips.ORDERS);
      assertThat(each.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
      assertThat(each.getJMSPriority()).isEqualTo(8);
      assertThat(each.getJMSTimestamp()).isEqualTo(100);
      assertThat(each.getJMSDeliveryTime()).isEqualTo(200);
      assertThat(each.getJMSExpiration()).isEqualTo(300);
      assertThat(each.getJMSCorrelationID()).isEqualTo("request");
      assertThat(each.getJMSType()).isEqualTo("order");
      assertThat(each.getJMSReplyTo()).isEqualTo(WeftTopic.named("replies"));
    }
  }

  @Test
  void aCorrelationIdOfBytesIsCopiedAndArrivesExactly() throws JMSException {
    byte[] id = {-1, 0, -128};
    message.setJMSCorrelationIDAsBytes(id);
    id[0] = 1;
    message.getJMSCorrelationIDAsBytes()[1] = 1;

    assertThat(received(message).getJMSCorrelationIDAsBytes()).containsExactly(-1, 0, -128);
  }

  @Test
  void theHeadersOfAReceivedMessageCanBeChangedOneAtATime() throws JMSException {
    message.setJMSType("order");
    message.setJMSCorrelationID("first");
    WeftMessage forwarded = received(message);
    forwarded.setJMSCorrelationID("second");

    assertThat(received(forwarded).getJMSCorrelationID()).isEqualTo("second");
    assertThat(received(forwarded).getJMSType()).isEqualTo("order");
  }

  @Test
  void aTemporaryReplyToIsDeletedThroughTheReceivingConnection() throws JMSException {
    Address address = new Address(Address.Kind.TEMPORARY_QUEUE, "t");
    message.setJMSReplyTo(WeftDestination.of(address, null));
    List<Address> deleted = new ArrayList<>();
    MessageContext context = new MessageContext(CONTEXT.classes(), deleted::add);

    ((TemporaryQueue) Trips.decoded(Trips.sent(message), context).getJMSReplyTo()).delete();

    assertThat(deleted).containsExactly(address);
  }

  @ParameterizedTest
  @CsvSource({"150,200", "250,250"})
  void theLaterOfTheDelayAndTheScheduleIsTheDeliveryTime(long scheduled, long expected)
      throws JMSException {
    message.setLongProperty(PropertyNames.SCHEDULED_DELIVERY, scheduled);

    assertThat(received(message).getJMSDeliveryTime()).isEqualTo(expected);
  }

  @ParameterizedTest
  @NullAndEmptySource
  void aPropertyMustHaveAName(String name) throws JMSException {
    assertThatThrownBy(() -> message.setIntProperty(name, 1))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(received(message).getObjectProperty(name)).isNull();
    assertThat(received(message).propertyExists(name)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "in", "NULL", "1st", "X-Request-Id", "a.b", "a b"})
  void aNameThatNoSelectorCanReferToIsCarried(String name) throws JMSException {
    message.setIntProperty(name, 1);

    assertThat(received(message).getIntProperty(name)).isEqualTo(1);
  }

  @Test
  void aPropertyHoldsNoCharBytesOrObject() {
    for (Object value : List.of('c', new byte[1], new AtomicLong())) {
      assertThatThrownBy(() -> message.setObjectProperty("p", value))
          .isInstanceOf(MessageFormatException.class);
    }
  }

  @Test
  void aPropertyThatIsNullExists() throws JMSException {
    message.setStringProperty("p", null);

    assertThat(received(message).propertyExists("p")).isTrue();
    assertThat(received(message).getStringProperty("p")).isNull();
  }

  @Test
  void receivedPropertiesAreReadOnlyUntilCleared() throws JMSException {
    message.setIntProperty("old", 1);
    WeftMessage received = received(message);
    received.putProviderProperty("JMS_Weft", 2);

    assertThatThrownBy(() -> received.setIntProperty("p", 1))
        .isInstanceOf(MessageNotWriteableException.class);
    assertThat(Collections.list(received.getPropertyNames())).containsExactly("old", "JMS_Weft");
    received.clearProperties();
    received.setIntProperty("p", 1);
    assertThat(Collections.list(received(received).getPropertyNames())).containsExactly("p");
  }

  @Test
  void theDeliveryCountIsAPropertyThatIsNeverSentOn() throws JMSException {
    message.setIntProperty(PropertyNames.DELIVERY_COUNT, 9);
    WeftMessage received = received(message);
    received.markDelivered(2, true, null);

    assertThat(received.getJMSRedelivered()).isTrue();
    assertThat(received.propertyExists(PropertyNames.DELIVERY_COUNT)).isTrue();
    assertThat(received.getIntProperty(PropertyNames.DELIVERY_COUNT)).isEqualTo(2);
    assertThat(Collections.list(received.getPropertyNames()))
        .containsExactly(PropertyNames.DELIVERY_COUNT);
    assertThat(received(received).propertyExists(PropertyNames.DELIVERY_COUNT)).isFalse();
    assertThat(received(received).getJMSRedelivered()).isFalse();
  }

  @Test
  void onlyADeliveredMessageAcknowledges() throws JMSException {
    AtomicInteger calls = new AtomicInteger();
    message.acknowledge();
    message.markDelivered(1, false, calls::incrementAndGet);
    message.acknowledge();

    assertThat(calls).hasValue(1);
  }
}
