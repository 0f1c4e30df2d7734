package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import io.weft.jms.client.Client;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.FeedInbox;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.Inboxes;
import io.weft.jms.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import org.jspecify.annotations.Nullable;

/** The part of a session that opens consumers, browsers and subscriptions. */
abstract class SessionConsumers extends SessionFactories {
  private static final int NAME_LIMIT = Address.LONGEST_NAME;

  final Client client;

  /**
   * The acknowledgement mode. In an XA session it changes, under the lock, as the session enters
   * and leaves transactions.
   */
  volatile AckMode mode;

  /** Asks the node for an inbox. Called with the lock. */
  interface Opener<T extends Inbox> {
    T open(Inboxes inboxes) throws JMSException;
  }

  SessionConsumers(JmsConnection connection, AckMode mode, MessagingDomain domain) {
    super(connection, domain);
    this.mode = mode;
    client = connection.client;
  }

  /** Makes the consumer for an open inbox, or closes the inbox if the session has closed. */
  abstract WeftConsumer adopt(
      Inbox inbox, WeftDestination destination, String selector, boolean noLocal)
      throws JMSException;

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
}
