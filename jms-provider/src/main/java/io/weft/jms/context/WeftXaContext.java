package io.weft.jms.context;

import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;

/** A context whose session works in global transactions. */
public final class WeftXaContext extends WeftContext implements XAJMSContext {
  public WeftXaContext(XAConnection connection) {
    super(connection, SESSION_TRANSACTED);
  }

  @Override
  protected ContextSession openSession(Connection connection) throws JMSException {
    return (ContextSession) ((XAConnection) connection).createXASession();
  }

  @Override
  public JMSContext getContext() {
    return this;
  }

  @Override
  public XAResource getXAResource() {
    return ((XASession) session()).getXAResource();
  }
}
