package io.weft.jms;

import io.weft.client.Provider;
import io.weft.client.session.NodeProvider;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Embedder;
import io.weft.core.wait.Quietly;
import io.weft.jms.context.WeftContext;
import io.weft.jms.context.WeftXaContext;
import io.weft.jms.destination.References;
import io.weft.jms.error.Errors;
import io.weft.jms.error.JmsApi;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;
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
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import javax.naming.Reference;
import javax.naming.Referenceable;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections to a Weft node. Any thread may call.
 *
 * <p>{@code weft://host:port} takes the fastest transport that works; {@code rdma://}, {@code
 * shm://} and {@code tcp://} force one; {@code vm://name} runs a node inside this JVM. A malformed
 * URL or option is refused by the constructor or the setter, with an {@link
 * IllegalArgumentException}. Each connection is a {@link WeftConnection}. A serialized factory
 * holds its password in the clear.
 */
public class WeftConnectionFactory extends FactoryProperties
    implements XAQueueConnectionFactory,
        XATopicConnectionFactory,
        QueueConnectionFactory,
        TopicConnectionFactory,
        AutoCloseable,
        Serializable,
        Referenceable {
  private static final long serialVersionUID = 1L;

  static {
    JmsApi.warnIfOtherIsOnClassPath();
  }

  private final ReentrantLock lock = new ReentrantLock();

  /** The URL, as it was given. */
  private volatile String url;

  /** The options given through setters, which override the URL's, oldest first. */
  private LinkedHashMap<String, String> options = new LinkedHashMap<>();

  private transient volatile ConnectionUrl parsed;
  private transient FactoryMetrics metrics = new FactoryMetrics();

  /** Keeps an embedded node that listens, or has a journal, running between connections. */
  private transient Embedder.@Nullable Lease lease;

  /** A factory for {@code weft://localhost:7650}, until {@link #setUrl} names another node. */
  public WeftConnectionFactory() {
    this("weft://localhost:" + Endpoint.DEFAULT_PORT);
  }

  /** A factory for the node or nodes that a URL names. */
  public WeftConnectionFactory(String url) {
    this(url, null, null);
  }

  /** A factory whose connections are this user's, unless they name another. */
  public WeftConnectionFactory(String url, @Nullable String user, @Nullable String password) {
    if (user != null) {
      options.put(ClientSettings.USER.name(), user);
    }
    if (password != null) {
      options.put(ClientSettings.PASSWORD.name(), password);
    }
    parsed = parse(url, options);
    this.url = url;
  }

  private static ConnectionUrl parse(@Nullable String url, Map<String, String> options) {
    if (url == null) {
      throw new IllegalArgumentException("The URL is null");
    }
    ConnectionUrl parsed = ConnectionUrl.parse(url, options);
    parsed.warnings().forEach(LogOnce::warn);
    return parsed;
  }

  /** The URL as it was given, so with any password that is in it. */
  public String getUrl() {
    return url;
  }

  /** Like every setter, this applies to connections that are made from now on. */
  public void setUrl(String url) {
    lock.lock();
    try {
      parsed = parse(url, options);
      this.url = url;
    } finally {
      lock.unlock();
    }
  }

  /** {@link #getUrl}, by the name that bean definitions for ActiveMQ use. */
  public String getBrokerURL() {
    return getUrl();
  }

  /** {@link #setUrl}, by the name that bean definitions for ActiveMQ use. */
  public void setBrokerURL(String url) {
    setUrl(url);
  }

  /**
   * Sets any option that the URL could give, and overrides the URL's; null removes the override. An
   * embedded node's settings can be set only once the URL is a {@code vm://} one.
   */
  @Override
  public void setOption(String name, @Nullable String value) {
    setOptions(Collections.singletonMap(name, value));
  }

  /** Like {@link #setOption} for each entry, but all or none of them. */
  public void setOptions(Map<String, ? extends @Nullable String> more) {
    lock.lock();
    try {
      LinkedHashMap<String, String> changed = new LinkedHashMap<>(options);
      changed.keySet().removeAll(more.keySet());
      changed.putAll(more);
      changed.values().removeIf(Objects::isNull);
      parsed = parse(url, changed);
      options = changed;
    } finally {
      lock.unlock();
    }
  }

  /** The user of connections that name none, or null. */
  public @Nullable String getUser() {
    return textOf(ClientSettings.USER);
  }

  /** Sets the option {@code user}. */
  public void setUser(@Nullable String user) {
    setOption(ClientSettings.USER.name(), user);
  }

  /** {@link #getUser}, by the name that bean definitions for ActiveMQ use. */
  public @Nullable String getUserName() {
    return getUser();
  }

  /** {@link #setUser}, by the name that bean definitions for ActiveMQ use. */
  public void setUserName(@Nullable String user) {
    setUser(user);
  }

  /** Sets the option {@code password}. */
  public void setPassword(@Nullable String password) {
    setOption(ClientSettings.PASSWORD.name(), password);
  }

  /** The client id of each connection, or null. */
  public @Nullable String getClientID() {
    return textOf(ClientSettings.CLIENT_ID);
  }

  /** Sets the option {@code clientID}. */
  public void setClientID(@Nullable String id) {
    setOption(ClientSettings.CLIENT_ID.name(), id);
  }

  /** Sets the option {@code deserializationAllowList}, as bean definitions for ActiveMQ do. */
  public void setTrustedPackages(List<String> packages) {
    setOption("trustedPackages", String.join(",", packages));
  }

  /** Lets an {@code ObjectMessage} hold any class, unless a list of classes is given. */
  public void setTrustAllPackages(boolean trusts) {
    setOption("trustAllPackages", String.valueOf(trusts));
  }

  private @Nullable String textOf(Setting<String> setting) {
    String text = parsed.settings().get(setting);
    return text.isEmpty() ? null : text;
  }

  /**
   * Returns a metric over all the connections that this factory has made. It never waits for a
   * connection's lock.
   */
  public long getMetric(WeftMetric metric) {
    return metrics.read(metric);
  }

  /**
   * How many times a plain topic subscriber of this factory's connections has missed messages, or
   * may have, while it had no link. Its next message has the long property {@code JMS_WeftMissed}.
   */
  public long getSubscriberGaps() {
    return getMetric(WeftMetric.SUBSCRIBER_GAPS);
  }

  @Override
  public Reference getReference() {
    lock.lock();
    try {
      Map<String, String> properties = new LinkedHashMap<>(Map.of("url", url));
      properties.putAll(options);
      return References.of(WeftConnectionFactory.class, properties);
    } finally {
      lock.unlock();
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    parsed = parse(url, options);
    metrics = new FactoryMetrics();
  }

  private JmsConnection connect(MessagingDomain domain) throws JMSException {
    return connect(domain, null, null);
  }

  private JmsConnection connect(
      MessagingDomain domain, @Nullable String user, @Nullable String password)
      throws JMSException {
    ConnectionUrl target = parsed.withLogin(user, password);
    if (outlivesConnections(target.endpoints().get(0), target.settings())) {
      keepRunning(target);
    }

    Provider provider = Errors.get(() -> NodeProvider.connect(target));
    metrics.add(provider.counters());
    return new FactoryConnection(provider, domain);
  }

  private static boolean outlivesConnections(Endpoint node, Settings settings) {
    return node.isEmbedded()
        && (!settings.get(NodeSettings.LISTEN).isEmpty()
            || !NodeSettings.dataOfEmbedded(node.host(), settings).isEmpty()
            || MonitorSettings.wantsHttp(settings));
  }

  private void keepRunning(ConnectionUrl target) throws JMSException {
    lock.lock();
    try {
      if (lease == null) {
        lease = Errors.get(() -> NodeProvider.embed(target.endpoints().get(0), target.settings()));
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Connection createConnection() throws JMSException {
    return connect(MessagingDomain.ANY);
  }

  /**
   * Logs in as this user, or with a null user as the factory's. A node without users does not ask.
   *
   * @throws jakarta.jms.JMSSecurityException if the login is refused
   */
  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.ANY, user, password);
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return connect(MessagingDomain.QUEUES);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.QUEUES, user, password);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return connect(MessagingDomain.TOPICS);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.TOPICS, user, password);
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
    return WeftContext.open(() -> createConnection(user, password), sessionMode);
  }

  @Override
  public XAConnection createXAConnection() throws JMSException {
    return connect(MessagingDomain.ANY);
  }

  @Override
  public XAConnection createXAConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.ANY, user, password);
  }

  @Override
  public XAQueueConnection createXAQueueConnection() throws JMSException {
    return connect(MessagingDomain.QUEUES);
  }

  @Override
  public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.QUEUES, user, password);
  }

  @Override
  public XATopicConnection createXATopicConnection() throws JMSException {
    return connect(MessagingDomain.TOPICS);
  }

  @Override
  public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(MessagingDomain.TOPICS, user, password);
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
   * Lets an embedded node that listens or has a journal stop with its last local connection.
   * Connections stay open, and the factory can be used again.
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
