package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.client.Provider;
import io.weft.client.SessionChannel;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.Failure;
import io.weft.client.engine.PendingCall;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.NodeDialer;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Embedder;
import io.weft.core.wait.Deadline;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The provider for one node, or for the leader of one group of replicas. */
public final class NodeProvider implements Provider {
  private final EngineDriver driver;
  private final Set<ProviderSession> sessions = new LinkedHashSet<>();
  private final ProviderSession.Context context;
  private final Release release;
  private volatile @Nullable Consumer<ClientException> failureListener;
  private volatile @Nullable String clientId;
  private volatile boolean closed;
  private volatile Runnable afterClose = () -> {};

  /** It has been used, so it is too late to set a client id. */
  private boolean used;

  private boolean hasClaimed;
  private boolean closing;
  private boolean released;
  private boolean started;

  /** The last step of closing, which gives up the link. It is taken without the lock. */
  interface Release {
    /** Returns how many messages may have been lost without the application's knowing. */
    long run(boolean hasClaimedClientId);
  }

  private NodeProvider(EngineDriver driver, @Nullable String clientId, Release release) {
    this.driver = driver;
    this.clientId = clientId;
    this.release = release;
    context =
        new ProviderSession.Context(
            driver,
            new LocalBranches(),
            new BranchHomes(driver),
            () -> started,
            this::report,
            sessions::remove);
  }

  /** Connects, and claims the URL's client id if it has one. */
  public static Provider connect(ConnectionUrl url) throws ClientException {
    return on(ThreadedDriver.connect(url));
  }

  /**
   * Starts an embedded node unless it is running, and keeps it running until the lease is closed.
   */
  public static Embedder.Lease embed(Endpoint node, Settings settings) throws ClientException {
    return NodeDialer.lease(node, settings);
  }

  /** Takes over a driver whose engine is up, and closes it if its client id is refused. */
  public static Provider on(EngineDriver driver) throws ClientException {
    NodeProvider provider = new NodeProvider(driver, null, hasClaimed -> driver.close());
    String configured = driver.settings().get(ClientSettings.CLIENT_ID);
    try {
      provider.locked(
          () -> {
            GapLog gaps = new GapLog();
            for (Engine engine : driver.engines().all()) {
              engine.onBranchEnded(
                  ended -> provider.context.branches().finish(ended.xid(), ended.committed()));
              engine.inboxes().onGap(gaps);
            }
            if (!configured.isEmpty()) {
              provider.claim(configured);
            }
          });
    } catch (ClientException e) {
      driver.close();
      throw e;
    }
    driver.onFailure(provider::report);
    return provider;
  }

  @Override
  public Lender toLender() {
    return new LinkLender(
        driver,
        giveBack -> {
          NodeProvider borrower = new NodeProvider(driver, clientId, giveBack::applyAsLong);
          driver.onFailure(borrower::report);
          return borrower;
        });
  }

  private interface Step {
    void run() throws ClientException;
  }

  private void locked(Step step) throws ClientException {
    driver.lock();
    try {
      step.run();
    } finally {
      driver.unlock();
    }
  }

  @Override
  public Settings settings() {
    return driver.settings();
  }

  @Override
  public ConnectionCounters counters() {
    return driver.engine().counts();
  }

  @Override
  public void requireIdioms(String what) throws ClientException {
    driver.engine().requireIdioms(what);
  }

  @Override
  public void setFailureListener(@Nullable Consumer<ClientException> listener) {
    failureListener = listener;
  }

  /** Tells the failure listener, or else the log. The caller does not hold the lock. */
  private void report(Failure failure) {
    Consumer<ClientException> listener = failureListener;
    if (listener == null) {
      Engine.LOG.log(Level.WARNING, failure.reason());
      return;
    }
    driver.lock();
    try {
      driver.engines().onReported(failure);
    } finally {
      driver.unlock();
    }
    try {
      listener.accept(failure.toException());
    } catch (RuntimeException e) {
      Engine.LOG.log(Level.WARNING, "An exception listener threw", e);
    }
  }

  /** Makes a call that is safe to repeat, in the partition that has client ids and temporaries. */
  private void ask(Request request) throws ClientException {
    locked(() -> driver.await(engineOf(Engines.FIRST_PARTITION).connectionState().ask(request)));
  }

  private Engine engineOf(int partition) throws ClientException {
    checkOpen();
    return driver.engines().hasSeveralPartitions()
        ? driver.finder().reach(partition, this::checkOpen)
        : driver.engine();
  }

