package io.weft.jms.session;

import io.weft.jms.client.Client;
import io.weft.jms.context.BodyReceiver;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import org.jspecify.annotations.Nullable;

/** A consumer of a queue, a topic or a named subscription. */
public final class WeftConsumer implements QueueReceiver, TopicSubscriber, BodyReceiver {
  final Inbox inbox;
  final ReceiveWait receiveWait;
  private final WeftSession session;
  private final Client client;
  private final WeftDestination destination;
  private final String selector;
  private final boolean noLocal;
  private volatile @Nullable MessageListener listener;
  private volatile boolean closed;
  private @Nullable DeliveryRange latest;

  WeftConsumer(
      WeftSession session,
      Inbox inbox,
      WeftDestination destination,
      String selector,
      boolean noLocal) {
    this.session = session;
    this.inbox = inbox;
    this.destination = destination;
    this.selector = selector;
    this.noLocal = noLocal;
    client = session.client;
    receiveWait =
        new ReceiveWait(
            client,
            inbox,
            session::isRunning,
            () -> closed || session.isClosing() || session.guard.aborted() != null);
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The consumer is closed");
    }
  }

  /** Its listener, unless it is closed. */
  @Nullable MessageListener activeListener() {
    return closed ? null : listener;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return selector.isEmpty() ? null : selector;
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    checkOpen();
    return destination instanceof Queue queue ? queue : null;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    checkOpen();
    return destination instanceof Topic topic ? topic : null;
  }

  @Override
  public boolean getNoLocal() throws JMSException {
    checkOpen();
    return noLocal;
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return listener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener newListener) throws JMSException {
    client.lock();
    try {
      checkOpen();
      listener = newListener;
      inbox.setListening(newListener != null);
      if (newListener == null) {
        inbox.returnPrefetched();
      } else {
        session.listeners.start(this);
      }
      client.signal();
    } finally {
      client.unlock();
    }
  }

  @Override
  public @Nullable Message receive() throws JMSException {
    return receive(0);
  }

  @Override
  public @Nullable Message receiveNoWait() throws JMSException {
    return receive(ReceiveWait.NO_WAIT);
  }

  @Override
  public @Nullable Message receive(long timeout) throws JMSException {
    client.lock();
    try {
      checkReceiving();
      inbox.beginReceive();
      boolean automatic = session.mode.isAutomatic() && session.unacked.isEmpty();
      Delivery delivery = automatic && session.isRunning() ? inbox.takeAndAcknowledge() : null;
      if (delivery != null) {
        client.flushLazily();
        return session.listeners.decode(delivery, session.unacked.noAcknowledger());
      }
      delivery = await(timeout);
      return delivery == null ? null : handOver(delivery);
    } finally {
      client.unlock();
    }
  }

  private void checkReceiving() throws JMSException {
    checkOpen();
    session.guard.checkNotAborted();
    if (listener != null) {
      throw new jakarta.jms.IllegalStateException(
          "A consumer that has a listener cannot also receive");
    }
  }

  private @Nullable Delivery next(long timeout) throws JMSException {
    checkReceiving();
    inbox.beginReceive();
    return await(timeout);
  }

  private @Nullable Delivery await(long timeout) throws JMSException {
    Delivery delivery = receiveWait.next(timeout);
    session.guard.checkNotAborted();
    return delivery;
  }

  private WeftMessage handOver(Delivery delivery) {
    inbox.onReturning(delivery);
    WeftMessage message = take(delivery);
    if (session.mode.isAutomatic()) {
      session.unacked.acknowledgeAutomatically();
    } else {
      client.flushLazily();
    }
    return message;
  }

  /**
   * Takes a message from the inbox into the session's unacknowledged deliveries. Needs the lock.
   */
  WeftMessage take(Delivery delivery) {
    DeliveryRange range = inbox.take(delivery, session.mode == AckMode.INDIVIDUAL ? null : latest);
    if (range != latest) {
      latest = range;
      session.unacked.add(range);
    }
    return session.listeners.decode(delivery, session.unacked.acknowledger(range));
  }

  /** Has the next message start a new delivery range. Needs the lock. */
  void closeRange() {
    latest = null;
  }

  /**
   * Receives a body. In the automatic acknowledgement modes, a message whose body has the wrong
   * type is left for the next receive.
   */
  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
    if (!session.mode.isAutomatic()) {
      Message message = receive(timeoutMillis);
      return message == null ? null : bodyOf((WeftMessage) message, type);
    }
    client.lock();
    try {
      for (Delivery delivery = next(timeoutMillis);
          delivery != null;
          delivery = next(timeoutMillis)) {
        T body = bodyWithoutLock(delivery, type);
        if (receiveWait.peek() == delivery) {
          handOver(delivery);
          return body;
        }
        session.guard.checkNotAborted();
        if (receiveWait.hasEnded()) {
          break;
        }
      }
      return null;
    } finally {
      client.unlock();
    }
  }

  /**
   * Reads a body with the lock released, since deserializing runs the application's code, which
   * must not hold up the connection.
   */
  private <T> @Nullable T bodyWithoutLock(Delivery delivery, Class<T> type) throws JMSException {
    WeftMessage message = Messages.decode(delivery.message(), session.messageContext());
    if (inbox.announce(delivery)) {
      client.flush();
    }
    inbox.pin(true);
    client.unlock();
    try {
      return bodyOf(message, type);
    } finally {
      client.lock();
      inbox.pin(false);
    }
  }

  private static <T> @Nullable T bodyOf(WeftMessage message, Class<T> type) throws JMSException {
    if (!message.hasBodyFor(type)) {
      throw new MessageFormatException("The next message has no body of type " + type.getName());
    }
    return message.getBody(type);
  }

  @Override
  public void close() {
    client.lock();
    try {
      if (session.isClosed()) {
        return;
      }
      if (!session.listeners.isInside()) {
        listener = null;
        client.awaitListeners(() -> !session.listeners.isServing(this));
      }
      closed = true;
      session.consumers.remove(this);
      PendingCall detached = inbox.close();
      client.signal();
      client.awaitBriefly(detached::isDone);
    } finally {
      client.unlock();
    }
  }
}
