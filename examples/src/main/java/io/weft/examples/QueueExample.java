package io.weft.examples;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/** Puts orders on a queue, then takes each off and acknowledges it once it has been handled. */
public final class QueueExample {
  private QueueExample() {}

  /** Takes a URL such as {@code weft://localhost:7650}; without one it embeds a node. */
  public static void main(String[] args) throws JMSException {
    ConnectionFactory factory =
        new WeftConnectionFactory(args.length > 0 ? args[0] : "vm://example");

    try (JMSContext context = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
      Queue orders = context.createQueue("orders");

      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      producer.setProperty("quantity", 3).send(orders, "apples");
      producer.setProperty("quantity", 5).send(orders, "pears");

      JMSConsumer consumer = context.createConsumer(orders);
      for (Message order = consumer.receive(1000); order != null; order = consumer.receive(1000)) {
        System.out.println(order.getIntProperty("quantity") + " " + order.getBody(String.class));
        // If this process dies before the next line, the order goes to another consumer.
        order.acknowledge();
      }
    }
  }
}
