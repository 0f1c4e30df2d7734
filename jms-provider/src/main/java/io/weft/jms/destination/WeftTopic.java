package io.weft.jms.destination;

import io.weft.core.message.Address;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** A topic. Serialized destinations hold this class's name, so it cannot change. */
public non-sealed class WeftTopic extends WeftDestination implements Topic {
  private static final long serialVersionUID = 1L;

  WeftTopic(Address address) {
    super(address);
  }

  protected WeftTopic(String name) {
    this(addressOf(Address.Kind.TOPIC, name));
  }

  public static WeftTopic named(@Nullable String name) throws InvalidDestinationException {
    return (WeftTopic) of(checkedAddress(Address.Kind.TOPIC, name), null);
  }

  @Override
  public String getTopicName() {
    return address().name();
  }
}
