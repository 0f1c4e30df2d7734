package io.weft.jms.session;

import io.weft.client.ClientException;
import io.weft.client.ProducerChannel;
import io.weft.client.ProducerChannel.SendOptions;
import io.weft.core.message.PropertyNames;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import io.weft.jms.message.Messages;
import io.weft.jms.message.Schedule;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import org.jspecify.annotations.Nullable;

/**
 * A message producer: it holds the default send options, and passes each send to its {@link
 * ProducerChannel}.
 */
public final class WeftProducer implements QueueSender, TopicPublisher {
  private final WeftSession session;
  private final @Nullable WeftDestination destination;
  private final ProducerChannel channel;
  private final @Nullable String group;
  private boolean withoutIds;
  private boolean withoutTimestamps;
  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;

  private SendOptions defaults = optionsOf(deliveryMode, priority, timeToLive);

  WeftProducer(WeftSession session, @Nullable WeftDestination destination) {
    this.session = session;
    this.destination = destination;
    channel = session.channel.openProducer();
    group = session.connection.options.groupOfNewProducer();
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (channel.isClosed()) {
      throw new jakarta.jms.IllegalStateException("The producer is closed");
    }
  }

  @Override
  public void close() throws JMSException {
    Errors.run(channel::close);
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

  private SendOptions optionsOf(int mode, int messagePriority, long messageTimeToLive) {
    return new SendOptions(
        mode == DeliveryMode.PERSISTENT,
        messagePriority,
        messageTimeToLive,
        deliveryDelay,
        withoutTimestamps && messageTimeToLive <= 0 && deliveryDelay == 0);
  }

  private void onChange() {
    defaults = optionsOf(deliveryMode, priority, timeToLive);
  }

  private SendOptions options(int mode, int messagePriority, long messageTimeToLive)
      throws JMSException {
    checkOpen();
    checkMode(mode);
    checkPriority(messagePriority);
    return optionsOf(mode, messagePriority, messageTimeToLive);
  }

  private static void checkMode(int mode) throws JMSException {
    if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSException("A delivery mode must be PERSISTENT or NON_PERSISTENT, not " + mode);
    }
  }

  private static void checkPriority(int value) throws JMSException {
    if (value < 0 || value > 9) {
      throw new JMSException("A priority must be from 0 to 9, not " + value);
    }
  }

  /** A hint that Weft does not take: an id costs nothing until it is read. */
  @Override
  public void setDisableMessageID(boolean value) throws JMSException {
    checkOpen();
    withoutIds = value;
  }

  @Override
  public boolean getDisableMessageID() throws JMSException {
    checkOpen();
    return withoutIds;
  }

  /** Lets the messages of a burst share one reading of the clock. */
  @Override
  public void setDisableMessageTimestamp(boolean value) throws JMSException {
    checkOpen();
    withoutTimestamps = value;
    onChange();
  }

  @Override
  public boolean getDisableMessageTimestamp() throws JMSException {
    checkOpen();
    return withoutTimestamps;
  }

  @Override
  public void setDeliveryMode(int mode) throws JMSException {
    checkOpen();
    checkMode(mode);
    deliveryMode = mode;
    onChange();
  }

  @Override
  public int getDeliveryMode() throws JMSException {
    checkOpen();
    return deliveryMode;
  }

  @Override
  public void setPriority(int value) throws JMSException {
    checkOpen();
    checkPriority(value);
    priority = value;
    onChange();
  }

  @Override
  public int getPriority() throws JMSException {
    checkOpen();
    return priority;
  }

  @Override
  public void setTimeToLive(long millis) throws JMSException {
    checkOpen();
    timeToLive = millis;
    onChange();
  }

  @Override
  public long getTimeToLive() throws JMSException {
    checkOpen();
    return timeToLive;
  }

  @Override
  public void setDeliveryDelay(long millis) throws JMSException {
    checkOpen();
    if (millis < 0) {
      throw new JMSException("A delivery delay cannot be negative: " + millis);
    }
    deliveryDelay = millis;
    onChange();
  }

  @Override
  public long getDeliveryDelay() throws JMSException {
    checkOpen();
    return deliveryDelay;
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

  private void submit(
      WeftDestination to,
      Message message,
      SendOptions options,
      @Nullable CompletionListener listener)
      throws JMSException {
    WeftMessage adopted = Messages.adopt(message, session.messageContext());
    SendOptions chosen = scheduled(adopted, to.applyTo(options));
    if (group != null) {
      adopted.putProviderProperty(PropertyNames.GROUP_ID, group);
    }
    PendingSend send = new PendingSend(adopted, message, to);
    try {
      channel.send(
          to.address(),
          send,
          chosen,
          listener == null ? null : failure -> send.report(listener, failure));
    } catch (ClientException e) {
      throw Errors.toJms(e);
    } catch (PendingSend.Refused e) {
      throw e.reason;
    }
  }

  /** Returns a send's options with the schedule that the message's properties ask for. */
  private SendOptions scheduled(WeftMessage message, SendOptions options) throws JMSException {
    Schedule schedule = message.readSchedule();
    if (schedule == null) {
      return options;
    }
    if (schedule.repeats()) {
      Errors.run(() -> session.connection.provider().requireIdioms(PropertyNames.SCHEDULED_REPEAT));
      if (message.frozenBody().remaining() > PropertyNames.LARGEST_REPEATED) {
        throw new MessageFormatException(
            "A message with %s can have a body of at most %d bytes"
                .formatted(PropertyNames.SCHEDULED_REPEAT, PropertyNames.LARGEST_REPEATED));
      }
    }
    return schedule.applyTo(options);
  }

  @Override
  public void send(Message message) throws JMSException {
    submit(own(), message, defaults, null);
  }

  @Override
  public void send(Message message, int mode, int priority, long timeToLive) throws JMSException {
    submit(own(), message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Destination to, Message message) throws JMSException {
    submit(named(to), message, defaults, null);
  }

  @Override
  public void send(Destination to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    submit(named(to), message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Message message, CompletionListener listener) throws JMSException {
    submit(own(), message, defaults, required(listener));
  }

  @Override
  public void send(
      Message message, int mode, int priority, long timeToLive, CompletionListener listener)
      throws JMSException {
    submit(own(), message, options(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Destination to, Message message, CompletionListener listener)
      throws JMSException {
    submit(named(to), message, defaults, required(listener));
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
    submit(named(to), message, options(mode, priority, timeToLive), required(listener));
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
