package io.weft.jms.session;

import jakarta.jms.JMSException;
import java.util.Locale;

/**
 * Which API made a connection or a session. The queue and topic ones refuse each other's methods.
 */
public enum MessagingDomain {
  ANY,
  QUEUES,
  TOPICS;

  void require(MessagingDomain needed) throws JMSException {
    if (this != ANY && this != needed) {
      throw new jakarta.jms.IllegalStateException(
          "This method is not for a connection or session that is for "
              + name().toLowerCase(Locale.ROOT));
    }
  }
}
