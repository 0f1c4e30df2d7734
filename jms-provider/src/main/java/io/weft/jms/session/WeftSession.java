package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import io.weft.jms.client.Client;
import io.weft.jms.context.ContextSession;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.destination.WeftQueue;
import io.weft.jms.destination.WeftTopic;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.FeedInbox;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.Inboxes;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.engine.SendStream;
import io.weft.jms.error.Errors;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A JMS session: it makes messages, destinations, producers and consumers, and has their local
 * transaction. One thread uses it; any may close it.
 */
public class WeftSession implements ContextSession, QueueSession, TopicSession {
  private static final int NAME_LIMIT = Address.LONGEST_NAME;

  final JmsConnection connection;
  private final MessagingDomain domain;
  final Client client;

  /**
   * The acknowledgement mode. In an XA session it changes, under the lock, as the session enters
   * and leaves transactions.
   */
  volatile AckMode mode;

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
    this.connection = connection;
    this.mode = mode;
    this.domain = domain;
    client = connection.client;
    sendStream = new SendStream(client.engine(), Client.randomName());
    unacked = new UnackedDeliveries(client, () -> this.mode, this::checkOpen);
    guard = new AbortGuard(client);
    listeners = new ListenerDispatcher(this);
    completions = new CompletionDispatcher(client, sendStream);
    sender = new SessionSender(this, sendStream);
  }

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
  public final MessageContext messageContext() {
    return connection.messageContext;
  }

  private MessageContext openContext() throws JMSException {
    checkOpen();
    return connection.messageContext;
  }

  @Override
  public final Message createMessage() throws JMSException {
    return Messages.create(openContext());
  }

  @Override
  public final BytesMessage createBytesMessage() throws JMSException {
    return Messages.createBytes(openContext());
  }

  @Override
  public final MapMessage createMapMessage() throws JMSException {
    return Messages.createMap(openContext());
  }

  @Override
  public final StreamMessage createStreamMessage() throws JMSException {
    return Messages.createStream(openContext());
  }

  @Override
  public final ObjectMessage createObjectMessage() throws JMSException {
    return Messages.createObject(openContext());
  }

  @Override
  public final ObjectMessage createObjectMessage(@Nullable Serializable object)
      throws JMSException {
    ObjectMessage message = createObjectMessage();
    message.setObject(object);
    return message;
  }

  @Override
  public final TextMessage createTextMessage() throws JMSException {
    return Messages.createText(openContext());
  }

  @Override
  public final TextMessage createTextMessage(@Nullable String text) throws JMSException {
    TextMessage message = createTextMessage();
    message.setText(text);
    return message;
  }

  private void checkOpenFor(MessagingDomain needed) throws JMSException {
    checkOpen();
    domain.require(needed);
  }

  @Override
  public final Queue createQueue(String name) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return WeftQueue.named(name);
  }

  @Override
  public final Topic createTopic(String name) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return WeftTopic.named(name);
  }

  @Override
  public final TemporaryQueue createTemporaryQueue() throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return (TemporaryQueue) createTemporary(Address.Kind.TEMPORARY_QUEUE);
  }

  @Override
  public final TemporaryTopic createTemporaryTopic() throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return (TemporaryTopic) createTemporary(Address.Kind.TEMPORARY_TOPIC);
  }

  private WeftDestination createTemporary(Address.Kind kind) throws JMSException {
    Address address = new Address(kind, UUID.randomUUID().toString());
    connection.call(new Request.CreateTemporary(address));
    return WeftDestination.of(address, connection.messageContext.owner());
  }

  /** Asks the node for an inbox. Called with the lock. */
  interface Opener<T extends Inbox> {
    T open(Inboxes inboxes) throws JMSException;
  }

  final <T extends Inbox> T open(Opener<T> opener) throws JMSException {
    client.lock();
    try {
      checkOpen();
      T inbox = opener.open(client.engine().inboxes());
      client.await(inbox.opening());
      return inbox;
    } finally {
      client.unlock();
    }
  }

  static @Nullable MessageSelector compile(@Nullable String selector) throws JMSException {
    try {
      return MessageSelector.compile(selector);
    } catch (SelectorException e) {
      throw Errors.causedBy(new InvalidSelectorException(Printable.reason(e)), e);
    }
  }

  /** A valid selector's text, which is empty for none. */
  static String checked(@Nullable String selector) throws JMSException {
    return selector == null || compile(selector) == null ? "" : selector;
  }

  /**
   * Like {@link #checked}, for a durable subscription. A stored subscription may have a selector
   * that the node refuses for a new one.
   */
  private static String checkedStored(@Nullable String selector) throws JMSException {
    try {
      return selector == null || MessageSelector.compileStored(selector) == null ? "" : selector;
    } catch (SelectorException e) {
      throw Errors.causedBy(new InvalidSelectorException(Printable.reason(e)), e);
    }
  }

  private ConsumeMode consumeMode() {
    return mode == AckMode.PRE ? ConsumeMode.AT_MOST_ONCE : ConsumeMode.AT_LEAST_ONCE;
  }

  @Override
  public final WeftConsumer createConsumer(Destination destination) throws JMSException {
    return createConsumer(destination, null, false);
  }

  @Override
  public final WeftConsumer createConsumer(Destination destination, @Nullable String selector)
      throws JMSException {
    return createConsumer(destination, selector, false);
  }

  @Override
  public final WeftConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) throws JMSException {
    checkOpen();
    WeftDestination source = WeftDestination.from(destination);
    Address address = source.address();
    String text = checked(selector);
    Inbox inbox =
        address.isTopic()
            ? subscribe(address, compile(text), noLocal)
            : open(inboxes -> inboxes.consume(address, text, consumeMode()));
    return adopt(inbox, source, text, noLocal);
  }

  private Inbox subscribe(Address topic, @Nullable MessageSelector selector, boolean noLocal)
      throws JMSException {
    FeedInbox inbox = open(inboxes -> inboxes.subscribe(topic, selector, noLocal));
    client.lock();
    try {
      client.viewRing(inbox);
    } finally {
      client.unlock();
    }
    return inbox;
  }

  @Override
  public final QueueReceiver createReceiver(Queue queue) throws JMSException {
    return createReceiver(queue, null);
  }

  @Override
  public final QueueReceiver createReceiver(Queue queue, @Nullable String selector)
      throws JMSException {
    return createConsumer(queue, selector, false);
  }

  @Override
  public final TopicSubscriber createSubscriber(Topic topic) throws JMSException {
    return createSubscriber(topic, null, false);
  }

  @Override
  public final TopicSubscriber createSubscriber(
      Topic topic, @Nullable String selector, boolean noLocal) throws JMSException {
    return createConsumer(topic, selector, noLocal);
  }

  @Override
  public final WeftConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
    return createSharedConsumer(topic, name, null);
  }

  @Override
  public final WeftConsumer createSharedConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    return join(
        name,
        topic,
        address -> new SubscriptionSpec(address, checked(selector), false, false, true));
  }

  @Override
  public final TopicSubscriber createDurableSubscriber(Topic topic, String name)
      throws JMSException {
    return createDurableConsumer(topic, name);
  }

  @Override
  public final TopicSubscriber createDurableSubscriber(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return createDurableConsumer(topic, name, selector, noLocal);
  }

  @Override
  public final WeftConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name, null, false);
  }

  @Override
  public final WeftConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return join(
        name,
        topic,
        address -> new SubscriptionSpec(address, checkedStored(selector), noLocal, true, false));
  }

  @Override
  public final WeftConsumer createSharedDurableConsumer(Topic topic, String name)
      throws JMSException {
    return createSharedDurableConsumer(topic, name, null);
  }

  @Override
  public final WeftConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    return join(
        name,
        topic,
        address -> new SubscriptionSpec(address, checkedStored(selector), false, true, true));
  }

  private interface SpecFor {
    SubscriptionSpec on(Address topic) throws JMSException;
  }

  private WeftConsumer join(String name, Topic topic, SpecFor specFor) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    WeftDestination source = WeftDestination.from(topic);
    checkName(name);
    SubscriptionSpec spec = specFor.on(source.address());
    return adopt(
        open(inboxes -> inboxes.join(name, spec, consumeMode())),
        source,
        spec.selector(),
        spec.noLocal());
  }

  private static void checkName(@Nullable String name) throws JMSException {
    if (name == null || name.isEmpty() || name.length() > NAME_LIMIT) {
      throw new InvalidDestinationException(
          "A subscription's name must have 1 to " + NAME_LIMIT + " characters");
    }
  }

  @Override
  public final void unsubscribe(String name) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    checkName(name);
    connection.call(new Request.Unsubscribe(name));
  }

  @Override
  public final QueueBrowser createBrowser(Queue queue) throws JMSException {
    return createBrowser(queue, null);
  }

  /** Makes the consumer for an open inbox, or closes the inbox if the session has closed. */
  private WeftConsumer adopt(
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
  final void returnPrefetched() {
    consumers.forEach(consumer -> consumer.inbox.returnPrefetched());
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