  private void checkOpen() throws ClientException {
    if (closed) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The connection is closed");
    }
  }

  private void use() throws ClientException {
    checkOpen();
    used = true;
  }

  @Override
  public SessionChannel openSession(AckMode mode) throws ClientException {
    driver.lock();
    try {
      use();
      driver.engine().checkAlive();
      ProviderSession session = new ProviderSession(context, mode);
      sessions.add(session);
      if (closing) {
        // A listener that is still running may open a session, and send through it.
        session.state.beginClosing();
      }
      return session;
    } finally {
      driver.unlock();
    }
  }

  @Override
  public void createTemporary(Address address) throws ClientException {
    ask(new Request.CreateTemporary(address));
  }

  @Override
  public void deleteTemporary(Address address) throws ClientException {
    ask(new Request.DeleteTemporary(address));
  }

  @Override
  public void unsubscribe(String name) throws ClientException {
    locked(() -> unsubscribeEverywhere(name));
  }

  /** Succeeds if any partition had the subscription, and none has refused to delete it. */
  private void unsubscribeEverywhere(String name) throws ClientException {
    checkOpen();
    NamedQueue subscription = new NamedQueue(name, true, Objects.requireNonNullElse(clientId, ""));
    List<Engine> engines = new ArrayList<>();
    for (int partition :
        driver.finder().locate(new Request.LocateExisting(subscription), this::checkOpen)) {
      engines.add(engineOf(partition));
    }
    PendingCall outcome = null;
    for (Engine engine : engines) {
      engine.demand();
      PendingCall call = driver.settle(engine.connectionState().ask(new Request.Unsubscribe(name)));
      if (!call.hasFailedWith(ErrorCode.INVALID_DESTINATION)) {
        call.get();
        outcome = call;
      } else if (outcome == null) {
        outcome = call;
      }
    }
    Objects.requireNonNull(outcome).get();
  }

  @Override
  public @Nullable String clientId() {
    return clientId;
  }

  @Override
  public void setClientId(@Nullable String id) throws ClientException {
    locked(
        () -> {
          checkOpen();
          if (clientId != null || used) {
            throw new ClientException(
                ErrorCode.ILLEGAL_STATE,
                "A client id can be set only once, and before anything else is done");
          }
          claim(id);
        });
  }

  private void claim(@Nullable String id) throws ClientException {
    if (id == null || id.isEmpty() || id.length() > Address.LONGEST_NAME) {
      throw new ClientException(
          ErrorCode.INVALID_CLIENT_ID,
          "A client id must have 1 to " + Address.LONGEST_NAME + " characters");
    }
    hasClaimed = true;
    clientId = id;
    try {
      ask(new Request.ClaimClientId(id));
    } catch (ClientException e) {
      clientId = null;
      throw e;
    }
  }

  @Override
  public void start() throws ClientException {
    locked(
        () -> {
          use();
          driver.engine().checkAlive();
          started = !closing;
          driver.signal();
        });
  }

  @Override
  public void stop() throws ClientException {
    locked(
        () -> {
          use();
          for (ProviderSession session : sessions) {
            session.listeners.checkNotInside("stop its own connection");
          }
          started = false;
          sessions.forEach(session -> session.state.returnPrefetched());
          driver.signal();
          driver.awaitListeners(() -> started || hasNoRunningListener());
        });
  }

  @Override
  public List<Lag> lags(long timeoutMillis) {
    driver.lock();
    try {
      driver.awaitUninterruptibly(driver.engines().refreshLags(), driver.deadline(timeoutMillis));
      return driver.engines().lags();
    } finally {
      driver.unlock();
    }
  }

  @Override
  public boolean failIfDown(String reason) {
    driver.lock();
    try {
      if (driver.engine().failure() == null && !driver.engines().isHeldUp()) {
        return false;
      }
      driver.engine().fail(new Failure(null, reason, null));
      driver.wakeWaiters();
      return true;
    } finally {
      driver.unlock();
    }
  }

  @Override
  public void close() throws ClientException {
    List<ProviderSession> ended = new ArrayList<>();
    driver.lock();
    try {
      for (ProviderSession session : sessions) {
        session.checkMayClose();
      }
      if (closing) {
        driver.awaitUninterruptibly(() -> closed && (released || isEndedForGood()), Deadline.NEVER);
        return;
      }
      closing = true;
      started = false;
      sessions.forEach(session -> session.state.beginClosing());
      driver.awaitListeners(this::hasNoRunningListener);
      while (!sessions.isEmpty()) {
        ProviderSession session = sessions.iterator().next();
        session.awaitCallbacks();
        session.finishClosing();
        ended.add(session);
      }
      closed = true;
      driver.signal();
    } finally {
      driver.unlock();
    }
    long unconfirmed = releaseLink();
    ended.forEach(ProviderSession::joinThreads);
    if (unconfirmed > 0) {
      throw new ClientException(
          null,
          "The connection is closed, but the node has not confirmed "
              + unconfirmed
              + " of the messages that were sent through it, so they may be lost");
    }
  }

  /**
   * The failure listener may call {@link #close} on the I/O thread, for which the release waits.
   */
  private boolean isEndedForGood() {
    return driver.engine().failure() != null;
  }

  private long releaseLink() {
    try {
      return release.run(hasClaimed);
    } finally {
      driver.lock();
      try {
        released = true;
        driver.wakeWaiters();
      } finally {
        driver.unlock();
      }
      afterClose.run();
    }
  }

  @Override
  public void afterClose(Runnable action) {
    afterClose = action;
  }

  private boolean hasNoRunningListener() {
    return sessions.stream().noneMatch(session -> session.listeners.isBusy());
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public String toString() {
    return driver.toString();
  }
}
