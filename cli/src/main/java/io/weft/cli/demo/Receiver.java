package io.weft.cli.demo;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** A process that checks each message it gets, and answers those that ask for it. */
public final class Receiver {
  static final String READY = "receiver ready";

  private Receiver() {}

  /** Takes the node's URL, a {@link DestinationKind} and how many messages to expect. */
  public static void main(String[] arguments) throws JMSException {
    long count = Long.parseLong(arguments[2]);
    try (Connection connection = new WeftConnectionFactory(arguments[0]).createConnection()) {
      Session session = connection.createSession();
      MessageConsumer consumer =
          session.createConsumer(DestinationKind.valueOf(arguments[1]).destination(session));
      MessageProducer producer = session.createProducer(null);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      connection.start();
      System.out.println(READY);

      NumberedMessages numbered = new NumberedMessages();
      for (long number = 0; number < count; number++) {
        Destination replyTo = numbered.receive(consumer, number).getJMSReplyTo();
        if (replyTo != null) {
          producer.send(replyTo, numbered.make(session, number));
        }
      }
      if (consumer.receiveNoWait() != null) {
        throw new JMSException("More than the " + count + " messages that were sent arrived");
      }
    }
  }
}
