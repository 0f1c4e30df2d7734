package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.Provider;
import io.weft.client.engine.ClientMemory;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.RingAccess;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.WaitSettings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.core.wait.Spin;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Drives a connection's engines on real links and real time: with a lock, an {@link IoLoop}, and a
 * {@link Reconnector} for each engine.
 */
public final class ThreadedDriver extends EngineDriver {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final EngineLock lock = new EngineLock();
  private final IoLoop ioLoop;
  private final SendBatcher batcher;

  /** The first is that of the first engine. */
  private final List<Reconnector> reconnectors = new ArrayList<>();

  private final ConnectionLinks links;
  private final Settings settings;
  private final NodeDialer nodes;
  private final long spinNanos;
  private volatile Consumer<Failure> onFailure = failure -> {};
  private volatile boolean leaving;

  private boolean wasSyncQuick;

  private ThreadedDriver(NodeDialer nodes, Settings settings, Sleeper sleeper) {
    super(
        new Engine(
            settings,
            RANDOM.nextLong(),
            java.time.Clock.systemUTC(),
            System::nanoTime,
            ClientMemory.PROCESS));
    this.settings = settings;
    this.nodes = nodes;
    spinNanos = settings.get(WaitSettings.WAIT_STRATEGY);
    ioLoop = new IoLoop(engine, lock, sleeper, this::maintain, this::onEnd);
    links = new ConnectionLinks(engine, lock, ioLoop, sleeper);
    batcher = new SendBatcher(engines, ioLoop);
    engine.onWake(ioLoop::summon);
    add(engine, nodes);
    engines.onAdded(this::startDialing);
  }

  private Reconnector add(Engine added, NodeDialer dialer) {
    Reconnector reconnector = new Reconnector(added, lock, dialer, links, settings, ioLoop::summon);
    reconnectors.add(reconnector);
    added.onClockSkew(millis -> warnOfSkew(dialer, millis));
    added.onReplicas(dialer::onReplicas);
    return reconnector;
  }

  private void startDialing(Engine added) {
    Reconnector reconnector = add(added, nodes.forPartition(added.partition()));
    reconnector.setEstablished(!leaving);
    reconnector.maintain();
  }

