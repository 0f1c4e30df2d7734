package io.weft.ra.inbound;

import io.weft.jms.error.Errors;
import io.weft.ra.connect.SessionResource;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.Objects;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * One of a bean's sessions, which also acts as the server session pool of its own connection
 * consumer. The consumer's thread waits for a message and then for its delivery, which runs as a
 * {@link Work} on one of the server's threads. So an idle bean holds neither a transaction nor a
 * thread of the server's, and a message group stays in order.
 */
final class BeanSession implements ServerSessionPool, ServerSession, Work {
  private static final Method ON_MESSAGE = MessageListener.class.getMethods()[0];

  private final MessageEndpointFactory beans;
  private final WorkManager works;
  private final DeliveryGate gate;
  private final Session session;

  /** Null unless the server delivers in a transaction. */
  private final @Nullable SessionResource resource;

  private volatile @Nullable MessageEndpoint endpoint;
  private volatile @Nullable Exception failure;

  BeanSession(
      XAConnection connection,
      int mode,
      MessageEndpointFactory beans,
      WorkManager works,
      DeliveryGate gate)
      throws JMSException {
    this.beans = beans;
    this.works = works;
    this.gate = gate;
    if (isTransacted(beans)) {
      XASession global = connection.createXASession();
      session = global;
      resource = new SessionResource(global, () -> {});
    } else {
      session = connection.createSession(mode);
      resource = null;
    }
    session.setMessageListener(this::onMessage);
  }

  private static boolean isTransacted(MessageEndpointFactory beans) throws JMSException {
    try {
      return beans.isDeliveryTransacted(ON_MESSAGE);
    } catch (NoSuchMethodException e) {
      throw Errors.causedBy(new JMSException("The bean is not a MessageListener"), e);
    }
  }

  @Override
  public ServerSession getServerSession() {
    return this;
  }

  @Override
  public Session getSession() {
    return session;
  }

  /**
   * Runs one delivery. On an exception the connection consumer gives back a message that no bean
   * has seen, and tries again.
   */
  @Override
  public void start() throws JMSException {
    if (!gate.enter()) {
      throw new JMSException("The bean has been deactivated");
    }
    try {
      failure = null;
      works.doWork(this);
    } catch (WorkException e) {
      failure = e;
    } finally {
      gate.leave();
    }
    Exception cause = failure;
    if (cause != null) {
      throw Errors.causedBy(new JMSException("The server did not take a delivery"), cause);
    }
  }

  @Override
  public void run() {
    try {
      MessageEndpoint bean = endpoint == null ? beans.createEndpoint(resource) : endpoint;
      endpoint = bean;
      bean.beforeDelivery(ON_MESSAGE);
      deliver(bean);
    } catch (ResourceException | NoSuchMethodException | RuntimeException e) {
      failure = e;
      releaseEndpoint();
    }
  }

  private void deliver(MessageEndpoint bean) throws ResourceException {
    boolean enlisted = resource == null || resource.isInBranch();
    try {
      if (enlisted) {
        session.run();
      }
    } finally {
      finish(bean);
    }
    if (!enlisted) {
      throw new ResourceException("The server could not enlist the session in its transaction");
    }
  }

  /**
   * Ends a delivery. A failed commit is only logged and causes no pause, since the message will be
   * redelivered.
   */
  private void finish(MessageEndpoint bean) {
    try {
      bean.afterDelivery();
    } catch (ResourceException | RuntimeException e) {
      Activation.LOG.log(Level.WARNING, "A delivery's transaction did not commit", e);
      releaseEndpoint();
    }
  }

  private void onMessage(Message message) {
    if (resource != null && !resource.isInBranch()) {
      throw new IllegalStateException("The transaction ended before the delivery began");
    }
    boolean returned = false;
    try {
      ((MessageListener) Objects.requireNonNull(endpoint)).onMessage(message);
      returned = true;
    } finally {
      if (!returned && resource != null) {
        // The server may have thrown before it reached the bean, and would then commit.
        resource.failBranch();
      }
    }
  }

  /**
   * Releases the endpoint; the next delivery makes a new one. Do not call while a delivery runs on
   * another thread.
   */
  void releaseEndpoint() {
    MessageEndpoint bean = endpoint;
    endpoint = null;
    try {
      if (bean != null) {
        bean.release();
      }
      if (resource != null) {
        resource.abandonBranch();
      }
    } catch (XAException | RuntimeException e) {
      Activation.LOG.log(Level.DEBUG, "An endpoint was not released cleanly", e);
    }
  }

  /** Does nothing: a running delivery is left to finish. */
  @Override
  public void release() {}
}
