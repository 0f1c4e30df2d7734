package io.weft.it.replication;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * An application that uses only the public API, so that it runs on an earlier release's jars. It
 * publishes numbers, forwards them from a durable subscription to a queue in transactions, and
 * checks that the queue gives each once and in order. It prints a line for each hundred, and stops
 * when the file that it is given exists.
 */
public final class UpgradeLoad {
  private static volatile int sent;
  private static volatile boolean isSending = true;

  private UpgradeLoad() {}

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    WeftConnectionFactory factory = new WeftConnectionFactory(arguments[0]);
    JMSContext forwarder = factory.createContext(JMSContext.SESSION_TRANSACTED);
    Topic topic = forwarder.createTopic("numbers");
    Queue queue = forwarder.createQueue("forwarded");
    JMSConsumer subscription = forwarder.createSharedDurableConsumer(topic, "all");
    new Thread(() -> publish(factory.createContext(), topic, Path.of(arguments[1]))).start();
    new Thread(
            () ->
                takeInOrder(
                    forwarder,
                    subscription,
                    number -> forwarder.createProducer().send(queue, number),
                    false))
        .start();
    JMSContext reader = factory.createContext(JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = reader.createConsumer(queue);
    takeInOrder(reader, consumer, number -> {}, true);
    System.out.println("all " + sent + ", and then " + consumer.receiveBodyNoWait(Integer.class));
    System.exit(0);
  }

  private static void publish(JMSContext context, Topic topic, Path stop) {
    while (!Files.exists(stop)) {
      int number = sent;
      context.createProducer().send(topic, Integer.valueOf(number));
      sent = number + 1;
    }
    isSending = false;
  }

  private static void takeInOrder(
      JMSContext context, JMSConsumer from, Consumer<Integer> work, boolean prints) {
    for (int next = 0; isSending || next < sent; ) {
      Integer number = from.receiveBody(Integer.class, 100);
      if (number == null) {
        continue;
      } else if (number != next) {
        throw new AssertionError(number + " came in place of " + next);
      }
      try {
        work.accept(number);
        context.commit();
        if (++next % 100 == 0 && prints) {
          System.out.println(next);
        }
      } catch (TransactionRolledBackRuntimeException e) {
        System.err.println("Rolled back " + number);
      }
    }
  }
}
