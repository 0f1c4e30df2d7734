package io.weft.jms.client;

import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.jms.engine.Call;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.FeedInbox;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection as its threads see it: an engine, the one lock that guards it and the JMS objects
 * above it, and ways to wait. Unless a method says otherwise, its caller holds the lock.
 */
public final class Client {
  private static final SecureRandom RANDOM = new SecureRandom();

  /** How long closing waits for a node that shows no sign of life. */
  public static final long PATIENCE_MILLIS = 3000;

  private final Engine engine;
  private final Pump pump;
  private final Packer packer;
  private final Settings settings;
  private final Endpoint endpoint;
  private final Embedder.@Nullable Lease lease;
  private final long callTimeout;
  private volatile Consumer<Failure> onFailure = failure -> {};
  private volatile boolean leaving;

  private Client(Dialed dialed, Settings settings, Sleeper sleeper) {
    this.settings = settings;
    endpoint = dialed.endpoint();
    lease = dialed.lease();
    callTimeout = settings.get(ClientSettings.CALL_TIMEOUT);
    engine =
        new Engine(
            dialed.link(),
            endpoint.toString(),
            settings,
            RANDOM.nextLong(),
            java.time.Clock.systemUTC(),
            System::nanoTime);
    pump = new Pump(engine, sleeper, this::onEnd);
    packer = new Packer(engine, pump);
  }

  /** Connects and opens. Needs no lock. */
  public static Client connect(ConnectionUrl url) throws JMSException {
    Dialed dialed = Dialed.dial(url);
    Sleeper sleeper = null;
    try {
      sleeper = new Sleeper();
      dialed.link().attach(sleeper.newBell(() -> {}));
    } catch (IOException e) {
      Quietly.close(sleeper);
      dialed.close();
      throw Dialed.cannotConnect(dialed.endpoint(), e);
    }
    Client client = new Client(dialed, url.settings(), sleeper);
    client.open();
    return client;
  }

  private void open() throws JMSException {
    pump.ioThread().start();
    boolean opened = false;
    lock();
    try {
      await(engine.open(), settings.get(ClientSettings.CONNECT_TIMEOUT));
      opened = true;
    } finally {
      unlock();
      if (!opened) {
        close();
      }
    }
  }

  /** Names who hears, on a thread of ours and without the lock, that the connection has failed. */
  public void onFailure(Consumer<Failure> listener) {
    onFailure = listener;
  }

  private void onEnd() {
    if (!leaving) {
      onFailure.accept(Objects.requireNonNull(engine.failure()));
    }
  }

  public static long randomName() {
    return RANDOM.nextLong();
  }

  public Engine engine() {
    return engine;
  }

  public Settings settings() {
    return settings;
  }

  @SuppressWarnings("LockNotBeforeTry")
  public void lock() {
    pump.lock.lock();
  }

  public void unlock() {
    pump.lock.unlock();
  }

  /** Wakes the threads whose conditions now hold, and sends what the caller has written. */
  public void signal() {
    pump.signal();
    flush();
  }

  /** Wakes the threads whose conditions now hold. */
  public void wakeWaiters() {
    pump.signal();
  }

  /** Has a subscriber read the ring itself, if it can. The caller does not hold the lock. */
  public void viewRing(FeedInbox inbox) throws JMSException {
    byte[] descriptor = ((Reply.Subscribed) inbox.opening().get()).descriptor();
    if (descriptor.length == 0) {
      return;
    }
    RingView view;
    try {
      view = engine.link().view(descriptor);
    } catch (IOException e) {
      System.getLogger("io.weft")
          .log(Level.WARNING, "Fetching a topic over the link: " + Printable.reason(e));
      return;
    }
    lock();
    try {
      inbox.use(view);
      flush();
    } finally {
      unlock();
    }
  }

  /** Sends everything now. */
  public void flush() {
    engine.flushAll();
    if (engine.isBlocked() || engine.failure() != null) {
      pump.signal();
      pump.lookWithin(Pump.SOON);
    }
  }

  /** Sends any frames now, and the acknowledgements that have nothing to ride on in a moment. */
  public void flushLazily() {
    if (engine.pending() > 0 && !packer.isPacking()) {
      flush();
    } else {
      pump.lookWithin(Pump.LATER);
    }
  }

  /** Sends a message that has just been packed, now or with those that follow it. */
  public void sent(int pendingBefore) {
    packer.onWritten(pendingBefore);
  }

  /**
   * Waits for a condition, which any thread may test under the lock.
   *
   * @return false if the deadline passes first
   * @throws JMSException if the thread is interrupted, whose flag is kept
   */
  public boolean await(BooleanSupplier condition, Deadline deadline) throws JMSException {
    packer.onWait();
    if (pump.await(condition, deadline)) {
      return true;
    }
    if (Thread.currentThread().isInterrupted()) {
      throw Errors.causedBy(
          new JMSException("Interrupted while waiting"), new InterruptedException());
    }
    return false;
  }

  /** Like {@link #await(BooleanSupplier, Deadline)}, but an interrupt is only kept for later. */
  public boolean awaitUninterruptibly(BooleanSupplier condition, Deadline deadline) {
    packer.onWait();
    boolean interrupted = false;
    boolean holds;
    do {
      interrupted |= Thread.interrupted();
      holds = pump.await(condition, deadline);
    } while (!holds && !deadline.hasPassed());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return holds;
  }

  public Reply call(Request request) throws JMSException {
    return await(engine.call(request));
  }

  /** Waits for a call's answer. An interrupt does not end it, since its effect would be unknown. */
  public Reply await(Call call) throws JMSException {
    return await(call, callTimeout);
  }

  private Reply await(Call call, long millis) throws JMSException {
    if (!awaitUninterruptibly(call::isDone, Deadline.afterMillis(millis))) {
      giveUp(millis);
    }
    return call.get();
  }

  public Deadline callDeadline() {
    return Deadline.afterMillis(callTimeout);
  }

  /** Fails the connection, since the node has let a {@link #callDeadline} pass. */
  public void giveUp() {
    giveUp(callTimeout);
  }

  private void giveUp(long millis) {
    engine.fail(
        new Failure(
            null, "The node at " + endpoint + " did not answer within " + millis + " ms", null));
    pump.signal();
  }

  /** Waits for a call of a closing object, but only while the node shows signs of life. */
  public boolean awaitBriefly(Call call) {
    int pending;
    do {
      pending = engine.pending();
    } while (!awaitUninterruptibly(call::isDone, Deadline.afterMillis(PATIENCE_MILLIS))
        && engine.pending() < pending
        && engine.isBlocked());
    return call.isDone();
  }

  /** Says goodbye if the node is there, and frees everything. The caller does not hold the lock. */
  public void close() {
    lock();
    try {
      leaving = true;
      if (engine.failure() == null && !awaitBriefly(engine.call(new Request.Goodbye()))) {
        System.getLogger("io.weft")
            .log(
                Level.WARNING,
                "Closing, though " + endpoint + " has not said that it has everything");
      }
      engine.fail(new Failure(Problem.ILLEGAL_STATE, "The connection is closed", null));
      pump.signal();
    } finally {
      unlock();
    }
    Quietly.join(pump.ioThread(), PATIENCE_MILLIS);
    Quietly.close(lease);
  }

  /** Needs no lock. */
  @Override
  public String toString() {
    return endpoint + " over " + engine.link().scheme();
  }
}
