package io.weft.it.monitor;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.it.TestNode;
import io.weft.node.metric.NodeMetric;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest extends Watched {
  private static Flow flow(NodeSnapshot snapshot, String kind) {
    List<Backlog> rows =
        snapshot.destinations().stream().filter(row -> row.kind().equals(kind)).toList();
    assertThat(rows).hasSize(1);
    return rows.get(0).flow();
  }

  @Test
  void aQueueCountsAMessageUntilItIsAcknowledged() throws Exception {
    TestNode node = start();
    JMSContext context = keep(node.factory().createContext(JMSContext.CLIENT_ACKNOWLEDGE));
    send(context, queue("orders"), 5, 1000);
    JMSConsumer consumer = context.createConsumer(queue("orders"));
    consumer.receive().acknowledge();
    consumer.receive();
    context.createBrowser(queue("orders")).getEnumeration();

    eventually(
        () -> {
          Flow flow = flow(look(node), "queue");
          assertThat(List.of(flow.depth(), flow.in(), flow.out())).containsExactly(4L, 5L, 1L);
          assertThat(flow.bytes()).isBetween(4000L, 4800L);
          assertThat(flow.consumers()).isOne();
          assertThat(flow.ageMillis()).isPositive();
        });
  }

  @Test
  void aBacklogKeepsItsSizeAndAgeOnDiskAndThroughARestart() throws Exception {
    String[] settings = {"data=" + folder, "memoryLimit=64k", "diskLimit=16m"};
    TestNode first = start(settings);
    send(connect(first), queue("orders"), 100, 2000);
    long sentBy = System.currentTimeMillis();
    NodeSnapshot before = look(first);
    first.close();
    TestNode node = start(settings);
    NodeSnapshot after = look(node);

    assertThat(flow(after, "queue").bytes())
        .isEqualTo(flow(before, "queue").bytes())
        .isGreaterThan(200_000);
    assertThat(after.millis() - flow(after, "queue").ageMillis())
        .isBetween(sentBy - 60_000, sentBy);
    assertThat(before.metric(NodeMetric.JOURNAL_SYNCS)).isGreaterThanOrEqualTo(100);
    assertThat(before.metric(NodeMetric.JOURNAL_SYNC_NANOS)).isPositive();
    assertThat(before.metric(NodeMetric.DISK_BYTES)).isGreaterThan(200_000);
    assertThat(before.metric(NodeMetric.DISK_LIMIT_BYTES)).isBetween(8L << 20, 16L << 20);

    JMSConsumer consumer = connect(node).createConsumer(queue("orders"));
    IntStream.range(0, 100).forEach(i -> consumer.receive());
    eventually(
        () -> assertThat(flow(look(node), "queue")).isEqualTo(new Flow(0, 0, 0, 1, 100, 100)));
  }

  @Test
  void aTopicShowsItsSlowestSubscriberAndEachNamedSubscription() throws Exception {
    TestNode node = start();
    JMSContext frozen = connect(node, "clientID=frozen");
    JMSContext quick = connect(node, "clientID=quick");
    JMSConsumer reading = quick.createConsumer(topic("prices.gold"));
    frozen.createConsumer(topic("prices.gold"));
    frozen.createDurableConsumer(topic("prices.#"), "audit").close();
    send(quick, topic("prices.gold"), 10, 100);
    IntStream.range(0, 10).forEach(i -> reading.receive());

    eventually(
        () -> {
          NodeSnapshot snapshot = look(node);
          assertThat(snapshot.destinations())
              .extracting(
                  Backlog::kind,
                  Backlog::subscription,
                  row -> row.flow().depth(),
                  row -> row.flow().consumers(),
                  row -> row.flow().in(),
                  row -> row.flow().out())
              .containsExactlyInAnyOrder(
                  tuple("topic", "", 10L, 2, 10L, 10L),
                  tuple("wildcard", "", 0L, 0, 10L, 0L),
                  tuple("durable_subscription", "audit", 10L, 0, 10L, 0L));
          assertThat(snapshot.subscribers())
              .extracting(row -> row.lag().clientId(), row -> row.lag().messages())
              .containsExactly(tuple("frozen", 10L), tuple("quick", 0L));
        });
    reading.close();
    assertThat(flow(look(node), "topic").out()).isEqualTo(10);
  }

  @Test
  void aFullQueueIsMarkedAndItsStallsAreCounted() throws Exception {
    TestNode node = start("memoryLimit=64k");
    long stalls = look(node).metric(ProcessMetric.PRODUCER_STALLS);
    send(connect(node), queue("orders"), 1, 40_000);

    NodeSnapshot snapshot = look(node);

    assertThat(snapshot.destinations()).singleElement().matches(Backlog::full);
    assertThat(snapshot.metric(ProcessMetric.PRODUCER_STALLS)).isGreaterThan(stalls);
    assertThat(snapshot.metric(NodeMetric.MEMORY_BYTES)).isGreaterThan(40_000);
    assertThat(snapshot.metric(NodeMetric.MEMORY_LIMIT_BYTES)).isEqualTo(65_536);
  }

  @Test
  void anAnswerSaysHowManyRowsItHasCutAndKeepsTheDeepest() throws Exception {
    TestNode node = start();
    JMSContext context = connect(node);
    for (int depth = 1; depth <= 5; depth++) {
      send(context, queue("q" + depth), depth, 1);
    }

    NodeSnapshot snapshot = ((Reply.Snapshot) call(node, new Request.GetSnapshot(2))).snapshot();

    assertThat(snapshot.destinations())
        .extracting(row -> row.address().name())
        .containsExactly("q5", "q4");
    assertThat(snapshot.omitted()).isEqualTo(new NodeSnapshot.Omitted(3, 0, 0));
  }

  @Test
  void theLongestNamesStillFitInAFrame() throws Exception {
    TestNode node = start("maxMessageSize=1024");
    JMSContext context = connect(node);
    for (int i = 0; i < 2200; i++) {
      context.createConsumer(queue(i + "€".repeat(1020)));
    }

    NodeSnapshot snapshot = look(node);

    assertThat(snapshot.destinations())
        .isNotEmpty()
        .hasSize(2200 - snapshot.omitted().destinations());
  }

  @Test
  void aConnectionCannotPileUpSnapshots() throws Exception {
    EngineDriver client = ThreadedDriver.connect(ConnectionUrl.parse(start().url()));
    client.lock();
    try {
      assertThatThrownBy(
              () -> {
                for (var call :
                    Stream.generate(() -> client.engine().call(new Request.GetSnapshot(1)))
                        .limit(1000)
                        .toList()) {
                  client.await(call);
                }
              })
          .hasMessageContaining("one snapshot at a time");
    } finally {
      client.unlock();
      client.close();
    }
  }

  @Test
  void aUserSeesOnlyWhatTheyManage() throws Exception {
    TestNode node = start(users());
    JMSContext app = connect(node, as("app"));
    app.setClientID("shop");
    for (String name : List.of("orders.new", "salaries")) {
      send(app, queue(name), 1, 1);
      app.createConsumer(topic(name));
      app.createDurableConsumer(topic(name), name);
    }
    app.createConsumer(topic("#"));

    NodeSnapshot part = look(node, as("clerk"));

    NodeSnapshot all = look(node, as("root"));

    assertThat(part.destinations())
        .hasSize(3)
        .allMatch(row -> row.address().name().equals("orders.new"));
    assertThat(part.subscribers())
        .extracting(row -> row.lag().topic().name())
        .containsExactly("orders.new");
    assertThat(part.connections()).isEmpty();
    assertThat(part.metrics()).isEmpty();
    assertThat(part.omitted()).isEqualTo(NodeSnapshot.Omitted.NOTHING);

    assertThat(all.destinations()).hasSize(7);
    assertThat(all.connections())
        .filteredOn(row -> row.number() == all.subscribers().get(0).connection())
        .extracting(
            NodeSnapshot.Client::user,
            NodeSnapshot.Client::clientId,
            row -> row.address().replaceAll(":\\d+$", ""),
            NodeSnapshot.Client::transport,
            NodeSnapshot.Client::encrypted)
        .containsExactly(tuple("app", "shop", "127.0.0.1", "tcp", false));
  }

  @Test
  void aUserWhoManagesNothingIsRefused() throws Exception {
    TestNode node = start(users());

    assertThatThrownBy(() -> call(node, new Request.GetSnapshot(1), as("app")))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("manage");
  }
}
