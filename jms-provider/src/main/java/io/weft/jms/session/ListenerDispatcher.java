package io.weft.jms.session;

import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.Inbox;
import io.weft.jms.message.Acknowledger;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls one session's message listeners, one message at a time: its consumers' on a thread of its
 * own, and the session's own in {@link Session#run}. Needs the lock, except where it says.
 */
final class ListenerDispatcher {
  private static final String MISSED = "JMS_WeftMissed";

  volatile @Nullable MessageListener sessionListener;
  private final ArrayDeque<Loaded> loaded = new ArrayDeque<>();
  private final Set<WeftConsumer> reported = new HashSet<>();
  private final ListenerRoundRobin roundRobin = new ListenerRoundRobin(this::isDue);
  private final WeftSession session;
  private final Client client;
  private volatile @Nullable Thread thread;

  /** The thread that is in a listener. */
  private volatile @Nullable Thread inside;

  private @Nullable WeftConsumer serving;

  /** A message that a connection consumer has given to this session. */
  private record Loaded(Inbox inbox, Delivery delivery, DeliveryRange range) {}

  ListenerDispatcher(WeftSession session) {
    this.session = session;
    client = session.client;
  }

  boolean isBusy() {
    return inside != null;
  }

  boolean isServing(WeftConsumer consumer) {
    return serving == consumer;
  }

  /** Needs no lock. */
  boolean isInside() {
    return Thread.currentThread().equals(inside);
  }

  /** Needs no lock. */
  void checkNotInside(String action) throws JMSException {
    if (isInside()) {
      throw new jakarta.jms.IllegalStateException("A message listener cannot " + action);
    }
  }

  WeftMessage decode(Delivery delivery, Acknowledger acknowledger) {
    if (delivery.isAnnounced()) {
      // Send the Seen request first, so that the delivery counts even if the message crashes this
      // process.
      client.flush();
    }
    WeftMessage message = Messages.decode(delivery.message(), session.messageContext());
    message.markDelivered(delivery.count(), delivery.count() > 1, acknowledger);
    if (delivery.missed() != 0) {
      message.putProviderProperty(MISSED, delivery.missed());
    }
    return message;
  }

  /**
   * Starts delivering to a consumer's listener. The thread is not a daemon: an application that
   * only listens must not exit.
   */
  void start(WeftConsumer consumer) {
    roundRobin.enter(consumer);
    if (thread == null) {
      Thread started = new Thread(this::run, "weft-listener");
      started.setDaemon(false);
      thread = started;
      started.start();
    }
  }

  private void run() {
    BooleanSupplier due = () -> isFinished() || findDue() != null;
    client.lock();
    try {
      while (!isFinished()) {
        WeftConsumer consumer = findDue();
        if (consumer == null) {
          client.awaitUninterruptibly(due, Deadline.NEVER);
        } else {
          roundRobin.pass();
          serve(consumer);
          // An interrupt that one listener left behind is not meant for the next.
          Thread.interrupted();
        }
      }
    } finally {
      client.unlock();
    }
  }

  private boolean isFinished() {
    return session.isClosing() || client.engine().failure() != null;
  }

  /** The next consumer in turn that has a listener, and a message or a new failure for it. */
  private @Nullable WeftConsumer findDue() {
    return session.mayCallListeners() ? roundRobin.find() : null;
  }

  private boolean isDue(WeftConsumer consumer) {
    return consumer.inbox.peek() != null
        || (consumer.inbox.failure() != null && !reported.contains(consumer));
  }

  private void serve(WeftConsumer consumer) {
    Delivery delivery = consumer.inbox.peek();
    MessageListener listener = consumer.activeListener();
    Failure failure = consumer.inbox.failure();
    if (delivery != null && listener != null) {
      serving = consumer;
      consumer.inbox.retain(delivery);
      call(listener, consumer.take(delivery));
      consumer.inbox.release(delivery);
    } else if (failure != null) {
      reported.add(consumer);
      client.unlock();
      try {
        session.connection.report(failure);
      } finally {
        client.lock();
      }
    }
  }

  private void call(MessageListener listener, WeftMessage message) {
    if (session.mode == AckMode.PRE) {
      session.unacked.acknowledgeAutomatically();
    }
    client.flushLazily();
    boolean refusing = session.guard.aborted() != null;
    session.guard.onListenerCalled();
    inside = Thread.currentThread();
    boolean returned = false;
    client.unlock();
    try {
      listener.onMessage(message);
      returned = true;
    } catch (Throwable e) {
      JmsConnection.LOG.log(Level.WARNING, "A message listener threw", e);
    } finally {
      client.lock();
    }
    // Only this thread waits on the session's own inboxes, and testing every waiter is not cheap.
    boolean concernsOthers = serving == null || client.isAwaitingListeners();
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
      client.wakeWaiters();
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
    client.lock();
    try {
      while (!loaded.isEmpty()) {
        client.awaitUninterruptibly(
            () -> session.mayCallListeners() || isFinished() || !session.guard.allowsListeners(),
            Deadline.NEVER);
        MessageListener listener = sessionListener;
        if (listener == null || isFinished() || !session.guard.allowsListeners()) {
          unload();
          client.signal();
        } else if (!loaded.isEmpty()) {
          Loaded each = loaded.remove();
          session.unacked.add(each.range());
          call(listener, decode(each.delivery(), session.unacked.acknowledger(each.range())));
          each.inbox().release(each.delivery());
        }
      }
    } finally {
      client.unlock();
    }
  }

  /** The caller does not hold the lock. */
  void join() {
    Thread started = thread;
    if (started != null) {
      Quietly.join(started, Client.PATIENCE_MILLIS);
    }
  }
}
