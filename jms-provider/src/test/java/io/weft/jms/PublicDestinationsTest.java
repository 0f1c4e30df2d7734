package io.weft.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.destination.WeftDestination;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;

class PublicDestinationsTest {
  @Test
  void eachIsEqualToAnyOtherOfItsKindAndName() throws JMSException {
    WeftDestination queue = WeftDestination.from((Queue) () -> "a");
    WeftDestination topic = WeftDestination.from((Topic) () -> "a");

    assertThat(new WeftQueue("a")).isEqualTo(queue).hasSameHashCodeAs(queue).isNotEqualTo(topic);
    assertThat(topic).isEqualTo(new WeftTopic("a")).isNotEqualTo(new WeftTopic("b"));
  }

  @ParameterizedTest
  @NullAndEmptySource
  void aNameThatASessionRefusesIsRefused(String name) {
    assertThatThrownBy(() -> new WeftQueue(name))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
    assertThatThrownBy(() -> new WeftTopic(name))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
  }
}
