package io.weft.it.fabric;

import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.concurrent.FutureTask;

/**
 * A node, a producer and a consumer, each with a connection, and messages that pass through them.
 */
final class Traffic implements AutoCloseable {
  /** How many messages a stream has. */
  static final int STREAM = 4000;

  private static final int MOST_STREAMS = 20;

  /** So long that no heartbeat is due while anything is counted. */
  private static final String NO_HEARTBEAT = "connectionTTL=3600000";

  private final TestNode node;
  private final Session sending;
  private final MessageProducer producer;
  private final MessageConsumer consumer;
  private final Connection producing;
  private final Connection consuming;

  Traffic(Destination destination) throws IOException, JMSException {
    this(destination, TestNode.start("rdma"), "");
  }

  /** Takes charge of a node. The options are for both connections. */
  Traffic(Destination destination, TestNode node, String options) throws JMSException {
    this.node = node;
    ConnectionFactory factory =
        node.factory(options.isEmpty() ? NO_HEARTBEAT : NO_HEARTBEAT + "&" + options);
    consuming = factory.createConnection();
    consumer = consuming.createSession().createConsumer(destination);
    consuming.start();
    producing = factory.createConnection();
    sending = producing.createSession();
    producer = sending.createProducer(destination);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
  }

  interface Use {
    void of(Traffic traffic) throws Exception;
  }

  /**
   * Lets a stream saturate its links on a guest's one slow processor. There the timer that flushes
   * packed frames would stop the producer after every few messages, and a count would show only the
   * emulator's speed. So all threads that this starts have a scheduling policy under which each
   * runs until it waits.
   */
  static void saturating(Destination destination, Use use) throws Exception {
    Kernel.awaitIdle();
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              ThisGuest.runThisThreadAndItsChildrenUntilTheyWait();
              try (Traffic traffic = new Traffic(destination)) {
                use.of(traffic);
              }
              return true;
            });
    new Thread(task, "test-traffic").start();
    try {
      task.get();
    } finally {
      task.cancel(true);
    }
  }

  /** Sends one message and waits for it. */
  void lone(int size) throws JMSException {
    send(0, new byte[size]);
    receive(0);
  }

  /**
   * Sends lone messages until the route is open and, for a topic, the subscriber has had every
   * chance to say that it hears multicast.
   */
  void warmUp(int size) throws JMSException {
    for (int i = 0; i < 3; i++) {
      lone(size);
      consumer.receiveNoWait(); // A call, which the node answers after all that came before it.
    }
  }

  /**
   * Checks each of a series of streams until one passes, since windows and pools must first grow.
   */
  void streamUntilSteady(Runnable check) throws Exception {
    for (int streams = 1; ; streams++) {
      stream(STREAM);
      try {
        check.run();
        return;
      } catch (AssertionError e) {
        if (streams == MOST_STREAMS) {
          throw e;
        }
      }
    }
  }

  /** Sends messages of 128 bytes as fast as it can, while another thread receives them. */
  private void stream(int count) throws Exception {
    Background<Boolean> receiver =
        Background.start(
            () -> {
              for (int number = 0; number < count; number++) {
                receive(number);
              }
              return true;
            });
    byte[] rest = new byte[128 - Integer.BYTES];
    for (int number = 0; number < count; number++) {
      send(number, rest);
    }
    receiver.result();
  }

  private void send(int number, byte[] rest) throws JMSException {
    BytesMessage message = sending.createBytesMessage();
    message.writeInt(number);
    message.writeBytes(rest);
    producer.send(message);
  }

  private void receive(int number) throws JMSException {
    BytesMessage message = (BytesMessage) consumer.receive(Party.PATIENCE_MILLIS);
    if (message == null || message.readInt() != number) {
      throw new AssertionError("Message " + number + " did not come next");
    }
  }

  @Override
  public void close() throws JMSException {
    try (node;
        consuming) {
      producing.close();
    }
  }
}
