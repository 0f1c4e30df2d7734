package io.weft.jms.pool;

import io.weft.client.Provider;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.error.Errors;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.time.Duration;
import java.util.HashSet;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;
import org.apache.commons.pool2.impl.GenericKeyedObjectPoolConfig;
import org.jspecify.annotations.Nullable;

/**
 * The state of a {@link WeftPooledConnectionFactory} from its first use. Any thread may call.
 *
 * <p>Borrowers wait at a semaphore. Commons Pool would queue them by user, which is not fair across
 * users, and would open a waiter's connection on the thread that is closing another.
 */
final class Pool {
  private static final Duration EVICTION_INTERVAL = Duration.ofSeconds(1);
  private static final long RETRY_NANOS = 5_000_000;

  private final WeftConnectionFactory factory;
  private final GenericKeyedObjectPool<PoolKey, PooledLink> links;
  private final Set<Connection> borrowed = ConcurrentHashMap.newKeySet();

  /** The threads that may be waiting to connect to a node, a wait that only an interrupt ends. */
  private final Set<Thread> connecting = new HashSet<>();

  private final Semaphore permits;
  private final long maxWaitMillis;
  private volatile boolean closed;

  Pool(WeftConnectionFactory factory, int maxConnections, Duration maxWait, Duration idleTimeout) {
    this.factory = factory;
    permits = new Semaphore(maxConnections, true);
    maxWaitMillis = TimeUnit.MILLISECONDS.convert(maxWait);

    GenericKeyedObjectPoolConfig<PooledLink> config = new GenericKeyedObjectPoolConfig<>();
    config.setJmxEnabled(false);
    config.setMaxTotal(maxConnections);
    config.setMaxTotalPerKey(-1);
    config.setMaxIdlePerKey(-1);
    config.setBlockWhenExhausted(false);
    config.setTestOnBorrow(true);
    config.setTestOnReturn(true);
    config.setTestWhileIdle(true);
    config.setNumTestsPerEvictionRun(-1);
    config.setTimeBetweenEvictionRuns(EVICTION_INTERVAL);
    // Commons Pool counts in milliseconds, in a long, and takes zero as never.
    long idleMillis = Math.max(1, TimeUnit.MILLISECONDS.convert(idleTimeout));
    config.setMinEvictableIdleDuration(Duration.ofMillis(idleTimeout.isZero() ? 0 : idleMillis));
    links = new GenericKeyedObjectPool<>(new PooledLinkFactory(factory), config);
  }

  static JMSException closedPool() {
    return new jakarta.jms.IllegalStateException("The connection pool is closed");
  }

  /** Borrows as the factory's own user. */
  JmsConnection borrow(MessagingDomain domain) throws JMSException {
    return borrow(domain, new PoolKey(factory.getReference(), false, null, null));
  }

  JmsConnection borrow(MessagingDomain domain, @Nullable String user, @Nullable String password)
      throws JMSException {
    return borrow(domain, new PoolKey(factory.getReference(), true, user, password));
  }

  private JmsConnection borrow(MessagingDomain domain, PoolKey key) throws JMSException {
    takePermit();
    PooledLink pooledLink = null;
    synchronized (connecting) {
      connecting.add(Thread.currentThread());
    }
    try {
      pooledLink = takePooledLink(key);
    } finally {
      synchronized (connecting) {
        if (!connecting.remove(Thread.currentThread())) {
          Thread.interrupted(); // It came from close.
        }
      }
      if (pooledLink == null) {
        permits.release();
      }
    }
    return lend(key, pooledLink, domain);
  }

  private void takePermit() throws JMSException {
    try {
      if (!permits.tryAcquire(maxWaitMillis, TimeUnit.MILLISECONDS)) {
        throw closed ? closedPool() : exhausted();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Errors.causedBy(new JMSException("Interrupted while waiting for a connection"), e);
    }
  }

  private JMSException exhausted() {
    return new ResourceAllocationException(
        "All of the pool's connections are in use (maxConnections is "
            + links.getMaxTotal()
            + "), and none came back within "
            + maxWaitMillis
            + " ms (maxWait). Close each connection after use, or raise maxConnections.");
  }

  /**
   * Borrows or opens a link; the caller holds a semaphore permit. It may still have to retry, since
   * an evicted connection counts against the limit until it has closed.
   */
  private PooledLink takePooledLink(PoolKey key) throws JMSException {
    Deadline deadline = Deadline.afterMillis(2 * Provider.PATIENCE_MILLIS);
    while (true) {
      try {
        return links.borrowObject(key);
      } catch (Exception e) {
        if (closed) {
          throw closedPool();
        }
        if (e instanceof jakarta.jms.InvalidClientIDException && links.getNumIdle() > 0) {
          links.clear(); // Another login's idle link has the URL's client id.
          continue;
        }
        if (e instanceof JMSException cause) {
          throw cause;
        }
        if (!(e instanceof NoSuchElementException) || deadline.hasPassed()) {
          throw Errors.causedBy(
              new JMSException("The pool cannot get a connection: " + Printable.reason(e)), e);
        }
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private JmsConnection lend(PoolKey key, PooledLink pooledLink, MessagingDomain domain)
      throws JMSException {
    JmsConnection connection =
        new BorrowedConnection(pooledLink, domain, ended -> takeBack(key, pooledLink, ended));
    borrowed.add(connection);
    if (closed) {
      connection.close();
      throw closedPool();
    }
    return connection;
  }

  private void takeBack(PoolKey key, PooledLink pooledLink, Connection ended) {
    try {
      links.returnObject(key, pooledLink);
    } finally {
      borrowed.remove(ended);
      permits.release();
    }
  }

  int active() {
    return borrowed.size();
  }

  int idle() {
    return links.getNumIdle();
  }

  int waiting() {
    return permits.getQueueLength();
  }

  void close() {
    closed = true;
    links.close();
    synchronized (connecting) {
      connecting.forEach(Thread::interrupt);
      connecting.clear();
    }
    // Each waiter in turn takes this permit, finds the pool closed and passes it on.
    permits.release();
    borrowed.forEach(Quietly::close);
  }
}
