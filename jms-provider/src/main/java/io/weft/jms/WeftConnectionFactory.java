package io.weft.jms;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.transport.Embedder;
import io.weft.core.wait.Quietly;
import io.weft.jms.client.Client;
import io.weft.jms.client.Dialed;
import io.weft.jms.context.WeftContext;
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
import java.io.IOException;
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
    implements QueueConnectionFactory, TopicConnectionFactory, AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private volatile String url;
  private volatile ConnectionUrl parsed;

  /** Keeps an embedded node that others connect to running between this factory's connections. */
  private Embedder.@Nullable Lease listening;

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

  private WeftConnection connect(Domain domain) throws JMSException {
    ConnectionUrl target = parsed;
    if (!target.settings().get(NodeSettings.LISTEN).isEmpty()) {
      keepListening(target);
    }
    return new WeftConnection(Client.connect(target), domain);
  }

  private void keepListening(ConnectionUrl target) throws JMSException {
    Endpoint node = target.endpoints().get(0);
    lock.lock();
    try {
      if (listening == null) {
        listening = Dialed.lease(node, target.settings());
      }
    } catch (IOException e) {
      throw Dialed.cannotConnect(node, e);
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

  /**
   * Lets an embedded node that was opened with {@code listen} stop with its last local connection.
   * Connections stay open, and the factory can be used again.
   */
  @Override
  public void close() {
    lock.lock();
    try {
      Quietly.close(listening);
      listening = null;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public String toString() {
    return "WeftConnectionFactory" + parsed.endpoints();
  }
}
