package io.weft.jms.session;

import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.SessionChannel;
import io.weft.core.wait.Quietly;
import io.weft.jms.message.MessageContext;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;

/** A connection consumer: a thread that loads messages into the sessions of a server's pool. */
final class WeftConnectionConsumer implements ConnectionConsumer {
  private static final long JOIN_MILLIS = 1000;

  private final WeftSession home;
  private final ConsumerChannel.Loader loader;
  private final MessageContext context;
  private final ServerSessionPool pool;
  private final int batch;
  private final Thread thread = new Thread(this::run, "weft-connection-consumer");

  /** Opens the consumer that messages come from. */
  interface Source {
    WeftConsumer open(WeftSession session) throws JMSException;
  }

  private WeftConnectionConsumer(
      WeftSession home, WeftConsumer source, ServerSessionPool pool, int batch) {
    this.home = home;
    loader = source.channel.toLoader();
    context = source.context;
    this.pool = pool;
    this.batch = batch;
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
    while (loader.awaitMessage()) {
      feedOneSession();
    }
  }

  private void feedOneSession() {
    SessionChannel target = null;
    try {
      ServerSession server = pool.getServerSession();
      if (!(server.getSession() instanceof WeftSession session)
          || session.connection != home.connection) {
        throw new JMSException(
            "A server session must come from the connection consumer's own connection");
      }
      target = session.channel;
      session.loadedContext = context;
      loader.load(session.channel, batch);
      server.start();
    } catch (JMSException | ClientException | RuntimeException e) {
      loader.backOff(target, e);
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
    Quietly.join(thread, JOIN_MILLIS);
  }
}
