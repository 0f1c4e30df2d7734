package io.weft.jms.client;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.core.wait.Spin;
import io.weft.jms.engine.ClientMemory;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.FeedInbox;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.engine.RingAccess;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Makes a connection's engine usable from many threads. It owns the engine and the one lock that
 * guards both the engine and the JMS objects above it, and provides the blocking waits. Unless a
 * method says otherwise, its caller holds the lock.
 */
public final class Client {
  private static final SecureRandom RANDOM = new SecureRandom();

  /** How long closing waits for a node that shows no sign of life. */
  public static final long PATIENCE_MILLIS = 3000;

  private final Engine engine;
  private final EngineLock lock = new EngineLock();
  private final IoLoop ioLoop;
  private final SendBatcher batcher;
  private final Reconnector reconnector;
  private final Settings settings;
  private final NodeDialer nodes;
  private volatile Consumer<Failure> onFailure = failure -> {};
  private volatile boolean leaving;

  /**
   * The value of {@link Engine#signsOfLife} when closing last timed out waiting for the node, or
   * -1.
   */
  private long silentSince = -1;

  private boolean wasSyncQuick;
  private int awaitingListeners;

  private Client(NodeDialer nodes, Settings settings, Sleeper sleeper) {
    this.settings = settings;
    this.nodes = nodes;
    engine =
        new Engine(
            settings,
            RANDOM.nextLong(),
            java.time.Clock.systemUTC(),
            System::nanoTime,
            ClientMemory.PROCESS);
    reconnector = new Reconnector(engine, lock, nodes, sleeper, settings);
    ioLoop = new IoLoop(engine, lock, sleeper, this::maintain, this::onEnd);
    batcher = new SendBatcher(engine, ioLoop);
    engine.onClockSkew(this::warnOfSkew);
    engine.onWake(ioLoop::summon);
  }

  private void warnOfSkew(long nodeAheadMillis) {
    if (LogOnce.isNew("the clock of " + nodes.current())) {
      System.getLogger("io.weft.jms")
          .log(
              Level.WARNING,
              "The clock of %s is %d ms %s this machine's, so messages expire and are delivered early or late by as much. Synchronize the two clocks"
                  .formatted(
                      nodes.current(),
                      Math.abs(nodeAheadMillis),
                      nodeAheadMillis > 0 ? "ahead of" : "behind"));
    }
  }

  /** Connects and opens. Needs no lock. */
  public static Client connect(ConnectionUrl url) throws JMSException {
    return connect(url, new NodeDialer(url.endpoints(), false));
  }

  /** Connects only to read statistics, which a replica serves even if it is not the leader. */
  public static Client connectForStats(ConnectionUrl url) throws JMSException {
    return connect(url, new NodeDialer(url.endpoints(), true));
  }

  private static Client connect(ConnectionUrl url, NodeDialer nodes) throws JMSException {
    RetryBackoff retries = RetryBackoff.forFirstLink(url.settings());
    while (true) {
      try {
        return connectOnce(nodes, url.settings(), retries);
      } catch (JMSException e) {
        if (NodeDialer.isDenial(e)
            || !retries.hasNext()
            || Thread.currentThread().isInterrupted()) {
          nodes.close();
          throw e;
        }
        if (retries.made() == 1) {
          System.getLogger("io.weft.jms")
              .log(Level.WARNING, "Waiting for a node. " + Printable.reason(e));
        }
      }
    }
  }

  private static Client connectOnce(NodeDialer nodes, Settings settings, RetryBackoff retries)
      throws JMSException {
    Sleeper sleeper;
    try {
      sleeper = new Sleeper();
    } catch (IOException e) {
      retries.next();
      throw Errors.causedBy(
          new JMSException("Cannot make a connection: " + Printable.reason(e)), e);
    }
    ClientLink link;
    try {
      link = nodes.dialRound(retries, sleeper);
    } catch (JMSException e) {
      sleeper.close();
      throw e;
    }
    Client client = new Client(nodes, settings, sleeper);
    try {
      client.open(link);
    } catch (JMSException e) {
      if (nodes.areReplicas() && e.getClass() == JMSException.class) {
        // The leader was deposed between the hello and the Open request.
        nodes.rotate();
        retries.awaitLeader();
      }
      throw e;
    }
    return client;
  }

