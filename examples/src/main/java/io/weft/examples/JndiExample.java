package io.weft.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Sends an order and publishes its receipt, with no class of any provider. What it runs on is up to
 * the {@code jndi.properties} on its class path; {@code examples/jndi} has one for each provider.
 */
public final class JndiExample {
  private JndiExample() {}

  /** Takes no arguments. */
  @SuppressWarnings("BanJNDI") // The names are fixed, and the context is local.
  public static void main(String[] args) throws NamingException {
    Context names = new InitialContext();
    ConnectionFactory factory = (ConnectionFactory) names.lookup("ConnectionFactory");
    Queue orders = (Queue) names.lookup("queues/orders");
    Topic receipts = (Topic) names.lookup("topics/receipts");

    try (JMSContext context = factory.createContext()) {
      JMSConsumer customer = context.createConsumer(receipts);
      context.createProducer().send(orders, "one loom");

      String order = context.createConsumer(orders).receiveBody(String.class, 30_000);
      context.createProducer().send(receipts, "sold " + order);

      System.out.println(customer.receiveBody(String.class, 30_000));
    }
  }
}