  private static void warnOfSkew(NodeDialer nodes, long nodeAheadMillis) {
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
  public static ThreadedDriver connect(ConnectionUrl url) throws ClientException {
    return connect(url, new NodeDialer(url.endpoints(), false));
  }

  /** Connects to one partition's leader, and to no other's. Needs no lock. */
  public static ThreadedDriver connectTo(ConnectionUrl url, int partition) throws ClientException {
    NodeDialer nodes = new NodeDialer(url.endpoints(), false);
    nodes.pin(partition);
    return connect(url, nodes);
  }

  /** Connects only to read statistics, which a replica serves even if it is not the leader. */
  public static ThreadedDriver connectForStats(ConnectionUrl url) throws ClientException {
    return connect(url, new NodeDialer(url.endpoints(), true));
  }

  private static ThreadedDriver connect(ConnectionUrl url, NodeDialer nodes)
      throws ClientException {
    RetryBackoff retries = RetryBackoff.forFirstLink(url.settings());
    while (true) {
      try {
        return connectOnce(nodes, url.settings(), retries);
      } catch (ClientException e) {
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

  private static ThreadedDriver connectOnce(
      NodeDialer nodes, Settings settings, RetryBackoff retries) throws ClientException {
    Sleeper sleeper;
    try {
      sleeper = new Sleeper();
    } catch (IOException e) {
      retries.next();
      throw new ClientException(null, "Cannot make a connection: " + Printable.reason(e), e);
    }
    ClientLink link;
    try {
      nodes.beginRound(retries);
      link = nodes.dialRound(retries, sleeper);
    } catch (ClientException e) {
      sleeper.close();
      throw e;
    }
    ThreadedDriver driver = new ThreadedDriver(nodes, settings, sleeper);
    try {
      driver.open(link);
    } catch (ClientException e) {
      if (nodes.areReplicas() && (e.code() == null || e.code() == ErrorCode.LINK_LOST)) {
        // The leader was deposed between the hello and the Open request.
        nodes.rotate();
        retries.awaitLeader();
      }
      throw e;
    }
    return driver;
  }

  private void open(ClientLink link) throws ClientException {
    long millis = settings.get(ClientSettings.CONNECT_TIMEOUT);
    lock();
    try {
      reconnectors.get(0).use(links.adopt(link, nodes));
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
      nodes.pin(engine.partition());
      reconnectors.get(0).setEstablished(true);
    } finally {
      unlock();
    }
  }

  private void maintain() {
    links.maintain();
    // Both steps may release the lock, and the list may grow meanwhile.
    for (int i = 0; i < reconnectors.size(); i++) {
      Reconnector reconnector = reconnectors.get(i);
      reconnector.maintain();
      FeedInbox inbox = reconnector.engine().inboxes().takeAwaitingRingView();
      if (inbox != null) {
        viewRing(inbox);
      }
    }
  }

  @Override
  public void onFailure(Consumer<Failure> listener) {
    onFailure = listener;
  }

  private void onEnd() {
    lock();
    try {
      reconnectors.forEach(Reconnector::abort);
      links.abort();
    } finally {
      unlock();
    }
    if (!leaving) {
      onFailure.accept(Objects.requireNonNull(engine.failure()));
    }
  }

  @Override
  public long randomName() {
    return RANDOM.nextLong();
  }

  @Override
  public void lock() {
    lock.lock();
  }

  @Override
  public void unlock() {
    lock.unlock();
  }

  @Override
  public void signal() {
    ioLoop.signal();
    flush();
  }

  @Override
  public void wakeWaiters() {
    ioLoop.signal();
  }

  @Override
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

  @Override
  public void flush() {
    engines.flushAll();
    ioLoop.afterFlush();
  }

  @Override
  public void flushLazily() {
    if (engines.pending() > 0 && !batcher.isPacking()) {
      flush();
    } else {
      ioLoop.lookWithin(IoLoop.LATER);
    }
  }

  @Override
  public long roughMillis() {
    return batcher.roughMillis();
  }

  @Override
  public void sent(int pendingBefore) {
    batcher.onWritten(pendingBefore);
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public Deadline deadline(long millis) {
    return Deadline.afterMillis(millis);
  }

  @Override
  public Thread spawn(String name, boolean isDaemon, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(isDaemon);
    thread.start();
    return thread;
  }

  @Override
  public void join(Thread thread) {
    Quietly.join(thread, Provider.PATIENCE_MILLIS);
  }

  @Override
  public boolean await(BooleanSupplier condition, Deadline deadline) throws ClientException {
    batcher.onWait();
    if (ioLoop.await(condition, deadline, Spin.LIMIT_NANOS, IoLoop.LATER)) {
      return true;
    }
    checkNotInterrupted();
    return false;
  }

  @Override
  public boolean awaitMessage(BooleanSupplier condition, Deadline deadline) {
    batcher.onWait();
    return ioLoop.await(
        condition, deadline, spinNanos, spinNanos > 0 ? IoLoop.LATER : IoLoop.AT_LEISURE);
  }

  @Override
  public boolean awaitUninterruptibly(BooleanSupplier condition, Deadline deadline) {
    return awaitUninterruptibly(condition, deadline, Spin.LIMIT_NANOS, IoLoop.LATER);
  }

  private boolean awaitUninterruptibly(
      BooleanSupplier condition, Deadline deadline, long spinNanos, long lookNanos) {
    batcher.onWait();
    boolean interrupted = false;
    boolean holds;
    do {
      interrupted |= Thread.interrupted();
      holds = ioLoop.await(condition, deadline, spinNanos, lookNanos);
    } while (!holds && !deadline.hasPassed());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return holds;
  }

  @Override
  public boolean awaitSync(BooleanSupplier condition, Deadline deadline) {
    long start = System.nanoTime();
    // The I/O threads of senders that share a sync would take the processors from them, if each
    // woke every millisecond.
    boolean holds =
        awaitUninterruptibly(
            condition, deadline, wasSyncQuick ? Spin.SYNC_LIMIT_NANOS : 0, IoLoop.AT_LEISURE);
    wasSyncQuick = System.nanoTime() - start < Spin.SYNC_LIMIT_NANOS;
    return holds;
  }

  @Override
  public long close() {
    long unconfirmed;
    List<Reconnector> ended;
    lock();
    try {
      leaving = true;
      if (!awaitBriefly(engines::hasNoSessions) && engine.failure() == null) {
        System.getLogger("io.weft.jms")
            .log(
                Level.WARNING,
                "Closing, though " + nodes.current() + " has not confirmed every session's sends");
      }
      reconnectors.forEach(reconnector -> reconnector.setEstablished(false));
      List<PendingCall> goodbyes = new ArrayList<>();
      for (Engine each : engines.all()) {
        each.direct().dropAll();
        goodbyes.add(each.call(new Request.Goodbye()));
      }
      flush();
      awaitBriefly(PendingCall.allDone(goodbyes));
      // Count before failing the engine: the "closed" exception that another thread may then get
      // would count as a report of the loss, which it is not.
      unconfirmed = engines.takeUnconfirmed();
      engine.fail(new Failure(ErrorCode.ILLEGAL_STATE, "The connection is closed", null));
      ended = List.copyOf(reconnectors);
      ended.forEach(Reconnector::abort);
      ioLoop.signal();
    } finally {
      unlock();
    }
    join(ioLoop.ioThread());
    ended.forEach(Reconnector::close);
    return unconfirmed;
  }

  /** Needs no lock. */
  @Override
  public String toString() {
    return nodes.current() + " over " + engine.counts().transport();
  }
}
