package io.weft.bench.workload;

import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/**
 * Sends newly made, numbered messages. A number holds its sender above {@link #SENDER_SHIFT}, and
 * below it how many that sender has sent before. For one thread.
 */
final class Outbox {
  static final int SENDER_SHIFT = 40;

  private final Session session;
  private final MessageProducer producer;
  private final NumberedMessages numbered;
  private long next;

  Outbox(Session session, Destination to, NumberedMessages numbered, int sender)
      throws JMSException {
    this.session = session;
    this.numbered = numbered;
    next = (long) sender << SENDER_SHIFT;
    producer = session.createProducer(to);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.setDisableMessageID(true);
    producer.setDisableMessageTimestamp(true);
  }

  /** The only sender to a destination, with messages of the usual size. */
  Outbox(Session session, Destination to) throws JMSException {
    this(session, to, new NumberedMessages(), 0);
  }

  void persist() throws JMSException {
    producer.setDeliveryMode(DeliveryMode.PERSISTENT);
  }

  void send() throws JMSException {
    producer.send(numbered.make(session, next++));
  }

  void send(String property, int value) throws JMSException {
    Message message = numbered.make(session, next++);
    message.setIntProperty(property, value);
    producer.send(message);
  }

  /** Says that no more follow. */
  void end() throws JMSException {
    producer.send(NumberedMessages.makeEnd(session, next));
  }
}
