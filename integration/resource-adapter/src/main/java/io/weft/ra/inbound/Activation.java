package io.weft.ra.inbound;

import io.weft.core.wait.Quietly;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one message-driven bean connected for as long as it is active. While there is no
 * connection, a {@link Work} on one of the server's threads tries to make one. Any thread may call.
 */
public final class Activation implements AutoCloseable {
  static final Logger LOG = System.getLogger("io.weft.ra");

  private static final long FIRST_ATTEMPT_SECONDS = 10;
  private static final long SHORTEST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final String name;
  private final ActivationPlan.Source plan;
  private final MessageEndpointFactory beans;
  private final WorkManager works;

  /** Held while {@link #connection} is opened or closed. */
  private final ReentrantLock lock = new ReentrantLock();

  private @Nullable ActivationConnection connection;

  /** The thread that is connecting, which {@link #close} interrupts. Guarded by this. */
  private @Nullable Thread connecting;

  public Activation(
      String name, ActivationPlan.Source plan, MessageEndpointFactory beans, WorkManager works) {
    this.name = name;
    this.plan = plan;
    this.beans = beans;
    this.works = works;
  }

  /**
   * Starts connecting, and waits for the first attempt. It throws only for an error that no retry
   * could fix, and the caller must then close this activation.
   */
  public void start() throws ResourceException {
    try {
      // Only the deploying thread may see the application's own JNDI names.
      plan.resolve();
    } catch (NamingException e) {
      LOG.log(Level.DEBUG, "Not every name is bound yet", e);
    }
    works.scheduleWork(new Connecting());
    try {
      firstAttempt.get(FIRST_ATTEMPT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      if (isHopeless(cause)) {
        throw new InvalidPropertyException(name + ": " + cause.getMessage(), cause);
      }
    } catch (TimeoutException e) {
      LOG.log(Level.INFO, name + " is still connecting");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isHopeless(Throwable failure) {
    return failure instanceof InvalidSelectorException
        || failure instanceof InvalidDestinationException
        || failure instanceof InvalidPropertyException;
  }

  private boolean isClosed() {
    return closed.getCount() == 0;
  }

  private void reconnect(JMSException cause) {
    LOG.log(Level.WARNING, name + " has lost its connection: " + cause.getMessage());
    Work work = new Connecting();
    try {
      works.scheduleWork(work);
    } catch (WorkException e) {
      // The failed connection's thread has nothing else to do.
      work.run();
    }
  }

  private final class Connecting implements Work {
    private volatile boolean finished;

    @Override
    public void run() {
      lock.lock();
      try {
        closeConnection();
        setConnecting(Thread.currentThread());
        connect();
      } catch (InterruptedException e) {
        LOG.log(Level.DEBUG, name + " has stopped connecting", e);
      } finally {
        finished = true;
        setConnecting(null);
        // The thread is the server's, and an interrupt was meant for this work alone.
        Thread.interrupted();
        lock.unlock();
      }
    }

    private void connect() throws InterruptedException {
      String reported = null;
      for (long pause = SHORTEST_PAUSE_MILLIS;
          !isClosed();
          pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
        try {
          ActivationPlan resolved = plan.resolve();
          connection = new ActivationConnection(resolved, beans, works, reconnectOnce());
          LOG.log(Level.INFO, name + " receives from " + resolved.subscription().destination());
          firstAttempt.complete(true);
          return;
        } catch (JMSException | NamingException | ResourceException | RuntimeException e) {
          firstAttempt.completeExceptionally(e);
          if (!isClosed() && !e.toString().equals(reported)) {
            reported = e.toString();
            LOG.log(Level.WARNING, name + " cannot receive, and will keep trying: " + reported);
          }
        }
        if (closed.await(pause, TimeUnit.MILLISECONDS)) {
          return;
        }
      }
    }

    private ExceptionListener reconnectOnce() {
      AtomicBoolean lost = new AtomicBoolean();
      return cause -> {
        if (!isClosed() && lost.compareAndSet(false, true)) {
          reconnect(cause);
        }
      };
    }

    /**
     * Stops connecting, since the server is shutting down. WildFly also calls this on every
     * finished work, which is ignored.
     */
    @Override
    public void release() {
      if (!finished) {
        stopConnecting();
      }
    }
  }

  private synchronized void setConnecting(@Nullable Thread thread) {
    connecting = thread;
  }

  private synchronized void stopConnecting() {
    closed.countDown();
    firstAttempt.complete(false);
    if (connecting != null) {
      connecting.interrupt();
    }
  }

  private void closeConnection() {
    Quietly.close(connection);
    connection = null;
  }

  /**
   * Stops delivery. Returns once the running deliveries have ended, or have been abandoned because
   * the node is unreachable.
   */
  @Override
  public void close() {
    stopConnecting();
    lock.lock();
    try {
      closeConnection();
      plan.release();
    } finally {
      lock.unlock();
    }
  }
}
