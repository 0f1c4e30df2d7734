package io.weft.jms.destination;

import io.weft.core.message.Address;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Queue;
import org.jspecify.annotations.Nullable;

/** A queue. Serialized destinations hold this class's name, so it cannot change. */
public non-sealed class WeftQueue extends WeftDestination implements Queue {
  private static final long serialVersionUID = 1L;

  WeftQueue(Address address) {
    super(address);
  }

  protected WeftQueue(String name) {
    this(addressOf(Address.Kind.QUEUE, name));
  }

  public static WeftQueue named(@Nullable String name) throws InvalidDestinationException {
    return (WeftQueue) of(checkedAddress(Address.Kind.QUEUE, name), null);
  }

  @Override
  public String getQueueName() {
    return address().name();
  }
}