  private void open(ClientLink link) throws JMSException {
    long millis = settings.get(ClientSettings.CONNECT_TIMEOUT);
    lock();
    try {
      engine.connect(link, nodes.areReplicas());
      ioLoop.ioThread().start();
      if (!awaitUninterruptibly(
          () -> engine.isUp() || engine.failure() != null, Deadline.afterMillis(millis))) {
        engine.fail(
            new Failure(
                null,
                "The node at " + nodes.current() + " did not answer within " + millis + " ms",
                null));
        ioLoop.signal();
      }
      engine.checkAlive();
      reconnector.setEstablished(true);
    } finally {
      unlock();
    }
  }

  private void maintain() {
    reconnector.maintain();

    FeedInbox inbox = engine.inboxes().takeAwaitingRingView();
    if (inbox != null) {
      viewRing(inbox);
    }
  }

  /**
   * Sets the listener for the connection's failure. It runs on the I/O thread, without the lock.
   */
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

  public void lock() {
    lock.lock();
  }

  public void unlock() {
    lock.unlock();
  }

  /** Wakes the threads whose conditions now hold, and sends what the caller has written. */
  public void signal() {
    ioLoop.signal();
    flush();
  }

  /** Wakes the threads whose conditions now hold. */
  public void wakeWaiters() {
    ioLoop.signal();
  }

  /**
   * Opens a view of the ring that a plain subscriber has been offered, if any, so that it reads the
   * ring directly. Releases the lock meanwhile.
   */
  public void viewRing(FeedInbox inbox) {
    RingAccess access = inbox.ringAccess();
    RingAccess.Offer offer = access == null ? null : access.offer();
    if (access == null || offer == null) {
      return;
    }
    RingView view = null;
    unlock();
    try {
      view = offer.link().view(offer.descriptor());
    } catch (IOException e) {
      LogOnce.inform(
          System.getLogger("io.weft.jms"),
          "Fetching a topic over the link: " + Printable.reason(e));
    } finally {
      lock();
    }
    if (view == null) {
      access.decline(offer);
    } else {
      access.use(offer, view);
    }
    signal();
  }

  /** Sends everything now. */
  public void flush() {
    engine.flushAll();
    ioLoop.afterFlush();
  }

  /**
   * Sends pending frames now, unless they are being batched. Otherwise the I/O thread sends them,
   * and any acknowledgements, shortly.
   */
  public void flushLazily() {
    if (engine.pending() > 0 && !batcher.isPacking()) {
      flush();
    } else {
      ioLoop.lookWithin(IoLoop.LATER);
    }
  }

  /** The time of day for a send, which in a burst may be a few milliseconds old. */
  public long roughMillis() {
    return batcher.roughMillis();
  }

  /**
   * Sends a message that has just been encoded, either now or in a batch with those that follow.
   */
  public void sent(int pendingBefore) {
    batcher.onWritten(pendingBefore);
  }

  /**
   * Waits for a condition, which any thread may test under the lock.
   *
   * @return false if the deadline passes first
   * @throws JMSException if the thread is interrupted, whose flag is kept
   */
  public boolean await(BooleanSupplier condition, Deadline deadline) throws JMSException {
    batcher.onWait();
    if (ioLoop.await(condition, deadline, Spin.LIMIT_NANOS)) {
      return true;
    }
    if (Thread.currentThread().isInterrupted()) {
      throw Errors.causedBy(
          new JMSException("Interrupted while waiting"), new InterruptedException());
    }
    return false;
  }

  /**
   * Like {@link #await(BooleanSupplier, Deadline)}, but an interrupt does not end the wait; the
   * thread's flag is kept.
   */
  public boolean awaitUninterruptibly(BooleanSupplier condition, Deadline deadline) {
    return awaitUninterruptibly(condition, deadline, Spin.LIMIT_NANOS);
  }

  private boolean awaitUninterruptibly(
      BooleanSupplier condition, Deadline deadline, long spinNanos) {
    batcher.onWait();
    boolean interrupted = false;
    boolean holds;
    do {
      interrupted |= Thread.interrupted();
      holds = ioLoop.await(condition, deadline, spinNanos);
    } while (!holds && !deadline.hasPassed());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return holds;
  }

