package io.weft.bench.workload;

import io.weft.cli.demo.Numbered;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;

/**
 * A connection with one auto-acknowledging session, which sends and expects numbered messages. For
 * one thread at a time.
 */
final class Client implements AutoCloseable {
  private final Numbered numbered = new Numbered();
  private final Connection connection;
  private final Session session;

  Client(ConnectionFactory factory) throws JMSException {
    connection = factory.createConnection();
    session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
    connection.start();
  }

  MessageProducer producer(String queue) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.setDisableMessageID(true);
    producer.setDisableMessageTimestamp(true);
    return producer;
  }

  MessageConsumer consumer(String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }

  void send(MessageProducer producer, long number) throws JMSException {
    producer.send(numbered.make(session, number));
  }

  /** Says that the run is over, after this many messages. */
  void sendEnd(MessageProducer producer, long count) throws JMSException {
    producer.send(session.createTextMessage(Long.toString(count)));
  }

  /** Takes the message with this number, or returns false if the run rightly ends before it. */
  boolean receive(MessageConsumer consumer, long number) throws JMSException {
    Message message = consumer.receive(Numbered.PATIENCE_MILLIS);
    if (message == null) {
      throw new JMSException("Message " + number + " did not arrive");
    }
    if (message instanceof TextMessage end) {
      if (Long.parseLong(end.getText()) != number) {
        throw new JMSException("Of " + end.getText() + " messages, " + number + " arrived");
      }
      return false;
    }
    numbered.check(message, number);
    return true;
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
