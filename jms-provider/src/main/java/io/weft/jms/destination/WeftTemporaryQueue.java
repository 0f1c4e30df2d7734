package io.weft.jms.destination;

import io.weft.core.message.Address;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import org.jspecify.annotations.Nullable;

/** A queue that ends with its connection. A serialized copy can be sent to, but not deleted. */
public final class WeftTemporaryQueue extends WeftQueue implements TemporaryQueue {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable TemporaryOwner owner;

  WeftTemporaryQueue(Address address, @Nullable TemporaryOwner owner) {
    super(address);
    this.owner = owner;
  }

  @Override
  public void delete() throws JMSException {
    deleteThrough(owner);
  }
}
