package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.BranchId;
import io.weft.it.TestNode;
import io.weft.it.xa.Party;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnection;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the commands do that one partition cannot show. */
class PartitionedCommandsTest extends ThreePartitions {
  @BeforeEach
  void start() throws IOException {
    startPartitions("maxDeliveryAttempts=1", "httpPort=0");
  }

  private String get(String path) throws IOException {
    URI address = URI.create(node.statusPage()).resolve(path);
    try (InputStream in = address.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private void subscribeAndPublishEverywhere() {
    try (JMSContext owner = node.factory("clientID=screen").createContext()) {
      owner.createDurableConsumer(TestNode.topic("news.#"), "all");
    }
    for (String topic : List.of("news.p0", "news.p1", "news.p1", "news.p2")) {
      context.createProducer().send(TestNode.topic(topic), topic);
    }
  }

  private String onSubscription(String... arguments) {
    String[] all = List.of(arguments).toArray(new String[arguments.length + 2]);
    all[arguments.length] = "--subscription";
    all[arguments.length + 1] = "--client-id=screen";
    return run(all).success();
  }

  @Test
  void theFiguresShowWhereEachDestinationLivesAndEachConnectionOnce() throws Exception {
    subscribeAndPublishEverywhere();
    context.createProducer().send(TestNode.queue("q.p1"), "x").send(TestNode.queue("q.p2"), "y");

    eventually(
        () ->
            assertThat(run("stat").success())
                .containsPattern("(?m)^ +partition destinations +memory +disk$")
                .containsPattern("(?m)^ +1 .* queue +1  \"q.p1\"$")
                .containsPattern("(?m)^ +4 .* durable_subscription +0,1,2  \"news.#\" as \"all\"")
                .containsPattern("(?m)^connections +2$"));
    assertThat(run("top", "--count", "1", "--interval", "0.1").success())
        .contains("partitions 3", "2  queue \"q.p2\"");
    assertThat(run("stat", "--json").success())
        .contains(
            "\"partitions\":[0,1,2],\"inTransit\":0",
            "{\"partition\":\"2\",\"leader\":\"\",\"up\":1");
    for (String path : List.of("/metrics", "/metrics/cluster")) {
      assertThat(get(path).lines())
          .contains(
              "weft_partition_up{partition=\"1\"} 1",
              "weft_destination_depth{kind=\"queue\",name=\"q.p2\"} 1",
              "weft_destination_in_transit{kind=\"queue\",name=\"q.p2\",partitions=\"2\"} 0");
    }
    assertThat(get("/health")).isEqualTo("ok\n");
  }

  @Test
  void aSubscriptionsPiecesArePurgedMovedAndDeletedAsOne() {
    subscribeAndPublishEverywhere();

    assertThat(onSubscription("purge", "all", "--count=2")).startsWith("Purged 2 ");
    assertThat(onSubscription("move", "all", "kept.p0", "--create")).startsWith("Moved 2 ");
    eventually(
        () -> assertThat(waiting("kept.p0")).containsExactlyInAnyOrder("news.p1", "news.p2"));

    context.createProducer().send(TestNode.topic("news.p2"), "last");
    assertThat(onSubscription("delete", "all")).startsWith("Deleted").contains("1 message.");
    assertThat(run("stat").success()).doesNotContain("durable_subscription");
    assertThat(run("purge", "all", "--subscription", "--client-id=screen").failure(1))
        .contains("There is no durable subscription");
  }

  @Test
  void aMoveNeedsItsTargetInAnotherPartitionToExist() {
    send("from.p1", "a", "b", "c");
    send("to.p2", "first");

    assertThat(run("move", "from.p1", "typo.p2").failure(1)).contains("typo.p2", "--create");
    assertThat(run("browse", "from.p1,typo.p2").failure(1)).contains("typo.p2");
    assertThat(waiting("from.p1,to.p2")).containsExactlyInAnyOrder("a", "b", "c", "first");
    assertThat(run("move", "from.p1", "to.p2").success()).startsWith("Moved 3 ");

    eventually(() -> assertThat(waiting("to.p2")).containsExactly("first", "a", "b", "c"));
  }

  @Test
  void whatAFullTargetCannotTakeIsCountedWithItAsInTransit() throws Exception {
    startPartitions("memoryLimit=768k");
    send("from.p1", Collections.nCopies(100, "x".repeat(900)).toArray(String[]::new));
    send("to.p2", Collections.nCopies(100, "y".repeat(900)).toArray(String[]::new));

    assertThat(run("move", "from.p1", "to.p2", "--count=60").success()).startsWith("Moved 60 ");
    eventually(() -> assertThat(run("stat").success()).contains("\"to.p2\" (full)"));
    assertThat(run("move", "from.p1", "to.p2", "--count=10").success()).startsWith("Moved 10 ");

    eventually(
        () ->
            assertThat(run("stat").success())
                .containsPattern("(?m)^ +170 .* 2  \"to.p2\" \\(full\\) \\(\\d+ in transit\\)$"));
    assertThat(run("receive", "to.p2", "--count=170", "--timeout=1m").success()).hasLineCount(170);
  }

  @Test
  void deadLettersGoBackToTheirOwnPartition() {
    send("q.p1", "poison");
    try (JMSContext failing = node.factory().createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = failing.createConsumer(TestNode.queue("q.p1"))) {
      assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      failing.rollback();
    }
    eventually(() -> assertThat(waiting("DLQ")).containsExactly("poison"));

    assertThat(run("move", "DLQ").success()).startsWith("Moved 1 ");

    eventually(() -> assertThat(waiting("q.p1")).containsExactly("poison"));
  }

  @Test
  void theSchedulesOfAllPartitionsAreOneQueue() {
    for (String queue : List.of("q.p1", "q.p2")) {
      context
          .createProducer()
          .setProperty("AMQ_SCHEDULED_REPEAT", 5)
          .setProperty("AMQ_SCHEDULED_PERIOD", 3_600_000L)
          .send(TestNode.queue(queue), queue);
    }

    eventually(
        () -> assertThat(waiting("weft-scheduled")).containsExactlyInAnyOrder("q.p1", "q.p2"));
    assertThat(run("purge", "weft-scheduled").success()).startsWith("Purged 2 ");
  }

  @Test
  void aBranchWithWorkInTwoPartitionsIsListedAndSettledOnce() throws Exception {
    try (XAConnection connection = node.factory().createXAConnection()) {
      Party party = new Party(connection);
      BranchId xid = new BranchId(7, "aa", "01");
      party.start(xid);
      party.send(TestNode.queue("q.p1"), "one");
      party.send(TestNode.queue("q.p2"), "two");
      party.endAndPrepare(xid);
    }

    assertThat(run("xa", "list").success().lines()).containsExactly("7:aa:01");
    assertThat(run("xa", "parts").success().lines())
        .map(line -> line.replaceAll("^\\S+ |, \\d+ s old$", ""))
        .containsExactly(
            "xa in partition 1, decided by partition 0",
            "xa in partition 2, decided by partition 0");
    run("xa", "commit", "7:aa:01").success();

    eventually(() -> assertThat(waiting("q.*")).containsExactlyInAnyOrder("one", "two"));
    run("xa", "forget", "7:aa:01").success();
    assertThat(run("xa", "parts").success()).isEmpty();
    assertThat(run("xa", "settled").success()).isEmpty();
  }
}
