package io.weft.it.direct;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.it.durability.KillableNode;
import io.weft.it.jms.Background;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes are killed and frozen while their messages go direct, under default settings. */
@EnabledOnOs(OS.LINUX)
class DirectKillTest {
  @TempDir Path folder;
  private TestNode node;
  private NodeView view;
  private JMSContext context;
  private Process process;
  private MappedByteBuffer progress;

  @BeforeEach
  void startNode() throws Exception {
    node = TestNode.start("shm", "shmFolder=" + folder);
    view = new NodeView(node);
    context = node.factory().createContext();
  }

  @AfterEach
  void stop() {
    process.destroyForcibly().onExit().join();
    context.close();
    view.close();
    node.close();
  }

  private void launch(String role) throws IOException {
    Path file = folder.resolve("progress");
    progress = PathProcess.map(file);
    List<String> command = KillableNode.java(KillableNode.QUICK_START, PathProcess.class);
    command.addAll(List.of(role, node.url(), file.toString()));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  private void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  /**
   * Counts the messages that come in order, once each and unflagged, up to the first that does not.
   */
  private AtomicInteger listen(JMSContext in, Destination from) {
    AtomicInteger last = new AtomicInteger();
    in.createConsumer(from)
        .setMessageListener(
            message -> {
              int number = PathProcess.numberOf(message);
              last.set(last.get() == number - 1 ? number : -1);
            });
    return last;
  }

  @ParameterizedTest
  @ValueSource(strings = {"send", "publish"})
  void aProducerThatIsFrozenAndThenKilledLosesAndRepeatsNothing(String role) throws Exception {
    Destination from = role.equals("send") ? TestNode.queue("d") : TestNode.topic("d");
    AtomicInteger last = listen(context, from);
    launch(role);
    view.awaitDirect(1);

    signal("STOP");
    try (JMSContext other = node.factory().createContext()) {
      other.createConsumer(from, "FALSE").close();
    }
    assertThat(view.snapshot().destinations()).allMatch(row -> row.paths().open() == 0);
    signal("CONT");
    view.awaitDirect(1);
    process.destroyForcibly().waitFor();

    await()
        .atMost(Duration.ofMillis(PATIENCE_MILLIS))
        .untilAsserted(
            () -> assertThat(last.get()).isBetween(progress.getInt(0), progress.getInt(0) + 1));
    await().atMost(Duration.ofMillis(PATIENCE_MILLIS)).untilAsserted(this::assertNoPathIsMapped);
  }

  private void assertNoPathIsMapped() throws IOException {
    assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
        .noneMatch(line -> line.contains(folder.toString()) && line.contains("/path-"));
  }

  @Test
  void aKilledConsumersMessagesGoToTheNextAndAreFlaggedIfItSawThem() throws Exception {
    Queue queue = TestNode.queue("d");
    launch("consume");
    AtomicBoolean isOver = new AtomicBoolean();
    Background<Integer> sending =
        Background.start(
            () -> {
              try (JMSContext own = node.factory().createContext()) {
                JMSProducer producer =
                    own.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
                int number = 0;
                while (!isOver.get()) {
                  producer.send(queue, Integer.toString(++number));
                  PathProcess.pace(number);
                }
                return number;
              }
            });
    view.awaitDirect(1);

    process.destroyForcibly().waitFor();
    await()
        .until(
            () ->
                view.snapshot().destinations().stream()
                    .allMatch(row -> row.flow().consumers() == 0 && row.flow().depth() > 0));
    isOver.set(true);
    int sent = sending.result();

    int seen = progress.getInt(0);
    JMSConsumer consumer = context.createConsumer(queue);
    Message first = consumer.receive(PATIENCE_MILLIS);
    int number = PathProcess.numberOf(first);
    assertThat(number).isLessThanOrEqualTo(seen + 1);
    for (Message next = first;
        next != null;
        next = number++ < sent ? consumer.receive(PATIENCE_MILLIS) : null) {
      assertThat(PathProcess.numberOf(next)).isEqualTo(number);
      assertThat(number > seen || next.getJMSRedelivered()).as("flagged, if it was seen").isTrue();
    }
    assertThat(number).isEqualTo(sent + 1);
  }
}
