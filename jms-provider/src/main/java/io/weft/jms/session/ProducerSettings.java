package io.weft.jms.session;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;

/** The part of a producer that holds its defaults. */
abstract class ProducerSettings implements MessageProducer {
  private boolean withoutIds;
  private boolean withoutTimestamps;
  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;

  private SessionSender.SendOptions defaults = optionsOf(deliveryMode, priority, timeToLive);

  abstract void checkOpen() throws JMSException;

  final SessionSender.SendOptions defaults() {
    return defaults;
  }

  private SessionSender.SendOptions optionsOf(
      int mode, int messagePriority, long messageTimeToLive) {
    return new SessionSender.SendOptions(
        mode == DeliveryMode.PERSISTENT,
        messagePriority,
        messageTimeToLive,
        deliveryDelay,
        withoutTimestamps && messageTimeToLive <= 0 && deliveryDelay == 0);
  }

  private void onChange() {
    defaults = optionsOf(deliveryMode, priority, timeToLive);
  }

  final SessionSender.SendOptions options(int mode, int messagePriority, long messageTimeToLive)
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
  public final void setDisableMessageID(boolean value) throws JMSException {
    checkOpen();
    withoutIds = value;
  }

  @Override
  public final boolean getDisableMessageID() throws JMSException {
    checkOpen();
    return withoutIds;
  }

  /** Lets the messages of a burst share one reading of the clock. */
  @Override
  public final void setDisableMessageTimestamp(boolean value) throws JMSException {
    checkOpen();
    withoutTimestamps = value;
    onChange();
  }

  @Override
  public final boolean getDisableMessageTimestamp() throws JMSException {
    checkOpen();
    return withoutTimestamps;
  }

  @Override
  public final void setDeliveryMode(int mode) throws JMSException {
    checkOpen();
    checkMode(mode);
    deliveryMode = mode;
    onChange();
  }

  @Override
  public final int getDeliveryMode() throws JMSException {
    checkOpen();
    return deliveryMode;
  }

  @Override
  public final void setPriority(int value) throws JMSException {
    checkOpen();
    checkPriority(value);
    priority = value;
    onChange();
  }

  @Override
  public final int getPriority() throws JMSException {
    checkOpen();
    return priority;
  }

  @Override
  public final void setTimeToLive(long millis) throws JMSException {
    checkOpen();
    timeToLive = millis;
    onChange();
  }

  @Override
  public final long getTimeToLive() throws JMSException {
    checkOpen();
    return timeToLive;
  }

  @Override
  public final void setDeliveryDelay(long millis) throws JMSException {
    checkOpen();
    if (millis < 0) {
      throw new JMSException("A delivery delay cannot be negative: " + millis);
    }
    deliveryDelay = millis;
    onChange();
  }

  @Override
  public final long getDeliveryDelay() throws JMSException {
    checkOpen();
    return deliveryDelay;
  }
}
