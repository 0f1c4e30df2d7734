package io.weft.jms.session;

import io.weft.client.AckMode;
import io.weft.client.TransactionChannel;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicSession;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import javax.transaction.xa.XAResource;

/** A session that works in global transactions. Between them it acknowledges automatically. */
public final class WeftXaSession extends WeftSession implements XAQueueSession, XATopicSession {

  WeftXaSession(JmsConnection connection, MessagingDomain domain) throws JMSException {
    super(connection, AckMode.AUTO, domain);
  }

  @Override
  public XAResource getXAResource() {
    return channel.transactions().xaResource(Errors::toJms);
  }

  /** See {@link TransactionChannel#clearAbort}. */
  public void clearAbort() {
    channel.transactions().clearAbort();
  }

  @Override
  public Session getSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public QueueSession getQueueSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public TopicSession getTopicSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public boolean getTransacted() throws JMSException {
    checkOpen();
    return true;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return SESSION_TRANSACTED;
  }

  @Override
  public void commit() throws JMSException {
    throw managed();
  }

  @Override
  public void rollback() throws JMSException {
    throw managed();
  }

  private JMSException managed() throws JMSException {
    checkOpen();
    return new TransactionInProgressException(
        "An XA session's transactions are ended by its transaction manager");
  }
}
