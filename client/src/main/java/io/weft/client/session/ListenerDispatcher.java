package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.IncomingMessage;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.Inbox;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.DeliverySettings;
import io.weft.core.wait.Deadline;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls one session's message listeners, one message at a time: its consumers' on a thread of its
 * own, and the session's own in {@link #runLoaded}. Needs the lock, except where it says.
 */
final class ListenerDispatcher {

  volatile @Nullable Consumer<IncomingMessage> sessionListener;
  private final ArrayDeque<Loaded> loaded = new ArrayDeque<>();
  private final Set<ConsumerState> reported = new HashSet<>();
  private final ListenerRoundRobin roundRobin = new ListenerRoundRobin(this::isDue);
  private final SessionState session;
  private final Consumer<Failure> report;
  private final EngineDriver driver;
  private volatile @Nullable Thread thread;

  /** The thread that is in a listener. */
  private volatile @Nullable Thread inside;

  private @Nullable ConsumerState serving;

  /** A message that a connection consumer has given to this session. */
  private record Loaded(Inbox inbox, Delivery delivery, DeliveryRange range) {}

  /** {@code report} is told, without the lock, that a consumer with a listener has failed. */
  ListenerDispatcher(SessionState session, Consumer<Failure> report) {
    this.report = report;
    this.session = session;
    driver = session.driver;
  }

  boolean isBusy() {
    return inside != null;
  }

  boolean isServing(ConsumerState consumer) {
    return serving == consumer;
  }

  /** Needs no lock. */
  boolean isInside() {
    return Thread.currentThread().equals(inside);
  }

  /** Needs no lock. */
  void checkNotInside(String action) throws ClientException {
    if (isInside()) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "A message listener cannot " + action);
    }
  }

  /**
   * Starts delivering to a consumer's listener. By default the thread is not a daemon: an
   * application that only listens must not exit.
   */
  void start(ConsumerState consumer) {
    roundRobin.enter(consumer);
    if (thread == null) {
      thread =
          driver.spawn(
              "weft-listener", driver.settings().get(DeliverySettings.DAEMON_THREAD), this::run);
    }
  }

  private void run() {
    BooleanSupplier due = () -> isFinished() || findDue() != null;
    driver.lock();
    try {
      while (!isFinished()) {
        ConsumerState consumer = findDue();
        if (consumer == null) {
          driver.awaitMessage(due, Deadline.NEVER);
        } else if (consumer.rate != null && consumer.rate.isReached()) {
          driver.awaitUninterruptibly(this::isFinished, consumer.rate.secondEnd());
        } else {
          roundRobin.pass();
          serve(consumer);
        }
        // An interrupt that one listener left behind is not meant for the next, and ends no wait.
        Thread.interrupted();
      }
    } finally {
      driver.unlock();
    }
  }

  private boolean isFinished() {
    return session.isClosing() || driver.engine().failure() != null;
  }

  /** The next consumer in turn that has a listener, and a message or a new failure for it. */
  private @Nullable ConsumerState findDue() {
    return session.mayCallListeners() ? roundRobin.find() : null;
  }

  private boolean isDue(ConsumerState consumer) {
    return consumer.inboxes.peek() != null
        || (consumer.inboxes.failure() != null && !reported.contains(consumer));
  }

  private void serve(ConsumerState consumer) {
    Delivery delivery = consumer.inboxes.peek();
    Consumer<IncomingMessage> listener = consumer.activeListener();
    Failure failure = consumer.inboxes.failure();
    if (delivery != null && listener != null) {
      serving = consumer;
      Inbox inbox = consumer.inboxes.source();
      inbox.retain(delivery);
      call(listener, consumer.take(delivery));
      inbox.release(delivery);
    } else if (failure != null) {
      reported.add(consumer);
      driver.unlock();
      try {
        report.accept(failure);
      } finally {
        driver.lock();
      }
    }
  }

  private void call(Consumer<IncomingMessage> listener, Delivery message) {
    if (session.mode == AckMode.PRE) {
      session.unacked.acknowledgeAutomatically();
    }
    driver.flushLazily();
    boolean refusing = session.guard.aborted() != null;
    session.guard.onListenerCalled();
    inside = Thread.currentThread();
    boolean returned = false;
    driver.unlock();
    try {
      listener.accept(message);
      returned = true;
    } catch (Throwable e) {
      Engine.LOG.log(Level.WARNING, "A message listener threw", e);
    } finally {
      driver.lock();
    }
    // Only this thread waits on the session's own inboxes, and testing every waiter is not cheap.
    boolean concernsOthers = serving == null || driver.isAwaitingListeners();
    inside = null;
    serving = null;
    session.guard.onListenerReturned();
    if (session.mode.isAutomatic() && refusing) {
      // The message joined no new branch, so the listener meant it for the aborted one.
      session.guard.withhold(session.takeRanges());
    } else if (session.mode.isAutomatic() && returned) {
      session.unacked.acknowledgeAutomatically();
    } else if (session.mode.isAutomatic()) {
      session.unacked.fail();
    }
    if (concernsOthers || !returned) {
      driver.wakeWaiters();
    }
  }

  void load(Inbox inbox, Delivery delivery) {
    inbox.retain(delivery);
    loaded.add(new Loaded(inbox, delivery, inbox.take(delivery, null)));
  }

  /**
   * Returns to the node the messages that a connection consumer loaded and that were never
   * delivered.
   */
  void unload() {
    for (Loaded each : loaded) {
      each.range().giveBack();
      each.inbox().release(each.delivery());
    }
    loaded.clear();
  }

  /** Passes the loaded messages to the session's listener. Takes the lock. */
  void runLoaded() {
    driver.lock();
    try {
      while (!loaded.isEmpty()) {
        driver.awaitUninterruptibly(
            () -> session.mayCallListeners() || isFinished() || !session.guard.allowsListeners(),
            Deadline.NEVER);
        Consumer<IncomingMessage> listener = sessionListener;
        if (listener == null || isFinished() || !session.guard.allowsListeners()) {
          unload();
          driver.signal();
        } else if (!loaded.isEmpty()) {
          Loaded each = loaded.remove();
          session.unacked.add(each.range());
          call(
              listener,
              session.present(each.delivery(), session.unacked.acknowledger(each.range())));
          each.inbox().release(each.delivery());
        }
      }
    } finally {
      driver.unlock();
    }
  }

  /** The caller does not hold the lock. */
  void join() {
    Thread started = thread;
    if (started != null) {
      driver.join(started);
    }
  }
}
