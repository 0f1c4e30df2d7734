package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.it.durability.KillableNode;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.metric.NodeMetric;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReplicaHeapTest extends ProcessFixture {
  private static final int MESSAGE_BYTES = 512 << 10;

  private void commit(int transactions, int messages) {
    try (JMSContext context =
        new WeftConnectionFactory(group.url("abc")).createContext(JMSContext.SESSION_TRANSACTED)) {
      for (int i = 0; i < transactions; i++) {
        for (int j = 0; j < messages; j++) {
          context.createProducer().send(QUEUE, new byte[MESSAGE_BYTES - 1024]);
        }
        context.commit();
      }
    }
  }

  @Test
  void duplicateIdsLeaveRoomForATransactionOfALargeMessage() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      launch(name, 64, List.of());
    }
    awaitAllLevel();
    try (JMSContext context = new WeftConnectionFactory(group.url("abc")).createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int id = 0; id < 100_000; id++) {
        producer.setProperty("_AMQ_DUPL_ID", "id " + id).send(context.createTopic("unheard"), "");
      }
    }
    int length = 7_700_000;
    try (JMSContext context =
        new WeftConnectionFactory(group.url("abc")).createContext(JMSContext.SESSION_TRANSACTED)) {
      context.createProducer().send(QUEUE, new byte[length]);
      context.commit();

      assertThat(context.createConsumer(QUEUE).receiveBody(byte[].class, TestNode.PATIENCE_MILLIS))
          .hasSize(length);
    }
  }

  @Test
  void leaderDoesNotKeepInItsHeapWhatASlowFollowerLacks() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      launch(name, 64, List.of());
    }
    awaitAllLevel();
    commit(1, 14);
    String leader = leader();
    KillableNode slow = nodes.get(group.others(leader).substring(1));
    long before = nodes.get(leader).liveHeap() - accountOf(leader);

    CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> commit(16, 14));
    while (!sending.isDone()) {
      slow.signal("CONT");
      Thread.sleep(20);
      slow.signal("STOP");
      Thread.sleep(80);
    }
    sending.get();

    // The account only shrinks from here on, so it is read first.
    long account = accountOf(leader);
    assertThat(nodes.get(leader).liveHeap() - account - before).isLessThan(4 << 20);
    slow.signal("CONT");
    awaitAllLevel();
  }

  private long accountOf(String name) throws Exception {
    return group.look(name).metric(NodeMetric.HEAP_BYTES);
  }

  @Test
  void followersHoldTheLargestTransactionsAlsoWhenTheyCatchUp() throws Exception {
    int heapMiB = Integer.getInteger("weft.heap", 64);
    int messages = heapMiB * 2 * 75 / 512;
    for (String name : List.of("a", "b", "c")) {
      launch(name, heapMiB, List.of());
    }
    awaitAllLevel();
    commit(4, messages);
    nodes.get("c").kill();
    commit(8, messages);
    launch("c", heapMiB, List.of());
    awaitAllLevel();
    try (JMSContext context = new WeftConnectionFactory(group.url("abc")).createContext()) {
      JMSConsumer consumer = context.createConsumer(QUEUE);
      for (int i = 0; i < 12 * messages; i++) {
        assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      }
    }
    awaitAllLevel();
  }
}
