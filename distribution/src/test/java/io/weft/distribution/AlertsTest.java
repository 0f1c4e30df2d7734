package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import io.weft.node.metric.MetricTable;
import io.weft.node.metric.MetricTables;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The alerts of a single node, on its real metrics. {@link GroupTest} has those of replicas. */
class AlertsTest {
  private static final String HOST = Installation.HOSTS.get(0);

  @TempDir Path folder;
  private int port;
  private WeftConnectionFactory factory;
  private JMSContext context;

  @BeforeEach
  void startANode() throws IOException {
    port = FreePorts.on(HOST, 1).get(0);
    factory =
        new WeftConnectionFactory(
            "vm://alerts?diskLimit=1m&diskFullTimeout=1&maxDeliveryAttempts=1&ringSize=4096"
                + "&httpBind=%s&httpPort=%d&data=%s".formatted(HOST, port, folder.resolve("data")));
    context = factory.createContext();
  }

  @AfterEach
  void stopTheNode() {
    context.close();
    factory.close();
  }

  private Scrape scrape() throws IOException {
    URI metrics = URI.create("http://" + HOST + ":" + port + "/metrics");
    try (InputStream in = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return Scrape.NOTHING.plus("node", new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private Scrape scrapeWith(String series, long value) {
    return await().atMost(Shell.PATIENCE).until(this::scrape, seen -> seen.has(series, value));
  }

  private Promtool change(Scrape before, Scrape after) throws Exception {
    Promtool.require(folder);
    return new Promtool(folder, before, after);
  }

  private static <T> Stream<String> namesIn(MetricTable<T> table) {
    return table.measures().stream().map(table::metricName);
  }

  @ParameterizedTest
  @ValueSource(strings = {"alerts.yml", "dashboard.json"})
  void eachMetricThatAFileNamesExists(String file) throws Exception {
    String text = Files.readString(Installation.get().share("monitoring/" + file));
    List<String> declared = MetricTables.ALL.stream().flatMap(table -> namesIn(table)).toList();

    assertThat(Pattern.compile("weft_\\w+").matcher(text).results().map(MatchResult::group))
        .isNotEmpty()
        .isSubsetOf(declared);
  }

  @Test
  void aFullNodeFiresAtOnceAndItsCausesLater() throws Exception {
    Scrape idle = scrape();
    // One queue gets only its share, so it takes many to fill the disk.
    fill(1);
    fill(100);
    Scrape full = scrapeWith("weft_accepting.*", 0);

    change(idle, full)
        .fires(0)
        .fires(1, "WeftNodeFull")
        .fires(5, "WeftNodeFull", "WeftDiskFilling", "WeftDestinationFull")
        .fires(
            15,
            "WeftNodeFull",
            "WeftDiskFilling",
            "WeftDestinationFull",
            "WeftQueueWithoutConsumers")
        .verify();
  }

  private void fill(int queues) {
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1000; i++) {
                Queue queue = context.createQueue(queues + "." + i % queues);
                context.createProducer().send(queue, new byte[20_000]);
              }
            })
        .hasMessageContaining("diskLimit");
  }

  @Test
  void deadLettersFireWhileTheyGrowAndNotWhileTheyLie() throws Exception {
    String depth = "weft_destination_depth.*name=\"DLQ\".*";
    Scrape none = scrape();
    failAMessage();
    Scrape one = scrapeWith(depth, 1);
    failAMessage();
    Scrape two = scrapeWith(depth, 2);

    String alert = "WeftDeadLettersGrowing";
    change(none, one).fires(-1).fires(0, alert).names(0, alert, "DLQ").fires(20).verify();
    change(one, two).fires(-1).fires(0, alert).fires(9, alert).fires(11).verify();
    Scrape old = two.with("weft_destination_oldest_age_seconds.*", 3600);
    change(Scrape.NOTHING, old).fires(0).verify();
  }

  private void failAMessage() {
    Queue orders = context.createQueue("orders");
    context.createProducer().send(orders, "poison");
    try (JMSContext failing = factory.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = failing.createConsumer(orders)) {
      assertThat(consumer.receive(Shell.PATIENCE.toMillis())).isNotNull();
      failing.rollback();
    }
  }

  @Test
  void aPartitionFiresWhenNoMachineHearsFromItOrItsOwnJournalFills() throws Exception {
    stopTheNode();
    factory =
        new WeftConnectionFactory(
            "vm://partitions?partitions=3&diskLimit=30m&httpBind=%s&httpPort=%d&data=%s"
                .formatted(HOST, port, folder.resolve("three")));
    context = factory.createContext();
    String up = "weft_partition_up\\{partition=\"1\".*";
    Scrape calm = scrapeWith(up, 1);
    Scrape down = calm.with(up, 0);

    change(calm, down).fires(0).fires(1, "WeftPartitionDown").verify();
    change(calm, down.plus("other", "weft_partition_up{partition=\"1\"} 1")).fires(20).verify();
    change(calm, calm.with("weft_partition_disk_bytes\\{partition=\"2\".*", 9 << 20))
        .fires(5, "WeftDiskFilling")
        .verify();
  }

  @Test
  void aSlowSubscriberAndFailedLoginsFire() throws Exception {
    Topic prices = context.createTopic("prices");
    context.createConsumer(prices);
    Scrape calm = scrape();
    context.createProducer().send(prices, new byte[3000]);
    Scrape troubled =
        scrapeWith("weft_subscriber_behind.*", 1).with("weft_logins_failed_total.*", 1000);

    change(calm, troubled)
        .fires(-1)
        .fires(0, "WeftLoginsFailing")
        .fires(15, "WeftSubscriberBehind")
        .verify();
  }
}
