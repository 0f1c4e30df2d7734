package io.weft.cli.demo;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** A process that checks each message it gets, and answers those that ask for it. */
public final class Receiver {
  static final String READY = "receiver ready";

  private Receiver() {}

  /** Takes the node's URL and a {@link DestinationKind}, and runs until the sender ends. */
  public static void main(String[] arguments) throws JMSException {
    try (Connection connection = new WeftConnectionFactory(arguments[0]).createConnection()) {
      Session session = connection.createSession();
      MessageConsumer consumer =
          session.createConsumer(DestinationKind.valueOf(arguments[1]).destination(session));
      MessageProducer producer = session.createProducer(null);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      connection.start();
      System.out.println(READY);

      NumberedMessages numbered = new NumberedMessages();
      long count = 0;
      Message message = consumer.receive(NumberedMessages.PATIENCE_MILLIS);
      while (message instanceof BytesMessage) {
        numbered.check(message, count);
        Destination replyTo = message.getJMSReplyTo();
        if (replyTo != null) {
          producer.send(replyTo, numbered.make(session, count));
        }
        count++;
        message = consumer.receive(NumberedMessages.PATIENCE_MILLIS);
      }
      long sent = NumberedMessages.readEnd(message);
      if (sent != count) {
        throw new JMSException(count + " messages arrived, and " + sent + " were sent");
      }
      if (consumer.receiveNoWait() != null) {
        throw new JMSException("More than the " + count + " messages that were sent arrived");
      }
    }
  }
}
