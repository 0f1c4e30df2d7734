package io.weft.jms.destination;

import io.weft.core.message.Address;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** A topic. */
public sealed class WeftTopic extends WeftDestination implements Topic permits WeftTemporaryTopic {
  private static final long serialVersionUID = 1L;

  WeftTopic(Address address) {
    super(address);
  }

  public static WeftTopic named(@Nullable String name) throws InvalidDestinationException {
    return (WeftTopic) of(checkedAddress(Address.Kind.TOPIC, name), null);
  }

  @Override
  public String getTopicName() {
    return address().name();
  }
}
