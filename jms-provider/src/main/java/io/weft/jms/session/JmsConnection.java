package io.weft.jms.session;

import io.weft.client.Provider;
import io.weft.jms.congestion.CongestionListener;
import io.weft.jms.error.Errors;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.message.MessageContext;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection. Any thread may call. */
public class JmsConnection implements XAQueueConnection, XATopicConnection {
  final MessageContext messageContext;
  final ConnectionOptions options;
  private final Provider provider;
  private final MessagingDomain domain;
  private final AtomicReference<@Nullable CongestionWatch> congestionWatch =
      new AtomicReference<>();
  private volatile @Nullable ExceptionListener exceptionListener;

  /** Takes over a provider. */
  public JmsConnection(Provider provider, ClassFilter classes, MessagingDomain domain) {
    this.provider = provider;
    this.domain = domain;
    options = new ConnectionOptions(provider.settings());
    messageContext =
        new MessageContext(classes, address -> Errors.run(() -> provider.deleteTemporary(address)));
  }

  public final Provider provider() {
    return provider;
  }

  /** What this connection's object messages may deserialize. */
  public final ClassFilter classFilter() {
    return messageContext.classes();
  }

  final void checkOpen() throws JMSException {
    if (provider.isClosed()) {
      throw new jakarta.jms.IllegalStateException("The connection is closed");
    }
  }

  public String getTransport() {
    return provider.counters().transport();
  }

  public boolean isUsable() {
    return !provider.isClosed() && !provider.counters().hasEnded();
  }

  public void setCongestionListener(@Nullable CongestionListener listener) throws JMSException {
    checkOpen();
    replaceWatch(listener == null ? null : new CongestionWatch(provider, listener));
    stopWatchIfClosed();
  }

  private void replaceWatch(@Nullable CongestionWatch next) {
    CongestionWatch previous = congestionWatch.getAndSet(next);
    if (previous != null) {
      previous.stop();
    }
  }

  private void stopWatchIfClosed() {
    if (provider.isClosed()) {
      replaceWatch(null);
    }
  }

  @Override
  public Session createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public Session createSession(int sessionMode) throws JMSException {
    return open(sessionMode, MessagingDomain.ANY);
  }

  @Override
  public Session createSession(boolean transacted, int acknowledgeMode) throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.ANY);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.QUEUES);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.TOPICS);
  }

  private static int mode(boolean transacted, int acknowledgeMode) throws JMSException {
    if (!transacted && acknowledgeMode == Session.SESSION_TRANSACTED) {
      throw new JMSException("A session that is not transacted needs an acknowledgement mode");
    }
    return transacted ? Session.SESSION_TRANSACTED : acknowledgeMode;
  }

  @Override
  public XASession createXASession() throws JMSException {
    return new WeftXaSession(this, MessagingDomain.ANY);
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return new WeftXaSession(this, MessagingDomain.QUEUES);
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return new WeftXaSession(this, MessagingDomain.TOPICS);
  }

  final WeftSession open(int mode, MessagingDomain sessionDomain) throws JMSException {
    checkOpen();
    return new WeftSession(this, SessionModes.modeOf(mode), sessionDomain);
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    checkOpen();
    return provider.clientId();
  }

  @Override
  public void setClientID(@Nullable String id) throws JMSException {
    Errors.run(() -> provider.setClientId(id));
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    return new MetaData();
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return exceptionListener;
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    checkOpen();
    exceptionListener = listener;
    provider.setFailureListener(
        listener == null ? null : failure -> listener.onException(Errors.toJms(failure)));
  }

  @Override
  public void start() throws JMSException {
    Errors.run(provider::start);
  }

  @Override
  public void stop() throws JMSException {
    Errors.run(provider::stop);
  }

  @Override
  public void close() throws JMSException {
    try {
      Errors.run(provider::close);
    } finally {
      stopWatchIfClosed();
    }
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return WeftConnectionConsumer.start(
        this, pool, maxMessages, session -> session.createConsumer(destination, selector));
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) queue, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) topic, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this, pool, maxMessages, session -> session.createSharedConsumer(topic, name, selector));
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this,
        pool,
        maxMessages,
        session -> session.createDurableConsumer(topic, name, selector, false));
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this,
        pool,
        maxMessages,
        session -> session.createSharedDurableConsumer(topic, name, selector));
  }

  @Override
  public String toString() {
    return "Weft connection to " + provider;
  }
}