  /**
   * Waits uninterruptibly for a reply that follows a disk sync. It spins first if the previous such
   * wait was short.
   */
  public boolean awaitSync(BooleanSupplier condition, Deadline deadline) {
    long start = System.nanoTime();
    boolean holds =
        awaitUninterruptibly(condition, deadline, wasSyncQuick ? Spin.SYNC_LIMIT_NANOS : 0);
    wasSyncQuick = System.nanoTime() - start < Spin.SYNC_LIMIT_NANOS;
    return holds;
  }

  /** Waits uninterruptibly for a condition that a message listener's return may make true. */
  public void awaitListeners(BooleanSupplier condition) {
    awaitingListeners++;
    try {
      awaitUninterruptibly(condition, Deadline.NEVER);
    } finally {
      awaitingListeners--;
    }
  }

  public boolean isAwaitingListeners() {
    return awaitingListeners > 0;
  }

  /** Waits until a condition holds, or throws because the connection has failed first. */
  public void awaitAlive(BooleanSupplier condition) throws JMSException {
    awaitUninterruptibly(
        () -> condition.getAsBoolean() || engine.failure() != null, Deadline.NEVER);
    if (!condition.getAsBoolean()) {
      engine.checkAlive();
    }
  }

  /**
   * Waits until a call is done. Heartbeats and the limit on reconnecting bound the wait; an
   * interrupt does not end it, since the call's effect would be unknown.
   */
  public PendingCall settle(PendingCall call) throws JMSException {
    awaitAlive(call::isDone);
    return call;
  }

  public Reply await(PendingCall call) throws JMSException {
    if (settle(call).hasFailedWith(ErrorCode.LINK_LOST)) {
      engine.checkAlive();
    }
    return call.get();
  }

  /** Makes a call, and waits until it is done. */
  public interface Attempt {
    PendingCall make() throws JMSException;
  }

  /** Repeats an attempt while the node's disk is full, for up to {@code diskFullTimeout}. */
  public PendingCall whileDiskIsFull(Attempt attempt) throws JMSException {
    PendingCall call = attempt.make();
    Deadline deadline = Deadline.NEVER;
    while (call.hasFailedWith(ErrorCode.DISK_FULL)) {
      deadline =
          deadline == Deadline.NEVER
              ? Deadline.afterMillis(settings.get(ClientSettings.DISK_FULL_TIMEOUT))
              : deadline;
      if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
        break;
      }
      awaitUninterruptibly(() -> engine.failure() != null, Deadline.afterMillis(200));
      call = attempt.make();
    }
    return call;
  }

  /** Waits for a condition during closing, but gives up once the node shows no sign of life. */
  public boolean awaitBriefly(BooleanSupplier condition) {
    BooleanSupplier over = () -> condition.getAsBoolean() || engine.failure() != null;
    for (int rounds = 0;
        silentSince != engine.signsOfLife() && (rounds < 2 || engine.isBlocked());
        rounds++) {
      long before = engine.signsOfLife();
      if (awaitUninterruptibly(over, Deadline.afterMillis(PATIENCE_MILLIS))) {
        break;
      }
      silentSince = before;
    }
    return condition.getAsBoolean();
  }

  /**
   * Sends {@code Goodbye} if the link is up, and frees everything. The caller does not hold the
   * lock.
   *
   * @return how many messages may have been lost without the application's knowing
   */
  public long close() {
    long unconfirmed;
    lock();
    try {
      leaving = true;
      if (!awaitBriefly(engine::hasNoSessions) && engine.failure() == null) {
        System.getLogger("io.weft.jms")
            .log(
                Level.WARNING,
                "Closing, though " + nodes.current() + " has not confirmed every session's sends");
      }
      reconnector.setEstablished(false);
      PendingCall goodbye = engine.call(new Request.Goodbye());
      flush();
      awaitBriefly(goodbye::isDone);
      // Count before failing the engine: the "closed" exception that another thread may then get
      // would count as a report of the loss, which it is not.
      unconfirmed = engine.takeUnconfirmed();
      engine.fail(new Failure(ErrorCode.ILLEGAL_STATE, "The connection is closed", null));
      reconnector.abort();
      ioLoop.signal();
    } finally {
      unlock();
    }
    Quietly.join(ioLoop.ioThread(), PATIENCE_MILLIS);
    nodes.close();
    return unconfirmed;
  }

  /** Needs no lock. */
  @Override
  public String toString() {
    return nodes.current() + " over " + engine.counts().transport();
  }
}
