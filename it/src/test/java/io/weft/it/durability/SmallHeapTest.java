package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.it.Cable;
import io.weft.it.RawPeer;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary workloads, each of which is several times what the node's heap could hold at once. */
class SmallHeapTest {
  @TempDir Path folder;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private KillableNode node;
  private WeftConnectionFactory factory;

  private void start(int heapMib) throws IOException {
    node =
        new KillableNode(
            folder, List.of("-Xmx" + heapMib + "m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"));
    node.start();
    factory = new WeftConnectionFactory(node.url("tcp"));
  }

  @AfterEach
  void theNodeHasSurvived() {
    threads.shutdownNow();
    try (KillableNode ending = node) {
      assertThat(ending.isRunning()).as(ending::log).isTrue();
      factory.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"1500, 102400", "20, 8000000"})
  void aBacklogThatExpiresWhileTheNodeIsDownReachesExpiryQueue(int count, int size)
      throws Exception {
    start(64);
    long timeToLive = 3000;
    try (JMSContext context = factory.createContext()) {
      for (int i = 0; i < count; i++) {
        context
            .createProducer()
            .setTimeToLive(timeToLive)
            .setProperty("n", i)
            .send(queue("q"), new byte[size]);
      }
    }
    node.kill();
    Thread.sleep(timeToLive);
    node.start();

    try (JMSContext context = factory.createContext()) {
      JMSConsumer consumer = context.createConsumer(queue("ExpiryQueue"));
      BitSet seen = new BitSet();
      for (int i = 0; i < count; i++) {
        seen.set(DurableFixture.next(consumer).getIntProperty("n"));
      }
      assertThat(seen.cardinality()).isEqualTo(count);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void everLongerTransactionsOfEmptyMessagesAreRefusedBeforeTheyFillTheHeap(int mode)
      throws Exception {
    start(64);
    try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = context.createProducer().setDeliveryMode(mode);
      Message empty = context.createMessage();
      AtomicInteger committed = new AtomicInteger();

      assertThatThrownBy(
              () -> {
                for (int count = 30_000; count < 1_000_000; count += count / 8) {
                  for (int i = 0; i < count; i++) {
                    producer.send(queue("q"), empty);
                  }
                  context.commit();
                  committed.addAndGet(count);
                }
              })
          .isInstanceOf(TransactionRolledBackRuntimeException.class)
          .hasMessageFindingMatch("transactionLimit|heap");

      assertThat(committed).hasPositiveValue();
      JMSConsumer consumer = context.createConsumer(queue("q"));
      for (int i = 0; i < committed.get(); i++) {
        DurableFixture.next(consumer);
      }
      context.commit();
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource({"true, true", "false, true", "false, false"})
  void slowLinksTakeTurnsAtLargeMessages(boolean persistent, boolean isBacklog) throws Exception {
    start(64);
    int links = 20;
    byte[] body = new byte[6 << 20];
    int mode = persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    Runnable send =
        () -> {
          try (JMSContext context = factory.createContext()) {
            for (int i = 0; i < links; i++) {
              context.createProducer().setDeliveryMode(mode).send(queue("q" + i), body);
            }
          }
        };
    if (isBacklog) {
      send.run();
    }

    try (Cable cable = new Cable(URI.create(node.url("tcp")).getPort());
        WeftConnectionFactory slow =
            new WeftConnectionFactory(cable.url() + "?reconnectAttempts=0")) {
      cable.ration(Cable.Way.TO_CLIENT);
      List<Future<Integer>> lengths = new ArrayList<>();
      for (int i = 0; i < links; i++) {
        Queue from = queue("q" + i);
        lengths.add(
            threads.submit(
                () -> {
                  try (JMSContext context = slow.createContext()) {
                    return context
                        .createConsumer(from)
                        .receiveBody(byte[].class, 4 * PATIENCE_MILLIS)
                        .length;
                  }
                }));
      }
      Future<?> sending = threads.submit(isBacklog ? () -> {} : send);
      while (!lengths.stream().allMatch(Future::isDone)) {
        cable.allowAtMost(Cable.Way.TO_CLIENT, 600_000);
        Thread.sleep(10);
      }
      sending.get();
      for (Future<Integer> length : lengths) {
        assertThat(length.get()).isEqualTo(body.length);
      }
    }
  }

  @Test
  void aThousandTcpConnectionsFitInLittleDirectMemory() throws Exception {
    start(32);
    List<RawPeer> peers = new ArrayList<>();
    try {
      while (peers.size() < 1000) {
        peers.add(new RawPeer(node.url("tcp")));
      }
      assertThat(peers.get(0).call(new Request.Ping())).isInstanceOf(Reply.Time.class);
    } finally {
      peers.forEach(RawPeer::close);
    }
  }

  /** Expiry then frees no chunk, and a selector's tags would add to each. */
  @Test
  void aNodeWhoseIndexIsFullStillAdmitsConsumersAndDrains() throws Exception {
    start(32);
    int lasting = 0;
    try (WeftConnectionFactory impatient =
            new WeftConnectionFactory(node.url("tcp") + "?sendTimeout=2000");
        JMSContext context = impatient.createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      long expiry = System.currentTimeMillis() + 5000;
      for (int i = 0; ; i++) {
        boolean lasts = i % 32 == 0;
        try {
          producer
              .setTimeToLive(lasts ? 0 : Math.max(1, expiry - System.currentTimeMillis()))
              .send(queue("q"), "");
        } catch (ResourceAllocationRuntimeException full) {
          break;
        }
        lasting += lasts ? 1 : 0;
      }
      Thread.sleep(Math.max(0, expiry - System.currentTimeMillis()) + 1000);
      assertThat(context.createConsumer(queue("q"), "a = 1 AND b = 2").receive(1000)).isNull();
    }

    try (JMSContext context = factory.createContext()) {
      JMSConsumer consumer = context.createConsumer(queue("q"));
      for (int i = 0; i < lasting; i++) {
        DurableFixture.next(consumer);
      }
    }
  }

  @Test
  void theGroupsOfManyQueuesAreBoundedTogether() throws Exception {
    start(32);
    try (JMSContext context = factory.createContext(JMSContext.DUPS_OK_ACKNOWLEDGE)) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < 12; i++) {
        JMSConsumer consumer = context.createConsumer(queue("q" + i));
        for (int group = 0; group < 30_000; ) {
          for (int sent = 0; sent < 1000; sent++) {
            producer.setProperty("JMSXGroupID", "order-" + group++).send(queue("q" + i), "");
          }
          for (int received = 0; received < 1000; received++) {
            DurableFixture.next(consumer);
          }
        }
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void topicsWithSubscribersOverTcpCostNoMappings() throws Exception {
    start(600);
    try (JMSContext one = factory.createContext();
        WeftConnectionFactory second = new WeftConnectionFactory(node.url("tcp"));
        JMSContext other = second.createContext()) {
      List<JMSConsumer> subscribers = new ArrayList<>();
      for (int i = 0; i < 66_000; i++) {
        subscribers.add((i % 2 == 0 ? one : other).createConsumer(topic("t" + i)));
      }
      assertThat(node.countMappings()).isLessThan(1000);

      for (int i = 0; i < subscribers.size(); i += 1001) {
        one.createProducer().send(topic("t" + i), new byte[i + 1]);
        assertThat(subscribers.get(i).receiveBody(byte[].class, PATIENCE_MILLIS)).hasSize(i + 1);
      }
    }
  }

  @Test
  void anUnreadVirtualTopicWithManyQueuesLeavesRoomToConnectAndToSendElsewhere() throws Exception {
    start(64);
    try (WeftConnectionFactory impatient =
            new WeftConnectionFactory(node.url("tcp") + "?sendTimeout=1000");
        JMSContext context = impatient.createContext()) {
      for (int i = 0; i < 500; i++) {
        context.createConsumer(queue("Consumer.c" + i + ".VirtualTopic.Z")).close();
      }
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);

      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 100_000; i++) {
                  producer.send(context.createTopic("VirtualTopic.Z"), "x");
                }
              })
          .hasMessageContaining("sendTimeout");
    }

    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(queue("payments"), "goes on");
      DurableFixture.next(context.createConsumer(queue("Consumer.c0.VirtualTopic.Z")));
    }
  }
}
