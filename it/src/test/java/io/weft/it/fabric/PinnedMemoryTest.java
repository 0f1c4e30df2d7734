package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.metric.ProcessMetric;
import io.weft.it.Schemes;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import io.weft.rdma.verbs.PinBudget;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What applications pin through the JMS API, and that they give it back. */
@Tag("rdma")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class PinnedMemoryTest {
  private static final int CONNECTIONS = 20;
  private static final int TOPICS = 1000;
  private static final int CYCLES = 500;
  private static final String PEAK = " pinned at most ";

  @Test
  void aThousandTopicsAndTwentyConnectionsWorkUnderEightMegabytesAndTheLogSaysWhatToRaise()
      throws Exception {
    String output = RdmaHostTest.runUnderEightMegabytes(LimitedClient.class, List.of());

    assertThat(output).contains("the node" + PEAK, "the client" + PEAK);
    assertThat(output.lines().filter(line -> line.contains("which is slower")))
        .as("a warning for each process that ran short")
        .hasSizeBetween(1, 2)
        .allMatch(line -> line.contains("limit is 8 MiB") && line.contains("ulimit -l"));
    output
        .lines()
        .filter(line -> line.contains(PEAK))
        .forEach(line -> System.out.println(FabricSuite.PREFIX + line));
  }

  /** Starts a node, which inherits its limit. Each connection finds the earlier ones' rings. */
  static final class LimitedClient {
    private LimitedClient() {}

    public static void main(String[] none) throws Exception {
      Process node =
          new ProcessBuilder(
                  GuestJvm.command(LimitedNode.class, List.of("-Dweft.host=" + Schemes.host())))
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      Watch watch = new Watch();
      try (WeftConnectionFactory factory =
          new WeftConnectionFactory(node.inputReader().readLine())) {
        subscribeAndPublish(factory);
        watch.report("the client");
      } finally {
        node.getOutputStream().close();
      }
      assertThat(node.waitFor()).isZero();
    }

    private static void subscribeAndPublish(WeftConnectionFactory factory) throws JMSException {
      List<Connection> connections = new ArrayList<>();
      List<MessageConsumer> subscribers = new ArrayList<>();
      while (connections.size() < CONNECTIONS) {
        Connection connection = factory.createConnection();
        connections.add(connection);
        Session session = connection.createSession();
        for (int i = 0; i < TOPICS / CONNECTIONS; i++) {
          long pinned = ProcessMetric.PINNED_BYTES.get();
          subscribers.add(session.createConsumer(topic("t" + subscribers.size())));
          if (subscribers.size() <= 4) {
            assertThat(ProcessMetric.PINNED_BYTES.get())
                .as("a window, since the node has pinned a ring that fits")
                .isGreaterThan(pinned);
          }
        }
        connection.start();
      }
      Session session = connections.get(0).createSession();
      MessageProducer producer = session.createProducer(null);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < TOPICS; i++) {
        producer.send(topic("t" + i), session.createTextMessage("for " + i));
      }
      for (int i = 0; i < TOPICS; i++) {
        assertThat(next(subscribers.get(i)).getBody(String.class)).isEqualTo("for " + i);
      }
      assertCarriesLarge(session, 1 << 20);
      for (Connection connection : connections) {
        connection.close();
      }
    }
  }

  /** Prints its URL, and serves until its input ends. */
  static final class LimitedNode {
    private LimitedNode() {}

    public static void main(String[] none) throws IOException {
      Watch watch = new Watch();
      try (TestNode node = TestNode.start("rdma")) {
        System.out.println(node.url());
        System.in.readAllBytes();
        watch.report("the node");
      }
    }
  }

  /** Keeps the most that its process has pinned. */
  private static final class Watch {
    private final AtomicLong peak = new AtomicLong();

    Watch() {
      Thread sampler =
          new Thread(
              () -> {
                while (true) {
                  peak.accumulateAndGet(ProcessMetric.PINNED_BYTES.get(), Math::max);
                  LockSupport.parkNanos(50_000_000);
                }
              });
      sampler.setDaemon(true);
      sampler.start();
    }

    void report(String who) {
      assertThat(PinBudget.PROCESS.size()).isLessThan(8 << 20);
      assertThat(peak.get())
          .as("more than the links alone")
          .isBetween(CONNECTIONS * 48L * 1024 + (1 << 20), PinBudget.PROCESS.size());
      System.err.printf(
          "%s%s%d KiB, with %d refusals%n",
          who, PEAK, peak.get() >> 10, ProcessMetric.PIN_REFUSALS.get());
    }
  }

  @Test
  void fiveHundredConnectionsInTurnLeaveNothingBehind() throws Exception {
    Kernel.awaitIdle();
    try (TestNode node = TestNode.start("rdma", "ringSize=64k")) {
      WeftConnectionFactory factory = node.factory();
      List<String> groups = groups();
      cycle(factory, 0); // The node starts to listen for RDMA at its first hello.
      awaitNothingPinned();
      Map<String, Integer> resources = Kernel.resourceCounts();
      assertThat(resources).containsEntry("qp", 0).containsEntry("mr", 0);
      long descriptors = descriptors();

      for (int number = 0; number < CYCLES; number++) {
        cycle(factory, number);
      }

      awaitNothingPinned();
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () -> {
                assertThat(Kernel.resourceCounts())
                    .allSatisfy(
                        (kind, count) ->
                            assertThat(count).as(kind).isLessThanOrEqualTo(resources.get(kind)));
                assertThat(groups()).isSubsetOf(groups);
                assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
              });
    }
  }

  private static void cycle(WeftConnectionFactory factory, int number) throws JMSException {
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      Topic topic = topic("t" + number % 70);
      MessageConsumer subscriber = session.createConsumer(topic);
      connection.start();
      MessageProducer producer = session.createProducer(topic);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      producer.send(session.createTextMessage("of " + number));
      assertThat(next(subscriber).getBody(String.class)).isEqualTo("of " + number);
      if (number % 50 == 0) {
        assertCarriesLarge(session, 600_000);
      }
    }
  }

  /** Sends so many bytes through a queue. */
  static void assertCarriesLarge(Session session, int size) throws JMSException {
    byte[] body = new byte[size];
    new SplittableRandom(size).nextBytes(body);
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body);
    MessageProducer producer = session.createProducer(queue("large"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.send(message);
    Message received = next(session.createConsumer(queue("large")));
    assertThat(Arrays.mismatch(received.getBody(byte[].class), body)).isNegative();
  }

  private static Message next(MessageConsumer consumer) throws JMSException {
    return Objects.requireNonNull(consumer.receive(Rig.PATIENCE.toMillis()), "nothing arrived");
  }

  /**
   * Weft's IP groups, and the link addresses that the host listens to. Left out are those that
   * Soft-RoCE adds for itself, 33:33 and the group: it keeps them after the last detach.
   */
  private static List<String> groups() throws IOException {
    return Stream.concat(
            Files.readAllLines(Path.of("/proc/net/igmp")).stream()
                .filter(line -> line.contains("76C0EF")),
            Files.readAllLines(Path.of("/proc/net/dev_mcast")).stream()
                .filter(line -> !line.contains("3333efc076")))
        .toList();
  }

  private static void awaitNothingPinned() {
    await().atMost(Rig.PATIENCE).until(ProcessMetric.PINNED_BYTES::get, pinned -> pinned == 0);
  }

  private static long descriptors() {
    return new File("/proc/self/fd").list().length;
  }
}
