package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatRuntimeException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The message properties by which applications instruct ActiveMQ Classic and Artemis. */
class ForeignPropertiesTest extends OverEveryScheme {
  private static final String DELAY = "AMQ_SCHEDULED_DELAY";
  private static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  private static final String REPEAT = "AMQ_SCHEDULED_REPEAT";

  @Test
  void aScheduledMessageOutlivesItsTimeToLiveAndIsNotScheduledAgainWhenForwarded()
      throws Exception {
    Message sent = message("a", DELAY, 300, REPEAT, 0, PERIOD, 10L);
    sender.send(QUEUE, sent, DeliveryMode.PERSISTENT, 4, 60_000);

    Message received = receive(session.createConsumer(QUEUE));

    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(sent.getJMSTimestamp() + 300);
    assertThat(received.getJMSExpiration()).isEqualTo(received.getJMSDeliveryTime() + 60_000);
    assertThat(sent.getIntProperty(DELAY)).isEqualTo(300);
    assertNotScheduled(received);
    sender.send(QUEUE, received);
    assertThat(received.getJMSDeliveryTime()).isEqualTo(received.getJMSTimestamp());
  }

  @Test
  void aRepeatedMessageComesThatManyMoreTimes() throws Exception {
    MessageConsumer consumer = session.createConsumer(QUEUE);
    sender.send(QUEUE, message("a", REPEAT, "2", PERIOD, (short) 20));

    for (int i = 0; i < 3; i++) {
      assertNotScheduled(receive(consumer));
    }
    assertThat(consumer.receive(100)).isNull();
  }

  private static void assertNotScheduled(Message message) throws JMSException {
    for (String name : List.of(DELAY, PERIOD, REPEAT)) {
      assertThat(message.propertyExists(name)).as(name).isFalse();
    }
  }

  @Test
  void aProducersPropertiesCountAsTheMessagesDo() throws Exception {
    JMSContext context = closing(factory.createContext());
    context.createProducer().setProperty(DELAY, 50).send(QUEUE, "a");

    Message received = receive(session.createConsumer(QUEUE));

    assertThat(received.getJMSDeliveryTime()).isEqualTo(received.getJMSTimestamp() + 50);
    JMSProducer retaining = context.createProducer().setProperty("ActiveMQ.Retain", true);
    assertThatThrownBy(() -> retaining.send(TOPIC, "a"))
        .isInstanceOf(MessageFormatRuntimeException.class);
  }

  @Test
  void artemissNamesForAGroupAreTheStandardOnes() throws Exception {
    sender.send(QUEUE, message("a", "_AMQ_GROUP_ID", "g", "_AMQ_GROUP_SEQUENCE", 3));

    Message received = receive(session.createConsumer(QUEUE, "JMSXGroupID = _AMQ_GROUP_ID"));

    assertThat(received.getStringProperty("JMSXGroupID")).isEqualTo("g");
    assertThat(received.getIntProperty("JMSXGroupSeq")).isEqualTo(3);
  }

  @Test
  void aPropertyWithAHeadersNameSetsTheHeader() throws Exception {
    sender.send(QUEUE, message("a", "JMSCorrelationID", "c", "JMSType", "t", "JMSReplyTo", "r"));

    Message received = receive(session.createConsumer(QUEUE));

    assertThat(received.getJMSCorrelationID()).isEqualTo("c");
    assertThat(received.getJMSType()).isEqualTo("t");
    assertThat(received.getJMSReplyTo()).isEqualTo(TestNode.queue("r"));
  }
}
