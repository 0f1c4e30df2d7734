package io.weft.jms.pool;

import io.weft.jms.WeftConnection;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;
import jakarta.jms.JMSException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicSession;
import java.util.function.Consumer;

/**
 * The connection that a borrower gets from the pool: a new, ordinary connection on a reused link.
 * So nothing is wrapped, and what a connection holds, such as its sessions, its exception listener
 * and whether it has started, cannot reach the next borrower. Any thread may call.
 */
final class BorrowedConnection extends JmsConnection implements WeftConnection {

  /** {@code onReturn} is called once, by the thread that closes this connection. */
  BorrowedConnection(
      PooledLink pooledLink, MessagingDomain domain, Consumer<BorrowedConnection> onReturn) {
    super(pooledLink.lender.lend(), pooledLink.classes, domain);
    provider().afterClose(() -> onReturn.accept(this));
  }

  @Override
  public XASession createXASession() throws JMSException {
    throw noXa();
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    throw noXa();
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    throw noXa();
  }

  /**
   * The error for XA sessions. An XA branch can outlive its connection's close, and so would still
   * be on the link when the next borrower has it.
   */
  private static JMSException noXa() {
    return new jakarta.jms.IllegalStateException(
        "A pooled connection has no XA sessions. Use the WeftConnectionFactory itself.");
  }
}
