package io.weft.it.fabric;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.wait.Deadline;
import io.weft.it.TestNode;
import io.weft.it.direct.NodeView;
import io.weft.it.direct.PathProcess;
import io.weft.rdma.verbs.PostTap;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Direct paths on real RDMA links. One emulated processor is too slow to keep paths for long, so
 * they are granted at once, and come and go while the messages are checked.
 */
@Tag("rdma")
class RdmaDirectTest {
  @TempDir Path folder;
  private TestNode node;
  private NodeView view;

  private void start(String... settings) throws Exception {
    Kernel.awaitIdle();
    String before = System.getProperty("weft.paths", "AFTER_STEADY_TRAFFIC");
    System.setProperty("weft.paths", "AT_ONCE");
    try {
      node = TestNode.start("rdma", settings);
    } finally {
      System.setProperty("weft.paths", before);
    }
    view = new NodeView(node);
  }

  @AfterEach
  void allIsFreed() throws Exception {
    view.close();
    node.close();
    Kernel.awaitIdle();
    assertThat(Kernel.resourceCounts().values()).containsOnly(0);
    assertThat(ProcessMetric.PINNED_BYTES.get()).isZero();
  }

  /**
   * Sends and checks lone messages, each once the paths are open, until so many more have gone
   * direct.
   */
  private void exchange(
      Destination through,
      int direct,
      int size,
      JMSContext sender,
      List<BlockingQueue<Message>> consumers)
      throws Exception {
    long goal = view.row("d").paths().messages() + direct;
    Deadline deadline = Deadline.afterMillis(4 * PATIENCE_MILLIS);
    for (int number = 0; view.row("d").paths().messages() < goal; number++) {
      if (number > 0) {
        letPathsOpen();
      }
      assertThat(deadline.hasPassed()).as("patience has run out").isFalse();
      sender
          .createProducer()
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .send(through, Rig.bytes(number, size));
      for (BlockingQueue<Message> consumer : consumers) {
        Message message = consumer.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        assertThat(Arrays.equals(message.getBody(byte[].class), Rig.bytes(number, size)))
            .as("message " + number)
            .isTrue();
        assertThat(message.getJMSRedelivered()).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"queue", "multicast", "udp", "link"})
  void smallAndLargeMessagesGoDirect(String way) throws Exception {
    boolean isQueue = way.equals("queue");
    start("notices=" + (isQueue ? "multicast" : way));
    long notReady = Kernel.receiverNotReady();
    Destination through = isQueue ? TestNode.queue("d") : TestNode.topic("d");
    try (JMSContext sender = node.factory().createContext();
        JMSContext receiver = node.factory().createContext()) {
      List<BlockingQueue<Message>> consumers =
          isQueue
              ? List.of(listen(receiver, through))
              : List.of(listen(receiver, through), listen(sender, through));
      exchange(through, 20, 1000, sender, consumers);
      exchange(through, 4, 100_000, sender, consumers);
    }
    assertThat(view.row("d").paths().whyNone()).doesNotContain("hand over");
    assertThat(Kernel.receiverNotReady()).isEqualTo(notReady);
  }

  /** Returns the node's setting for a policy by which every topic's notices carry its records. */
  static String recordsInNotices(Path folder) throws IOException {
    return "policies="
        + Files.writeString(folder.resolve("policies"), "[topic:#]\nrecordsInNotices = true\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSmallTopicMessageCrossesOnceInAMulticastNoticeOrElseOverTheLink(boolean multicastArrives)
      throws Exception {
    ThisGuest.assumeInside();
    ThisGuest.run(multicastArrives ? "true" : ThisGuest.DROP_MULTICAST);
    try (PostTap tap = new PostTap()) {
      start(multicastArrives ? recordsInNotices(folder) : "notices=multicast");
      Destination through = TestNode.topic("d");
      try (JMSContext sender = node.factory().createContext();
          JMSContext receiver = node.factory().createContext()) {
        List<BlockingQueue<Message>> consumers = List.of(listen(receiver, through));
        exchange(through, 3, 500, sender, consumers);
        tap.take();
        exchange(through, 10, 500, sender, consumers);

        // A new path or a new key may take one Read.
        assertThat(tap.take())
            .filteredOn(post -> post.kind() == PostTap.Kind.READ)
            .hasSizeLessThan(3);
      }
    } finally {
      ThisGuest.run(multicastArrives ? "true" : ThisGuest.PASS_MULTICAST);
    }
  }

  /**
   * A producer that sends while its paths are opening would not wait as long as that takes here.
   * The wait is short all the same, since a route that sends nothing for 10 seconds is closed.
   */
  private void letPathsOpen() throws Exception {
    Deadline deadline = Deadline.afterMillis(3000);
    while (view.row("d").paths().open() == 0 && !deadline.hasPassed()) {
      Thread.sleep(50);
    }
  }

  private static BlockingQueue<Message> listen(JMSContext in, Destination from) {
    BlockingQueue<Message> received = new LinkedBlockingQueue<>();
    in.createConsumer(from).setMessageListener(received::add);
    return received;
  }

  private Process launch(String role) throws Exception {
    List<String> command = GuestJvm.command(PathProcess.class, List.of());
    command.addAll(List.of(role, node.url(), folder.resolve("progress").toString()));
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  @Test
  void aKilledConsumersMessagesGoToTheNextAndAreFlaggedIfItSawThem() throws Exception {
    start();
    Queue queue = TestNode.queue("d");
    MappedByteBuffer progress = PathProcess.map(folder.resolve("progress"));
    Process process = launch("consume");
    try (JMSContext context = node.factory().createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      AtomicInteger sent = new AtomicInteger();
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(20))
          .atMost(Duration.ofMillis(4 * PATIENCE_MILLIS))
          .until(
              () -> {
                producer.send(queue, Integer.toString(sent.incrementAndGet()));
                letPathsOpen();
                return view.row("d").paths().messages() > 20;
              });
      process.destroyForcibly();
      for (int i = 0; i < 5; i++) {
        producer.send(queue, Integer.toString(sent.incrementAndGet()));
      }
      process.waitFor();

      int seen = progress.getInt(0);
      JMSConsumer consumer = context.createConsumer(queue);
      producer.send(queue, Integer.toString(sent.incrementAndGet()));
      Set<Integer> rest = new HashSet<>();
      while (!rest.containsAll(IntStream.rangeClosed(seen + 1, sent.get()).boxed().toList())) {
        Message next = consumer.receive(PATIENCE_MILLIS);
        int number = PathProcess.numberOf(next);
        assertThat(rest.add(number)).as("message %d is new", number).isTrue();
        assertThat(number > seen || next.getJMSRedelivered())
            .as("flagged, if it was seen")
            .isTrue();
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void aProducerThatIsFrozenAndThenKilledLeavesAnUnbrokenRun() throws Exception {
    start();
    Queue queue = TestNode.queue("d");
    Process process = launch("send");
    try (JMSContext context = node.factory().createContext()) {
      AtomicInteger last = new AtomicInteger();
      context
          .createConsumer(queue)
          .setMessageListener(
              message -> {
                int number = PathProcess.numberOf(message);
                last.set(last.get() == number - 1 && !isRedelivered(message) ? number : -1);
              });
      awaitMoreDirect();

      ThisGuest.run("kill -STOP " + process.pid());
      try (JMSContext other = node.factory().createContext()) {
        other.createConsumer(queue, "FALSE").close();
      }
      ThisGuest.run("kill -CONT " + process.pid());
      awaitMoreDirect();
      process.destroyForcibly().waitFor();

      await()
          .atMost(Duration.ofMillis(PATIENCE_MILLIS))
          .until(() -> last.get() >= view.row("d").flow().out());
      assertThat(last.get()).isPositive();
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private void awaitMoreDirect() throws Exception {
    long before = view.row("d").paths().messages();
    await()
        .atMost(Duration.ofMillis(4 * PATIENCE_MILLIS))
        .until(() -> view.row("d").paths().messages() > before + 10);
  }

  private static boolean isRedelivered(Message message) {
    try {
      return message.getJMSRedelivered();
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }
}
