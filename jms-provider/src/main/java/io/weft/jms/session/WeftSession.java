package io.weft.jms.session;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.jms.client.Client;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.engine.SendStream;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JMS session, with its local transaction, recovery and closing. One thread uses it; any may
 * close it.
 */
public class WeftSession extends SessionConsumers {
  final UnackedDeliveries unacked;
  final AbortGuard guard;
  final ListenerDispatcher listeners;
  final CompletionDispatcher completions;
  final SessionSender sender;
  final List<WeftConsumer> consumers = new ArrayList<>();
  final Set<Inbox> browsing = new LinkedHashSet<>();
  final SendStream sendStream;
  private volatile boolean closed;

  /** No more messages are delivered, though a running listener can still use the session. */
  private boolean closing;

  /** Needs the lock. */
  WeftSession(JmsConnection connection, AckMode mode, MessagingDomain domain) throws JMSException {
    super(connection, mode, domain);
    sendStream = new SendStream(client.engine(), Client.randomName());
    unacked = new UnackedDeliveries(client, () -> this.mode, this::checkOpen);
    guard = new AbortGuard(client);
    listeners = new ListenerDispatcher(this);
    completions = new CompletionDispatcher(client, sendStream);
    sender = new SessionSender(this, sendStream);
  }

  @Override
  final void checkOpen() throws JMSException {
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The session is closed");
    }
  }

  /** Needs the lock. */
  final void setMode(AckMode newMode) {
    mode = newMode;
  }

  final boolean isClosed() {
    return closed;
  }

  /** Needs the lock. */
  final boolean isClosing() {
    return closing;
  }

  /** Whether messages may be handed over. Needs the lock. */
  final boolean isRunning() {
    return isStarted() && guard.allowsWork();
  }

  /** Whether messages may be handed to listeners. Needs the lock. */
  final boolean mayCallListeners() {
    return isStarted() && guard.allowsListeners();
  }

  private boolean isStarted() {
    return !closing && connection.isStarted() && client.engine().failure() == null;
  }

  /**
   * Removes and returns all unacknowledged deliveries, so that later messages start new delivery
   * ranges.
   */
  final List<DeliveryRange> takeRanges() {
    consumers.forEach(WeftConsumer::closeRange);
    return unacked.takeAll();
  }

  @Override
  final WeftConsumer adopt(
      Inbox inbox, WeftDestination destination, String selector, boolean noLocal)
      throws JMSException {
    client.lock();
    try {
      if (closed) {
        inbox.close();
        client.flush();
        checkOpen();
      }
      WeftConsumer consumer = new WeftConsumer(this, inbox, destination, selector, noLocal);
      consumers.add(consumer);
      return consumer;
    } finally {
      client.unlock();
    }
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return WeftBrowser.open(this, WeftDestination.from(queue), checked(selector));
  }

  @Override
  public WeftProducer createProducer(@Nullable Destination destination) throws JMSException {
    checkOpen();
    WeftDestination target = destination == null ? null : WeftDestination.from(destination);
    if (target != null && target.address().isTemporary()) {
      sender.checkExists(target.address());
    }
    return new WeftProducer(this, target);
  }

  @Override
  public QueueSender createSender(@Nullable Queue queue) throws JMSException {
    return createProducer(queue);
  }

  @Override
  public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
    return createProducer(topic);
  }

  @Override
  public boolean getTransacted() throws JMSException {
    checkOpen();
    return mode == AckMode.TRANSACTED;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return mode.code;
  }

  @Override
  public void acknowledge() throws JMSException {
    checkOpen();
    if (mode == AckMode.CLIENT || mode == AckMode.INDIVIDUAL) {
      unacked.acknowledge();
    }
  }

  @Override
  public void commit() throws JMSException {
    client.lock();
    try {
      prepareToEndTransaction("commit");
      commit(unacked.takeAll());
    } finally {
      client.signal();
      client.unlock();
    }
  }

  private void commit(List<DeliveryRange> ranges) throws JMSException {
    try {
      client.await(client.whileDiskIsFull(() -> tryCommit(ranges)));
      ranges.forEach(DeliveryRange::forget);
    } catch (JMSException e) {
      ranges.forEach(DeliveryRange::fail);
      if (!sendStream.isClosing()) {
        client.engine().call(new Request.Rollback(sendStream.id()));
      }
      throw e;
    } finally {
      sendStream.endTransaction();
    }
  }

  private PendingCall tryCommit(List<DeliveryRange> ranges) throws JMSException {
    client.engine().checkAlive();
    if (sendStream.isClosing()) {
      return PendingCall.answered(
          new Reply.Failed(ErrorCode.ROLLED_BACK, "The session was closed before it could commit"));
    }
    if (sendStream.isDoomed() || ranges.stream().anyMatch(DeliveryRange::isStale)) {
      return PendingCall.answered(
          new Reply.Failed(
              ErrorCode.ROLLED_BACK, "The transaction was lost with the link to the node"));
    }
    if (ranges.isEmpty() && !sendStream.hasUncommitted()) {
      // An empty commit does not wait for the node. Listener containers commit after each empty
      // poll, and could not stop while such a commit waited.
      return PendingCall.answered(Reply.DONE);
    }
    if (!sendStream.isReady()) {
      // Waiting is safe: if the node had had any of this transaction, the lost link would have
      // doomed it above.
      client.awaitAlive(() -> sendStream.isReady() || sendStream.isClosing());
      return tryCommit(ranges);
    }
    return client.settle(
        sendStream.commit(
            sequence ->
                new Request.Commit(sendStream.id(), sequence, DeliveryRange.describe(ranges))));
  }

  @Override
  public void rollback() throws JMSException {
    client.lock();
    try {
      prepareToEndTransaction("roll back");
      unacked.fail();
      sendStream.endTransaction();
      client.settle(client.engine().call(new Request.Rollback(sendStream.id())));
      client.engine().checkAlive();
    } finally {
      client.unlock();
    }
  }

  private void prepareToEndTransaction(String verb) throws JMSException {
    if (!getTransacted()) {
      throw new jakarta.jms.IllegalStateException(
          "Cannot " + verb + " a session that is not transacted");
    }
    completions.checkNotInside(verb + " its own session");
    completions.awaitAll();
    checkOpen();
  }

  @Override
  public void recover() throws JMSException {
    client.lock();
    try {
      if (getTransacted()) {
        throw new jakarta.jms.IllegalStateException(
            "Cannot recover a transacted session; roll it back");
      }
      client.engine().checkAlive();
      unacked.fail();
    } finally {
      client.unlock();
    }
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return listeners.sessionListener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    listeners.sessionListener = listener;
  }

  @Override
  public void run() {
    listeners.runLoaded();
  }

  /** Lets other consumers have what this session has fetched. Needs the lock. */
  final void rest() {
    consumers.forEach(consumer -> consumer.inbox.rest());
  }

  @Override
  public final void checkMayClose() throws JMSException {
    listeners.checkNotInside("close its own session or connection");
    completions.checkNotInside("close its own session or connection");
  }

  @Override
  public void close() throws JMSException {
    client.lock();
    try {
      checkMayClose();
      beginClosing();
      awaitCallbacks();
      PendingCall last = finishClosing();
      if (last != null) {
        client.awaitBriefly(last::isDone);
      }
    } finally {
      client.unlock();
    }
    joinThreads();
  }

  /** Ends waiting receives and sends, and starts no more listeners. Needs the lock. */
  final void beginClosing() {
    closing = true;
    client.signal();
  }

  /** Needs the lock. */
  final void awaitCallbacks() {
    client.awaitListeners(() -> !listeners.isBusy());
    completions.finish();
  }

  /**
   * Closes the session. Returns the call that completes once the node has all its sends, or null if
   * another thread closed it first.
   */
  final @Nullable PendingCall finishClosing() {
    if (closed) {
      return null;
    }
    beforeClosing();
    closed = true;
    connection.sessions.remove(this);
    consumers.forEach(consumer -> consumer.inbox.close());
    browsing.forEach(Inbox::close);
    listeners.unload();
    guard.clear();
    unacked.takeAll().forEach(DeliveryRange::fail);
    PendingCall last = sendStream.close();
    client.signal();
    return last;
  }

  /** Needs the lock. */
  void beforeClosing() {}

  /** The caller does not hold the lock. */
  final void joinThreads() {
    listeners.join();
    completions.join();
  }
}
