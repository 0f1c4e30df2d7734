package io.weft.it.jms;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The program that {@link SmallHeapClientTest} runs: twenty listeners on four connections. Those on
 * a queue pass their messages on. Its arguments are a URL, queue or topic, the calls to wait for,
 * and listener or loop. A loop is a thread that calls {@code receive}, as in Spring's containers.
 */
final class SmallHeapClient {
  private static final AtomicInteger CALLS = new AtomicInteger();
  private static final AtomicInteger FLAWS = new AtomicInteger();

  private SmallHeapClient() {}

  public static void main(String[] arguments) throws Exception {
    CountDownLatch expected = new CountDownLatch(Integer.parseInt(arguments[2]));
    boolean topic = arguments[1].equals("topic");
    WeftConnectionFactory factory = new WeftConnectionFactory(arguments[0]);
    for (int i = 0; i < 4; i++) {
      Connection connection = factory.createConnection();
      for (int j = 0; j < 5; j++) {
        Session session = connection.createSession();
        Destination from = topic ? session.createTopic("in") : session.createQueue("in");
        MessageProducer onward = topic ? null : session.createProducer(session.createTopic("out"));
        MessageConsumer consumer = session.createConsumer(from);
        MessageListener listener =
            message -> {
              handle(message, onward);
              expected.countDown();
            };
        if (arguments[3].equals("loop")) {
          new Thread(() -> receiveForEver(consumer, listener)).start();
        } else {
          consumer.setMessageListener(listener);
        }
      }
      connection.start();
    }
    System.out.println("ready");
    expected.await();
    System.out.printf(
        "%d calls, %d flaws, %d reconnects%n",
        CALLS.get(), FLAWS.get(), factory.getMetric(WeftMetric.RECONNECTS));
    System.exit(0);
  }

  private static void receiveForEver(MessageConsumer consumer, MessageListener listener) {
    try {
      while (true) {
        listener.onMessage(consumer.receive());
      }
    } catch (JMSException e) {
      FLAWS.incrementAndGet();
    }
  }

  private static void handle(Message message, MessageProducer onward) {
    CALLS.incrementAndGet();
    try {
      if (message.getJMSRedelivered()
          || ((BytesMessage) message).getBodyLength() != SmallHeapClientTest.SIZE) {
        FLAWS.incrementAndGet();
      }
      LockSupport.parkNanos(100_000_000);
      if (onward != null) {
        onward.send(message);
      }
    } catch (JMSException e) {
      FLAWS.incrementAndGet();
    }
  }
}
