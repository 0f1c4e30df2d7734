package io.weft.ra.outbound;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicSession;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The connection that an application sees. It borrows from the pool only when a session is created,
 * so that the session joins the transaction of that moment however long the connection has been
 * kept. Any thread may call.
 */
final class ConnectionHandle implements QueueConnection, TopicConnection {
  private final ReentrantLock lock = new ReentrantLock();
  private final Call<SessionHandle> pool;
  private @Nullable SessionHandle session;
  private boolean started;
  private boolean closed;

  interface Call<T extends @Nullable Object> {
    T call() throws JMSException;
  }

  private interface Question<T extends @Nullable Object> {
    T ask(Connection connection) throws JMSException;
  }

  ConnectionHandle(Call<SessionHandle> pool) {
    this.pool = pool;
  }

  /**
   * Maps a session mode to one of the two automatic modes, which are all that a container allows
   * outside a transaction.
   */
  static int automatic(int mode) {
    return mode == Session.DUPS_OK_ACKNOWLEDGE ? mode : Session.AUTO_ACKNOWLEDGE;
  }

  private <T extends @Nullable Object> T whileOpen(Call<T> call) throws JMSException {
    lock.lock();
    try {
      if (closed) {
        throw new IllegalStateException("The connection is closed");
      }
      return call.call();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Session createSession(int mode) throws JMSException {
    return whileOpen(
        () -> {
          if (session != null && session.isOpen()) {
            throw RestrictedProxy.forbidden("A second open session on one connection");
          }
          closeSession();
          SessionHandle taken = pool.call();
          session = taken;
          if (started) {
            taken.start();
          }
          return taken.newSession(automatic(mode));
        });
  }

  @Override
  public Session createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public Session createSession(boolean transacted, int mode) throws JMSException {
    return createSession(transacted ? Session.SESSION_TRANSACTED : mode);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int mode) throws JMSException {
    return (QueueSession) createSession(transacted, mode);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int mode) throws JMSException {
    return (TopicSession) createSession(transacted, mode);
  }

  @Override
  public void start() throws JMSException {
    whileOpen(
        () -> {
          if (session != null && session.isOpen()) {
            session.start();
          }
          started = true;
          return true;
        });
  }

  private <T extends @Nullable Object> T ask(Question<T> question) throws JMSException {
    return whileOpen(
        () -> {
          if (session != null && session.isOpen()) {
            return question.ask(session.connection());
          }
          try (SessionHandle borrowed = pool.call()) {
            return question.ask(borrowed.connection());
          }
        });
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    return ask(Connection::getClientID);
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    return ask(Connection::getMetaData);
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return null;
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      closeSession();
    } finally {
      lock.unlock();
    }
  }

  private void closeSession() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  @Override
  public void setClientID(String clientId) throws JMSException {
    throw RestrictedProxy.forbidden("setClientID");
  }

  @Override
  public void setExceptionListener(ExceptionListener listener) throws JMSException {
    throw RestrictedProxy.forbidden("setExceptionListener");
  }

  @Override
  public void stop() throws JMSException {
    throw RestrictedProxy.forbidden("stop");
  }

  private static ConnectionConsumer refuseConsumer() throws JMSException {
    throw RestrictedProxy.forbidden("A connection consumer");
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, String selector, ServerSessionPool sessions, int batch)
      throws JMSException {
    return refuseConsumer();
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, String selector, ServerSessionPool sessions, int batch) throws JMSException {
    return refuseConsumer();
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, String selector, ServerSessionPool sessions, int batch) throws JMSException {
    return refuseConsumer();
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, String selector, ServerSessionPool sessions, int batch)
      throws JMSException {
    return refuseConsumer();
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, String selector, ServerSessionPool sessions, int batch)
      throws JMSException {
    return refuseConsumer();
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, String selector, ServerSessionPool sessions, int batch)
      throws JMSException {
    return refuseConsumer();
  }
}
