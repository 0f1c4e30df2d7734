package io.weft.jms.message;

import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** What {@link Message#acknowledge} does for a message that was delivered. */
public interface Acknowledger {
  void acknowledge() throws JMSException;
}
