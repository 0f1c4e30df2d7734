package io.weft.jms.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class WeftDestinationTest {
  private static final String ID = "123e4567-e89b-42d3-a456-426614174000";

  @Test
  void destinationsAreEqualByKindAndName() throws JMSException {
    assertThat(WeftQueue.named("a"))
        .isEqualTo(WeftQueue.named("a"))
        .hasSameHashCodeAs(WeftQueue.named("a"))
        .isNotEqualTo(WeftQueue.named("b"))
        .isNotEqualTo(WeftTopic.named("a"));
  }

  @Test
  void anotherProvidersDestinationIsTakenByName() throws JMSException {
    assertThat(WeftDestination.from((Queue) () -> "a")).isEqualTo(WeftQueue.named("a"));
    assertThat(WeftDestination.from((Topic) () -> "a")).isEqualTo(WeftTopic.named("a"));
    for (Destination neither : Arrays.asList(null, new Destination() {})) {
      assertThatThrownBy(() -> WeftDestination.from(neither))
          .isInstanceOf(InvalidDestinationException.class);
    }
  }

  @ParameterizedTest
  @NullAndEmptySource
  void aDestinationNeedsAName(String name) {
    assertThatThrownBy(() -> WeftTopic.named(name)).isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aNameHasAtMost1024Characters() throws JMSException {
    assertThat(WeftQueue.named("a".repeat(1024)).getQueueName()).hasSize(1024);
    assertThatThrownBy(() -> WeftQueue.named("a".repeat(1025)))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aSerializedTemporaryDestinationIsEqualButCannotBeDeleted() throws Exception {
    WeftDestination topic =
        WeftDestination.of(new Address(Address.Kind.TEMPORARY_TOPIC, "t"), address -> {});
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(topic);
    Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

    assertThat(copy).isEqualTo(topic);
    assertThatThrownBy(((TemporaryTopic) copy)::delete).isInstanceOf(JMSException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {ID, "temp-queue-" + ID, "weft-temp-queue-orders"})
  void aNameThatOnlyResemblesATemporaryOnesIsPermanent(String name) throws JMSException {
    assertThat(WeftQueue.named(name).address().kind()).isEqualTo(Address.Kind.QUEUE);
    assertThat(WeftQueue.named(name).getQueueName()).isEqualTo(name);
  }

  @Test
  void aStoredTemporaryQueueThatHasOnlyItsUuidStaysTemporaryByName() throws JMSException {
    byte[] stored = new Encoder(64).putByte(2).putString(ID).toArray();
    Queue read = (Queue) WeftDestination.of(Address.read(new Decoder(stored)), null);

    assertThat(WeftQueue.named(read.getQueueName()))
        .isInstanceOf(TemporaryQueue.class)
        .isEqualTo(read);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a?consumer.exclusive=true", "a?last-value=true&exclusive=true", "a.>", ">"})
  void aNameWithAnotherBrokersSyntaxIsKeptAsItIsWritten(String name) throws JMSException {
    assertThat(WeftTopic.named(name).getTopicName()).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "a?last-value=true", "why?", "a?b=c", "a->b", "\"a\" b"})
  void aDestinationSurvivesAsItsString(String name) throws JMSException {
    assertThat(WeftQueue.named(WeftQueue.named(name).toString())).isEqualTo(WeftQueue.named(name));
    assertThat(WeftTopic.named(WeftTopic.named(name).toString())).isEqualTo(WeftTopic.named(name));
  }
}
