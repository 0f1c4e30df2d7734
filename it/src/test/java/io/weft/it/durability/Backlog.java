package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;

/** One queue's persistent messages of 1 KiB, whose bytes follow from their numbers. */
public final class Backlog {
  private static final int BATCH = 1000;

  private Backlog() {}

  /** Sends the first so many, in transactions. */
  public static void fill(ConnectionFactory factory, int count) {
    try (JMSContext context = factory.createContext(Session.SESSION_TRANSACTED)) {
      JMSProducer producer = context.createProducer();
      for (int number = 0; number < count; number++) {
        send(producer, number);
        if (number % BATCH == BATCH - 1) {
          context.commit();
        }
      }
      context.commit();
    }
  }

  public static void send(JMSProducer producer, int number) {
    producer.send(DurableFixture.QUEUE, body(number));
  }

  /** Checks that the queue has the first so many, in order, and nothing else. */
  public static void drain(ConnectionFactory factory, int count) {
    try (JMSContext context = factory.createContext(Session.DUPS_OK_ACKNOWLEDGE)) {
      JMSConsumer consumer = context.createConsumer(DurableFixture.QUEUE);
      for (int number = 0; number < count; number++) {
        if (!Arrays.equals(consumer.receiveBody(byte[].class, PATIENCE_MILLIS), body(number))) {
          throw new AssertionError("Message " + number + " is missing, damaged or out of place");
        }
      }
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  private static byte[] body(int number) {
    byte[] body = new byte[1024];
    new SplittableRandom(number).nextBytes(body);
    return body;
  }
}
