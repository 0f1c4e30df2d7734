package io.weft.examples;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Publishes prices to a topic, where each of two listeners gets every one. */
public final class TopicExample {
  private TopicExample() {}

  /** Takes a URL such as {@code weft://localhost:7650}; without one it embeds a node. */
  public static void main(String[] args) throws InterruptedException {
    ConnectionFactory factory =
        new WeftConnectionFactory(args.length > 0 ? args[0] : "vm://example");
    List<String> quotes = List.of("gold 2410", "silver 29");
    CountDownLatch heard = new CountDownLatch(2 * quotes.size());

    // A context with a listener belongs to that listener's thread, so each gets its own.
    try (JMSContext publisher = factory.createContext();
        JMSContext screen = factory.createContext();
        JMSContext audit = factory.createContext()) {
      Topic prices = publisher.createTopic("prices");
      screen.createConsumer(prices).setMessageListener(quote -> show("screen", quote, heard));
      audit.createConsumer(prices).setMessageListener(quote -> show("audit", quote, heard));

      JMSProducer producer =
          publisher.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (String quote : quotes) {
        producer.send(prices, quote);
      }
      heard.await();
    }
  }

  private static void show(String listener, Message quote, CountDownLatch heard) {
    try {
      System.out.println(listener + ": " + quote.getBody(String.class));
    } catch (JMSException e) {
      System.err.println(listener + " cannot read a quote: " + e.getMessage());
    }
    heard.countDown();
  }
}
