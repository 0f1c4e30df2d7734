package io.weft.jms.context;

import io.weft.jms.message.MessageContext;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** What a context needs of its session beyond the classic API. */
public interface ContextSession extends Session {
  /** Acknowledges all that the session has delivered; does nothing where that is automatic. */
  void acknowledge() throws JMSException;

  /** Throws an IllegalStateException inside the session's own message or completion listener. */
  void checkMayClose() throws JMSException;

  MessageContext messageContext();
}
