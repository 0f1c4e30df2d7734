package io.weft.jms.session;

import io.weft.client.AckMode;
import io.weft.client.ConsumerChannel;
import io.weft.client.SessionChannel;
import io.weft.core.message.Address;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import io.weft.jms.context.ContextSession;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.destination.WeftQueue;
import io.weft.jms.destination.WeftTopic;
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
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A JMS session: it makes messages, destinations, producers and consumers, and has their local
 * transaction. One thread uses it; any may close it.
 */
public class WeftSession implements ContextSession, QueueSession, TopicSession {
  private static final int NAME_LIMIT = Address.LONGEST_NAME;

  final JmsConnection connection;
  final SessionChannel channel;

  /** The context of the connection consumer that last loaded messages into this session. */
  volatile MessageContext loadedContext;

  private final MessagingDomain domain;
  private volatile @Nullable MessageListener listener;

  WeftSession(JmsConnection connection, AckMode mode, MessagingDomain domain) throws JMSException {
    this.connection = connection;
    this.domain = domain;
    loadedContext = connection.messageContext;
    channel = Errors.get(() -> connection.provider().openSession(mode));
  }

  final void checkOpen() throws JMSException {
    if (channel.isClosed()) {
      throw new jakarta.jms.IllegalStateException("The session is closed");
    }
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
    Errors.run(() -> connection.provider().createTemporary(address));
    return WeftDestination.of(address, connection.messageContext.owner());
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
    ConsumerSource source = ConsumerSource.of(destination, selector, noLocal);
    Address address = source.address(connection.options);
    String text = checked(source.selector());
    MessageSelector local = address.isTopic() ? compile(text) : null;
    ConsumerChannel opened =
        Errors.get(
            () ->
                address.isTopic()
                    ? channel.subscribe(address, local, source.noLocal())
                    : channel.consume(address, text));
    return new WeftConsumer(this, opened, source.destination(), text, source.noLocal());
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
    return join(name, sourceOf(topic, selector, false), false, true);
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
    return join(name, sourceOf(topic, selector, noLocal), true, false);
  }

  @Override
  public final WeftConsumer createSharedDurableConsumer(Topic topic, String name)
      throws JMSException {
    return createSharedDurableConsumer(topic, name, null);
  }

  @Override
  public final WeftConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    return join(name, sourceOf(topic, selector, false), true, true);
  }

  private ConsumerSource sourceOf(Topic topic, @Nullable String selector, boolean noLocal)
      throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return ConsumerSource.of(topic, selector, noLocal);
  }

  private WeftConsumer join(String name, ConsumerSource source, boolean durable, boolean shared)
      throws JMSException {
    checkName(name);
    String selector = durable ? checkedStored(source.selector()) : checked(source.selector());
    SubscriptionSpec spec =
        new SubscriptionSpec(
            source.address(connection.options), selector, source.noLocal(), durable, shared);
    return new WeftConsumer(
        this,
        Errors.get(() -> channel.join(name, spec)),
        source.destination(),
        selector,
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
    Errors.run(() -> connection.provider().unsubscribe(name));
  }

  @Override
  public final QueueBrowser createBrowser(Queue queue) throws JMSException {
    return createBrowser(queue, null);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    ConsumerSource source = ConsumerSource.of(queue, selector, false);
    return WeftBrowser.open(this, source.destination(), checked(source.selector()));
  }

  @Override
  public WeftProducer createProducer(@Nullable Destination destination) throws JMSException {
    checkOpen();
    WeftDestination target = destination == null ? null : WeftDestination.from(destination);
    // As on Artemis, it is the producer, and not its first send, that makes a queue with these.
    if (target != null
        && (target.address().isTemporary()
            || target.options().isGiven(NameOptions.FILTER)
            || target.options().isGiven(NameOptions.EXCLUSIVE))) {
      Errors.run(() -> channel.checkCanSend(target.address()));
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
    return channel.mode() == AckMode.TRANSACTED;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return SessionModes.codeOf(channel.mode());
  }

  @Override
  public void acknowledge() throws JMSException {
    checkOpen();
    if (channel.mode() == AckMode.CLIENT || channel.mode() == AckMode.INDIVIDUAL) {
      Errors.run(channel::acknowledge);
    }
  }

  @Override
  public void commit() throws JMSException {
    Errors.run(channel.transactions()::commit);
  }

  @Override
  public void rollback() throws JMSException {
    Errors.run(channel.transactions()::rollback);
  }

  @Override
  public void recover() throws JMSException {
    if (getTransacted()) {
      throw new jakarta.jms.IllegalStateException(
          "Cannot recover a transacted session; roll it back");
    }
    Errors.run(channel::recover);
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return listener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    this.listener = listener;
    channel.setListener(
        listener == null
            ? null
            : incoming -> listener.onMessage(Messages.decode(incoming, loadedContext)));
  }

  @Override
  public void run() {
    channel.runLoaded();
  }

  @Override
  public final void checkMayClose() throws JMSException {
    Errors.run(channel::checkMayClose);
  }

  @Override
  public void close() throws JMSException {
    Errors.run(channel::close);
  }
}
