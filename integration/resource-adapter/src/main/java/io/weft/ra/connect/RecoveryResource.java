package io.weft.ra.connect;

import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import java.util.concurrent.locks.ReentrantLock;
import javax.naming.NamingException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * An XA resource for recovery. A server may keep it for good, so it connects when it is used, and
 * again after a failure. Any thread may call.
 */
public final class RecoveryResource extends ForwardingResource {
  private final ReentrantLock lock = new ReentrantLock();
  private final Connections connections;
  private final Source target;
  private @Nullable Open open;
  private boolean closed;

  private record Open(Connections.Share share, XAResource resource) {}

  /** Finds the connection target, which may depend on a JNDI name that is not bound yet. */
  public interface Source {
    ConnectionTarget find() throws NamingException, ResourceException;
  }

  public RecoveryResource(Connections connections, Source target) {
    this.connections = connections;
    this.target = target;
  }

  @Override
  XAResource delegate() throws XAException {
    lock.lock();
    try {
      if (closed) {
        throw new JMSException("The resource adapter has stopped");
      }
      if (open == null || !open.share().isUsable()) {
        disconnect();
        open = connect();
      }
      return open.resource();
    } catch (JMSException | NamingException | ResourceException e) {
      XAException failure = new XAException(e.getMessage());
      failure.errorCode = XAException.XAER_RMFAIL;
      throw (XAException) failure.initCause(e);
    } finally {
      lock.unlock();
    }
  }

  private Open connect() throws JMSException, NamingException, ResourceException {
    Connections.Share share = connections.open(target.find(), null);
    try {
      return new Open(share, share.connection().createXASession().getXAResource());
    } catch (JMSException e) {
      share.close();
      throw e;
    }
  }

  private void disconnect() {
    if (open != null) {
      open.share().close();
      open = null;
    }
  }

  /** Disconnects for good. */
  public void close() {
    lock.lock();
    try {
      closed = true;
      disconnect();
    } finally {
      lock.unlock();
    }
  }
}
