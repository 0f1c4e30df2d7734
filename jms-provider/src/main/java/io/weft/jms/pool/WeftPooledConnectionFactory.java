package io.weft.jms.pool;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.context.WeftContext;
import io.weft.jms.session.MessagingDomain;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A connection factory that keeps its links to the node open between uses. Any thread may call.
 *
 * <p>A borrower has a link to itself until it closes its connection or context. That ends all that
 * it made, just as it does without a pool, so the next borrower starts afresh.
 *
 * <p>The setters throw an {@link IllegalArgumentException} for a value out of range, and an {@link
 * IllegalStateException} once a connection has been asked for or the pool is closed.
 */
public final class WeftPooledConnectionFactory
    implements QueueConnectionFactory, TopicConnectionFactory, AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private volatile @Nullable WeftConnectionFactory connectionFactory;
  private volatile int maxConnections = 16;
  private volatile Duration maxWait = Duration.ofSeconds(30);
  private volatile Duration idleTimeout = Duration.ofMinutes(5);
  private volatile @Nullable Pool pool;
  private boolean closed;

  /** For bean containers, which go on to call {@link #setConnectionFactory}. */
  public WeftPooledConnectionFactory() {}

  public WeftPooledConnectionFactory(WeftConnectionFactory connectionFactory) {
    setConnectionFactory(connectionFactory);
  }

  public @Nullable WeftConnectionFactory getConnectionFactory() {
    return connectionFactory;
  }

  /** Names the factory that opens the links. Closing the pool does not close it. */
  public void setConnectionFactory(WeftConnectionFactory connectionFactory) {
    if (connectionFactory == null) {
      throw new IllegalArgumentException("connectionFactory is null");
    }
    configure("connectionFactory", () -> this.connectionFactory = connectionFactory);
  }

  public int getMaxConnections() {
    return maxConnections;
  }

  /** The most connections there may be, borrowed and idle, over all users. 16 by default. */
  public void setMaxConnections(int maxConnections) {
    if (maxConnections < 1) {
      throw new IllegalArgumentException("maxConnections must be 1 or more, not " + maxConnections);
    }
    configure("maxConnections", () -> this.maxConnections = maxConnections);
  }

  public Duration getMaxWait() {
    return maxWait;
  }

  /**
   * How long a borrower waits while all connections are in use, before it gets a {@link
   * jakarta.jms.ResourceAllocationException}. 30 seconds by default; zero does not wait.
   */
  public void setMaxWait(Duration maxWait) {
    checkNotNegative("maxWait", maxWait);
    configure("maxWait", () -> this.maxWait = maxWait);
  }

  public Duration getIdleTimeout() {
    return idleTimeout;
  }

  /** How long an unused connection is kept. 5 minutes by default; zero keeps it for ever. */
  public void setIdleTimeout(Duration idleTimeout) {
    checkNotNegative("idleTimeout", idleTimeout);
    configure("idleTimeout", () -> this.idleTimeout = idleTimeout);
  }

  private static void checkNotNegative(String property, @Nullable Duration value) {
    if (value == null || value.isNegative()) {
      throw new IllegalArgumentException(property + " must be zero or more, not " + value);
    }
  }

  private void configure(String property, Runnable change) {
    lock.lock();
    try {
      if (pool != null || closed) {
        throw new IllegalStateException("Set " + property + " before the pool is used or closed");
      }
      change.run();
    } finally {
      lock.unlock();
    }
  }

  /** How many connections are borrowed. */
  public int getActiveConnections() {
    Pool started = pool;
    return started == null ? 0 : started.active();
  }

  /** How many connections are open and not borrowed. */
  public int getIdleConnections() {
    Pool started = pool;
    return started == null ? 0 : started.idle();
  }

  /** How many threads are waiting for a connection to come back. */
  public int getWaitingBorrowers() {
    Pool started = pool;
    return started == null ? 0 : started.waiting();
  }

  private Pool pool() throws JMSException {
    Pool started = pool;
    return started != null ? started : start();
  }

  private Pool start() throws JMSException {
    lock.lock();
    try {
      if (closed) {
        throw Pool.closedPool();
      }
      if (connectionFactory == null) {
        throw new jakarta.jms.IllegalStateException(
            "The pool has no connection factory. Call setConnectionFactory first.");
      }
      if (pool == null) {
        pool = new Pool(connectionFactory, maxConnections, maxWait, idleTimeout);
      }
      return pool;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Connection createConnection() throws JMSException {
    return pool().borrow(MessagingDomain.ANY);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return pool().borrow(MessagingDomain.ANY, user, password);
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return pool().borrow(MessagingDomain.QUEUES);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return pool().borrow(MessagingDomain.QUEUES, user, password);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return pool().borrow(MessagingDomain.TOPICS);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return pool().borrow(MessagingDomain.TOPICS, user, password);
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return WeftContext.open(this::createConnection, sessionMode);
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

  /** Closes every connection, borrowed ones too, and fails the borrowers that are waiting. */
  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
    } finally {
      lock.unlock();
    }
    Pool started = pool;
    if (started != null) {
      started.close();
    }
  }

  @Override
  public String toString() {
    return "A pool of " + maxConnections + " connections from " + connectionFactory;
  }
}
