package io.weft.jms.session;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.Failure;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** A connection consumer: a thread that loads messages into the sessions of a server's pool. */
final class WeftConnectionConsumer implements ConnectionConsumer {
  private static final long RETRY_MILLIS = 1000;

  private final WeftSession home;
  private final WeftConsumer source;
  private final ServerSessionPool pool;
  private final int batch;
  private final Client client;
  private final Thread thread = new Thread(this::run, "weft-connection-consumer");

  /** Opens the consumer that messages come from. */
  interface Source {
    WeftConsumer open(WeftSession session) throws JMSException;
  }

  private WeftConnectionConsumer(
      WeftSession home, WeftConsumer source, ServerSessionPool pool, int batch) {
    this.home = home;
    this.source = source;
    this.pool = pool;
    this.batch = batch;
    client = home.client;
  }

  static WeftConnectionConsumer start(
      JmsConnection connection, @Nullable ServerSessionPool pool, int maxMessages, Source source)
      throws JMSException {
    connection.checkOpen();
    if (pool == null) {
      throw new JMSException("A connection consumer needs a server session pool");
    }
    WeftSession home = connection.open(Session.CLIENT_ACKNOWLEDGE, MessagingDomain.ANY);
    try {
      WeftConnectionConsumer consumer =
          new WeftConnectionConsumer(home, source.open(home), pool, Math.max(1, maxMessages));
      consumer.thread.setDaemon(true);
      consumer.thread.start();
      return consumer;
    } catch (JMSException e) {
      home.close();
      throw e;
    }
  }

  private void run() {
    try {
      while (awaitMessage()) {
        feedOneSession();
      }
    } catch (JMSException e) {
      if (source.inbox.failure() != null) {
        home.connection.report(new Failure(null, Printable.reason(e), e));
      }
    }
  }

  private boolean awaitMessage() throws JMSException {
    client.lock();
    try {
      source.inbox.setListening(true);
      return source.receiveWait.next(0) != null;
    } catch (JMSException e) {
      client.engine().onIntercepted(e);
      throw e;
    } finally {
      client.unlock();
    }
  }

  private void feedOneSession() {
    WeftSession target = null;
    try {
      ServerSession server = pool.getServerSession();
      if (!(server.getSession() instanceof WeftSession session)
          || session.connection != home.connection) {
        throw new JMSException(
            "A server session must come from the connection consumer's own connection");
      }
      target = session;
      load(session);
      server.start();
    } catch (JMSException | RuntimeException e) {
      recover(target, e);
    }
  }

  /** Loads what is there now, which may be nothing if the pool kept it waiting. */
  private void load(WeftSession target) throws JMSException {
    client.lock();
    try {
      target.checkOpen();
      for (int count = 0; count < batch && home.isRunning(); count++) {
        Delivery delivery = source.inbox.peek();
        if (delivery == null) {
          break;
        }
        target.listeners.load(source.inbox, delivery);
      }
      client.flushLazily();
    } finally {
      client.unlock();
    }
  }

  private void recover(@Nullable WeftSession target, Exception cause) {
    client.lock();
    try {
      if (!home.isClosing()) {
        JmsConnection.LOG.log(
            Level.WARNING, "A server session pool failed; trying again in a second", cause);
      }
      if (target != null) {
        target.listeners.unload();
      }
      client.awaitUninterruptibly(home::isClosing, Deadline.afterMillis(RETRY_MILLIS));
    } finally {
      client.unlock();
    }
  }

  @Override
  public ServerSessionPool getServerSessionPool() throws JMSException {
    home.checkOpen();
    return pool;
  }

  @Override
  public void close() throws JMSException {
    home.close();
    // The join is bounded, since the thread may be waiting in the pool for the very session that is
    // closing this consumer.
    Quietly.join(thread, RETRY_MILLIS);
  }
}
