package io.weft.jms.session;

import io.weft.jms.destination.WeftDestination;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import org.jspecify.annotations.Nullable;

/** A producer. The node does not know of it, so making one is free. */
public final class WeftProducer extends ProducerSettings implements QueueSender, TopicPublisher {
  private final WeftSession session;
  private final @Nullable WeftDestination destination;
  private volatile boolean closed;

  WeftProducer(WeftSession session, @Nullable WeftDestination destination) {
    this.session = session;
    this.destination = destination;
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The producer is closed");
    }
  }

  @Override
  public void close() throws JMSException {
    session.completions.checkNotInside("close its own producer");
    session.client.lock();
    try {
      session.completions.awaitAll();
      closed = true;
      session.client.signal();
    } finally {
      session.client.unlock();
    }
  }

  @Override
  public @Nullable Destination getDestination() throws JMSException {
    checkOpen();
    return destination;
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    return getDestination() instanceof Queue queue ? queue : null;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    return getDestination() instanceof Topic topic ? topic : null;
  }

  private WeftDestination own() throws JMSException {
    checkOpen();
    if (destination == null) {
      throw new UnsupportedOperationException(
          "This producer has no destination, so each send must name one");
    }
    return destination;
  }

  private WeftDestination named(@Nullable Destination given) throws JMSException {
    checkOpen();
    if (destination != null) {
      throw new UnsupportedOperationException(
          "This producer has a destination, so a send cannot name one");
    }
    return WeftDestination.from(given);
  }

  private static CompletionListener required(@Nullable CompletionListener listener) {
    if (listener == null) {
      throw new IllegalArgumentException("The completion listener is null");
    }
    return listener;
  }

  @Override
  public void send(Message message) throws JMSException {
    session.sender.send(this, own(), message, defaults(), null);
  }

  @Override
  public void send(Message message, int mode, int priority, long timeToLive) throws JMSException {
    session.sender.send(this, own(), message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Destination to, Message message) throws JMSException {
    session.sender.send(this, named(to), message, defaults(), null);
  }

  @Override
  public void send(Destination to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    session.sender.send(this, named(to), message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Message message, CompletionListener listener) throws JMSException {
    session.sender.send(this, own(), message, defaults(), required(listener));
  }

  @Override
  public void send(
      Message message, int mode, int priority, long timeToLive, CompletionListener listener)
      throws JMSException {
    session.sender.send(
        this, own(), message, options(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Destination to, Message message, CompletionListener listener)
      throws JMSException {
    session.sender.send(this, named(to), message, defaults(), required(listener));
  }

  @Override
  public void send(
      Destination to,
      Message message,
      int mode,
      int priority,
      long timeToLive,
      CompletionListener listener)
      throws JMSException {
    session.sender.send(
        this, named(to), message, options(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Queue to, Message message) throws JMSException {
    send((Destination) to, message);
  }

  @Override
  public void send(Queue to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send((Destination) to, message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Message message) throws JMSException {
    send(message);
  }

  @Override
  public void publish(Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Topic to, Message message) throws JMSException {
    send(to, message);
  }

  @Override
  public void publish(Topic to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(to, message, mode, priority, timeToLive);
  }
}
