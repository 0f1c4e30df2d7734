package io.weft.jms.context;

import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A JMSProducer, which holds only send options and no resource: its context's one classic producer
 * does the sending.
 */
final class ContextProducer extends MessageOverrides {
  private static final int HIGHEST_PRIORITY = 9;

  private final WeftContext context;
  private final MessageContext messages;

  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;
  private boolean disableMessageId;
  private boolean disableTimestamp;
  private @Nullable CompletionListener listener;

  ContextProducer(WeftContext context, MessageContext messages) {
    this.context = context;
    this.messages = messages;
  }

  @Override
  public JMSProducer send(@Nullable Destination destination, @Nullable Message message) {
    try {
      MessageProducer sender = context.sender();
      if (message == null) {
        throw new MessageFormatException("The message to send is null");
      }
      WeftDestination to = WeftDestination.from(destination);
      applyTo(message);
      sender.setDeliveryDelay(deliveryDelay);
      sender.setDisableMessageID(disableMessageId);
      sender.setDisableMessageTimestamp(disableTimestamp);
      if (listener == null) {
        sender.send(to, message, deliveryMode, priority, timeToLive);
      } else {
        sender.send(to, message, deliveryMode, priority, timeToLive, listener);
      }
      return this;
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable String body) {
    TextMessage message = Messages.createText(messages);
    Unchecked.run(() -> message.setText(body));
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
    MapMessage message = Messages.createMap(messages);
    if (body != null) {
      body.forEach((name, value) -> Unchecked.run(() -> message.setObject(name, value)));
    }
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, byte @Nullable [] body) {
    BytesMessage message = Messages.createBytes(messages);
    if (body != null) {
      Unchecked.run(() -> message.writeBytes(body));
    }
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Serializable body) {
    ObjectMessage message = Messages.createObject(messages);
    Unchecked.run(() -> message.setObject(body));
    return send(destination, message);
  }

  @Override
  public JMSProducer setDeliveryMode(int deliveryMode) {
    if (deliveryMode != DeliveryMode.PERSISTENT && deliveryMode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSRuntimeException(
          "A delivery mode must be PERSISTENT or NON_PERSISTENT, not " + deliveryMode);
    }
    this.deliveryMode = deliveryMode;
    return this;
  }

  @Override
  public int getDeliveryMode() {
    return deliveryMode;
  }

  @Override
  public JMSProducer setPriority(int priority) {
    if (priority < 0 || priority > HIGHEST_PRIORITY) {
      throw new JMSRuntimeException("A priority must be 0 to 9, not " + priority);
    }
    this.priority = priority;
    return this;
  }

  @Override
  public int getPriority() {
    return priority;
  }

  @Override
  public JMSProducer setTimeToLive(long timeToLive) {
    this.timeToLive = timeToLive;
    return this;
  }

  @Override
  public long getTimeToLive() {
    return timeToLive;
  }

  @Override
  public JMSProducer setDeliveryDelay(long deliveryDelay) {
    this.deliveryDelay = deliveryDelay;
    return this;
  }

  @Override
  public long getDeliveryDelay() {
    return deliveryDelay;
  }

  @Override
  public JMSProducer setDisableMessageID(boolean disableMessageId) {
    this.disableMessageId = disableMessageId;
    return this;
  }

  @Override
  public boolean getDisableMessageID() {
    return disableMessageId;
  }

  @Override
  public JMSProducer setDisableMessageTimestamp(boolean disableTimestamp) {
    this.disableTimestamp = disableTimestamp;
    return this;
  }

  @Override
  public boolean getDisableMessageTimestamp() {
    return disableTimestamp;
  }

  @Override
  public JMSProducer setAsync(@Nullable CompletionListener listener) {
    this.listener = listener;
    return this;
  }

  @Override
  public @Nullable CompletionListener getAsync() {
    return listener;
  }
}
