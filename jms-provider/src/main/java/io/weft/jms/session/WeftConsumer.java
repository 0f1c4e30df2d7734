package io.weft.jms.session;

import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.IncomingMessage;
import io.weft.jms.context.BodyReceiver;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import io.weft.jms.message.MessageContext;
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
  final ConsumerChannel channel;
  final MessageContext context;
  private final WeftSession session;
  private final WeftDestination destination;
  private final String selector;
  private final boolean noLocal;
  private volatile @Nullable MessageListener listener;

  WeftConsumer(
      WeftSession session,
      ConsumerChannel channel,
      WeftDestination destination,
      String selector,
      boolean noLocal) {
    this.session = session;
    this.channel = channel;
    this.destination = destination;
    this.selector = selector;
    this.noLocal = noLocal;
    context = session.messageContext().consuming(destination.address());
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (channel.isClosed()) {
      throw new jakarta.jms.IllegalStateException("The consumer is closed");
    }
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
    checkOpen();
    // Set first, since the listener may be called, and ask for itself, before this returns.
    listener = newListener;
    Errors.run(
        () ->
            channel.setListener(
                newListener == null
                    ? null
                    : incoming -> newListener.onMessage(Messages.decode(incoming, context))));
  }

  @Override
  public @Nullable Message receive() throws JMSException {
    return receive(0);
  }

  @Override
  public @Nullable Message receiveNoWait() throws JMSException {
    return receive(ConsumerChannel.NO_WAIT);
  }

  @Override
  public @Nullable Message receive(long timeout) throws JMSException {
    try {
      IncomingMessage incoming = channel.receive(timeout);
      return incoming == null ? null : Messages.decode(incoming, context);
    } catch (ClientException e) {
      throw Errors.toJms(e);
    }
  }

  /**
   * Receives a body. In the automatic acknowledgement modes, a message whose body has the wrong
   * type is left for the next receive.
   */
  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
    if (!session.channel.mode().isAutomatic()) {
      Message message = receive(timeoutMillis);
      return message == null ? null : bodyOf((WeftMessage) message, type);
    }
    try {
      return channel.receiveInspected(
          timeoutMillis, incoming -> bodyOf(Messages.decode(incoming, context), type));
    } catch (ClientException e) {
      throw Errors.toJms(e);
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
    channel.close();
  }
}
