package io.weft.jms;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.transport.Embedder;
import io.weft.core.wait.Quietly;
import io.weft.jms.client.Client;
import io.weft.jms.client.Nodes;
import io.weft.jms.context.WeftContext;
import io.weft.jms.context.WeftXaContext;
import io.weft.jms.error.Errors;
import io.weft.jms.session.Domain;
import io.weft.jms.session.WeftConnection;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections to a Weft node. Any thread may call.
 *
 * <p>{@code weft://host:port} takes the fastest transport that works; {@code rdma://}, {@code
 * shm://} and {@code tcp://} force one; {@code vm://name} runs a node inside this JVM. A malformed
 * URL is refused by the constructor and the setter, with an {@link IllegalArgumentException}.
 */
public class WeftConnectionFactory
    implements XAQueueConnectionFactory,
        XATopicConnectionFactory,
        QueueConnectionFactory,
        TopicConnectionFactory,
        AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicLong subscriberGaps = new AtomicLong();
  private volatile String url;
  private volatile ConnectionUrl parsed;

  /** Keeps an embedded node that listens, or has a journal, running between connections. */
  private Embedder.@Nullable Lease lease;

  /** A factory for {@code weft://localhost:7650}, until {@link #setUrl} names another node. */
  public WeftConnectionFactory() {
    this("weft://localhost:" + Endpoint.DEFAULT_PORT);
  }

  public WeftConnectionFactory(String url) {
    parsed = parse(url);
    this.url = url;
  }

  private static ConnectionUrl parse(@Nullable String url) {
    if (url == null) {
      throw new IllegalArgumentException("The URL is null");
    }
    return ConnectionUrl.parse(url);
  }

  public String getUrl() {
    return url;
  }

  /** Applies to connections that are made from now on. */
  public void setUrl(String url) {
    parsed = parse(url);
    this.url = url;
  }

  /**
   * How many times a plain topic subscriber of this factory's connections has missed messages, or
   * may have, while it had no link. Its next message has the long property {@code JMS_WeftMissed}.
   */
  public long getSubscriberGaps() {
    return subscriberGaps.get();
  }

  private WeftConnection connect(Domain domain) throws JMSException {
    ConnectionUrl target = parsed;
    if (!target.settings().get(NodeSettings.LISTEN).isEmpty()
        || !target.settings().get(NodeSettings.DATA).isEmpty()) {
      keepRunning(target);
    }
    return new WeftConnection(Client.connect(target), domain, subscriberGaps);
  }

  private void keepRunning(ConnectionUrl target) throws JMSException {
    lock.lock();
    try {
      if (lease == null) {
        lease = Nodes.lease(target.endpoints().get(0), target.settings());
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Connection createConnection() throws JMSException {
    return connect(Domain.ANY);
  }

  /** A node has no users, so the name and password are not sent. */
  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createConnection();
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return connect(Domain.QUEUES);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createQueueConnection();
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return connect(Domain.TOPICS);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createTopicConnection();
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return createContext(null, null, sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    WeftContext.checkMode(sessionMode);
    try {
      return new WeftContext(createConnection(user, password), sessionMode);
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  @Override
  public XAConnection createXAConnection() throws JMSException {
    return connect(Domain.ANY);
  }

  @Override
  public XAConnection createXAConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createXAConnection();
  }

  @Override
  public XAQueueConnection createXAQueueConnection() throws JMSException {
    return connect(Domain.QUEUES);
  }

  @Override
  public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createXAQueueConnection();
  }

  @Override
  public XATopicConnection createXATopicConnection() throws JMSException {
    return connect(Domain.TOPICS);
  }

  @Override
  public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createXATopicConnection();
  }

  @Override
  public XAJMSContext createXAContext() {
    return createXAContext(null, null);
  }

  @Override
  public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
    try {
      return new WeftXaContext(createXAConnection(user, password));
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  /**
   * Lets an embedded node that was opened with {@code listen} or {@code data} stop with its last
   * local connection. Connections stay open, and the factory can be used again.
   */
  @Override
  public void close() {
    lock.lock();
    try {
      Quietly.close(lease);
      lease = null;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public String toString() {
    return "WeftConnectionFactory" + parsed.endpoints();
  }
}
