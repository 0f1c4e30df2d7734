package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Shared memory is unmapped as it is closed, though what used it is still reachable. */
@EnabledOnOs(OS.LINUX)
class MappingsTest {
  private static final Duration PATIENCE = Duration.ofMillis(TestNode.PATIENCE_MILLIS);

  @TempDir Path folder;

  /** Only a client maps read-only. */
  private long views() throws IOException {
    return mappings(" r--s ");
  }

  private long mappings(String part) throws IOException {
    try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"))) {
      return lines.filter(line -> line.contains(folder.toString()) && line.contains(part)).count();
    }
  }

  private List<JMSConsumer> subscribe(JMSContext context) throws IOException {
    List<JMSConsumer> consumers = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Topic topic = TestNode.topic("t" + i);
      JMSConsumer consumer = context.createConsumer(topic);
      context.createProducer().send(topic, "a");
      assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      consumers.add(consumer);
    }
    assertThat(views()).isEqualTo(10);
    return consumers;
  }

  @Test
  void closingConsumersAndConnectionsUnmapsBothEnds() throws IOException {
    try (TestNode node = TestNode.start("shm", "shmFolder=" + folder, "ringSize=4096")) {
      JMSContext context = node.factory().createContext();
      subscribe(context).forEach(JMSConsumer::close);
      await().atMost(PATIENCE).until(() -> views() == 0);

      subscribe(context);
      context.close();

      await().atMost(PATIENCE).until(() -> views() + mappings("/link-") == 0);
    }
    assertThat(mappings("")).isZero();
  }

  @Test
  void aClientThatLosesItsNodeUnmapsAll() throws IOException {
    TestNode node = TestNode.start("shm", "shmFolder=" + folder, "ringSize=4096");
    try (JMSContext context =
        new WeftConnectionFactory(node.url("reconnectAttempts=0")).createContext()) {
      try (node) {
        subscribe(context);
      }
    }

    await().atMost(PATIENCE).until(() -> mappings("") == 0);
  }
}
