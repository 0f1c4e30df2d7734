package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The node's thread runs the node and its end of each transport, and must make no garbage. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
class AllocationTest extends JmsFixture {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int ROUNDS = 20;

  @ParameterizedTest
  @CsvSource({
    "queue, 128, 1000,",
    "queue, 128, 1000, colour = 'red' AND weight > 2.5",
    "queue, 10000, 200,",
    "topic, 128, 1000,",
    "shared, 128, 1000, colour LIKE 'r%'"
  })
  void theNodeAllocatesNothingForEachMessage(String kind, int size, int burst, String selector)
      throws Exception {
    Destination destination = kind.equals("queue") ? QUEUE : TOPIC;
    MessageConsumer consumer =
        kind.equals("shared")
            ? session.createSharedConsumer(TOPIC, "all", selector)
            : session.createConsumer(destination, selector);
    MessageProducer producer = elsewhere("direct=false").createProducer(destination);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    Message message = message("x".repeat(size), "colour", "red", "weight", 3000);
    long[] nodes =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("weft-node"))
            .mapToLong(Thread::getId)
            .toArray();
    assertThat(nodes).isNotEmpty();

    // Buffers grow at first, and housekeeping comes once a second, so the best round counts.
    long least = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      long before = allocatedBy(nodes);
      for (int i = 0; i < burst; i++) {
        producer.send(message);
      }
      receive(consumer, burst);
      least = Math.min(least, allocatedBy(nodes) - before);
    }

    assertThat(least).as("bytes for %d messages; an object takes 16", burst).isLessThan(4L * burst);
  }

  private static long allocatedBy(long[] threads) {
    return Arrays.stream(THREADS.getThreadAllocatedBytes(threads)).filter(each -> each > 0).sum();
  }
}
