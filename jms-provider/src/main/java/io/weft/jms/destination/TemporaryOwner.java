package io.weft.jms.destination;

import io.weft.core.message.Address;
import jakarta.jms.JMSException;

/** The connection through which a temporary destination is deleted. */
public interface TemporaryOwner {
  /** Deletes the destination, or throws if it is in use or belongs to another connection. */
  void deleteTemporary(Address address) throws JMSException;
}
