package io.weft.it.direct;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;

/**
 * A client for a test to kill: a role, a URL, and a file. The file is mapped, so the number of the
 * last message that it has sent or seen is there after any death.
 */
public final class PathProcess {
  private PathProcess() {}

  public static MappedByteBuffer map(Path file) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES);
    }
  }

  public static void main(String[] arguments) throws Exception {
    MappedByteBuffer progress = map(Path.of(arguments[2]));
    JMSContext context = new WeftConnectionFactory(arguments[1]).createContext();
    if (arguments[0].equals("consume")) {
      context
          .createConsumer(context.createQueue("d"))
          .setMessageListener(message -> progress.putInt(0, numberOf(message)));
      return;
    }
    Destination to =
        arguments[0].equals("send") ? context.createQueue("d") : context.createTopic("d");
    // The node has no folder, so on one host these persistent sends may go direct, and each is
    // confirmed.
    JMSProducer producer = context.createProducer();
    boolean isEmulated = arguments[1].startsWith("rdma:");
    if (isEmulated) {
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    }
    for (int number = 1; ; number++) {
      producer.send(to, Integer.toString(number));
      progress.putInt(0, number);
      pace(number);
      if (isEmulated) {
        // Longer than paths take to open there, which is longer than a send waits for them.
        LockSupport.parkNanos(100_000_000);
      }
    }
  }

  /** Leaves the other processes a core, and keeps the numbers of messages small. */
  static void pace(int number) {
    if (number % 20 == 0) {
      LockSupport.parkNanos(200_000);
    }
  }

  public static int numberOf(Message message) {
    try {
      return Integer.parseInt(message.getBody(String.class));
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }
}
