package io.weft.rdma.cm;

import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.jspecify.annotations.Nullable;

/**
 * Registered buffers of one size, which the links of one domain share. No call waits: the control
 * thread registers a buffer when a link orders one, and Commons Pool's evictor deregisters the idle
 * ones. Until the first order there is no pool, and so no evictor.
 */
public final class BufferPool implements AutoCloseable {

  private static final Logger LOG = System.getLogger("io.weft.rdma");

  private static final Duration LONGEST_IDLE = Duration.ofSeconds(3);
  private static final Duration EVICTION_INTERVAL = Duration.ofSeconds(1);

  /** After a registration has failed, links order no buffers for this long. */
  private static final long RETRY_MILLIS = 1_000;

  /** Registers a new buffer. */
  interface Source {
    MemoryRegion register() throws IOException;
  }

  private final ResourceScope domain;
  private final Source source;
  private final int mostBuffers;
  private final Set<MemoryRegion> registered = ConcurrentHashMap.newKeySet();

  /** Lets {@link #close} wait for the evictor, since a domain cannot be freed before its memory. */
  private final ReentrantLock deregistering = new ReentrantLock();

  private volatile @Nullable GenericObjectPool<MemoryRegion> pool;
  private volatile Deadline retry = Deadline.afterMillis(0);

  BufferPool(ResourceScope domain, int mostBuffers, Source source) {
    this.mostBuffers = mostBuffers;
    this.domain = domain;
    this.source = source;
  }

  /**
   * Opens a link's account. Call this before creating the link's queue pair, so that at tear-down
   * the link's buffers return to the pool only when the device can no longer access them.
   */
  public Account open(ResourceScope link, ArmedBell armedBell) throws IOException {
    Account account = new Account(armedBell);
    link.keep(domain);
    link.onFree(() -> account.held.forEach(account::giveBack));
    return account;
  }

  /** The buffers that one link holds. Like the link, it is for one thread at a time. */
  public final class Account {
    private final ArmedBell armedBell;
    private final Set<MemoryRegion> held = ConcurrentHashMap.newKeySet();
    private volatile boolean ordered;

    private Account(ArmedBell armedBell) {
      this.armedBell = armedBell;
    }

    public int held() {
      return held.size();
    }

    /** An idle buffer, if there is one. */
    public @Nullable MemoryRegion take() {
      GenericObjectPool<MemoryRegion> buffers = pool;
      if (buffers == null || buffers.getNumIdle() == 0) {
        return null;
      }
      try {
        MemoryRegion buffer = buffers.borrowObject();
        held.add(buffer);
        return buffer;
      } catch (Exception takenMeanwhile) {
        return null;
      }
    }

    /**
     * Asks for a buffer, after {@link #take} has found none.
     *
     * @return true if the link's bell will be raised when it is time to try again; false if the
     *     link must do without
     */
    public boolean order() {
      if (ordered) {
        return true;
      }
      if (!retry.hasPassed() || !domain.tryRetain()) {
        return false;
      }
      ordered = true;
      domain.fabric().control().execute(this::fill);
      return true;
    }

    private void fill() {
      try {
        grow();
      } finally {
        ordered = false;
        armedBell.raise();
        domain.close();
      }
    }

    public void giveBack(MemoryRegion buffer) {
      if (held.remove(buffer)) {
        Objects.requireNonNull(pool).returnObject(buffer);
      }
    }
  }

  /** Runs on the control thread. */
  private void grow() {
    try {
      GenericObjectPool<MemoryRegion> buffers = pool;
      if (buffers == null) {
        buffers = newPool();
        pool = buffers;
      }
      if (buffers.getNumIdle() == 0) {
        buffers.addObject();
      }
    } catch (Exception e) {
      retry = Deadline.afterMillis(RETRY_MILLIS);
      LOG.log(Level.DEBUG, "A link does without a buffer for now: {0}", e.getMessage());
    }
  }

  private GenericObjectPool<MemoryRegion> newPool() {
    GenericObjectPoolConfig<MemoryRegion> config = new GenericObjectPoolConfig<>();
    config.setJmxEnabled(false);
    // The factory enforces the limit. At a limit of its own, Commons Pool would make a borrower
    // wait for a thread that is creating a buffer.
    config.setMaxTotal(-1);
    config.setMaxIdle(-1);
    config.setBlockWhenExhausted(false);
    config.setMinEvictableIdleDuration(LONGEST_IDLE);
    config.setTimeBetweenEvictionRuns(EVICTION_INTERVAL);
    config.setNumTestsPerEvictionRun(-1);
    return new GenericObjectPool<>(new Factory(), config);
  }

  /**
   * Registers buffers only on the control thread, which is the thread that creates this factory.
   */
  private final class Factory extends BasePooledObjectFactory<MemoryRegion> {
    private final Thread control = Thread.currentThread();

    @Override
    public MemoryRegion create() throws IOException {
      if (!control.equals(Thread.currentThread()) || registered.size() >= mostBuffers) {
        throw new IOException("all of the pool's buffers are in use");
      }
      MemoryRegion buffer = source.register();
      registered.add(buffer);
      return buffer;
    }

    @Override
    public PooledObject<MemoryRegion> wrap(MemoryRegion buffer) {
      return new DefaultPooledObject<>(buffer);
    }

    @Override
    public void destroyObject(PooledObject<MemoryRegion> pooled) {
      deregister(pooled.getObject());
    }
  }

  private void deregister(MemoryRegion buffer) {
    deregistering.lock();
    try {
      buffer.close();
      registered.remove(buffer);
    } finally {
      deregistering.unlock();
    }
  }

  /** Called on the control thread, when the domain has no links left. */
  @Override
  public void close() {
    Quietly.close(pool);
    registered.forEach(this::deregister);
  }
}
