package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.it.faults.Namespace;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The founder, which leads first, has the machine's disk. The followers' are small, and real. */
class ReplicaDiskTest extends ProcessFixture {
  private static final int MESSAGE_BYTES = 256 << 10;

  private final Map<String, Namespace> disks = new TreeMap<>();

  private void launchOnDisk(String name, int mebibytes) throws Exception {
    Path data = Files.createDirectories(folder.resolve(name).resolve("data"));
    disks.put(name, own(Namespace.withDisk(data, mebibytes)));
    launch(name, 128, disks.get(name).launcher());
  }

  private void restart(String name) throws Exception {
    nodes.get(name).kill();
    nodes.get(name).start();
  }

  /** Returns how many messages the group took before it refused one. */
  private int fillUp(JMSContext context) {
    for (int taken = 0; taken < 400; taken++) {
      try {
        context.createProducer().send(QUEUE, new byte[MESSAGE_BYTES]);
      } catch (ResourceAllocationRuntimeException full) {
        return taken;
      }
    }
    throw new AssertionError("The group took more than a majority has room for");
  }

  @Test
  void aFollowerWithNoRoomForTheSnapshotGetsASmallerOneAfterTheBacklogIsDrained() throws Exception {
    Namespace.assumeAvailable();
    launch("a", 128, List.of(), "--replica-log-size=1m");
    launch("b", 128, List.of(), "--replica-log-size=1m");
    launchOnDisk("c", 24);
    awaitAllLevel();
    nodes.get("c").kill();

    try (JMSContext context = new WeftConnectionFactory(group.url("ab")).createContext()) {
      int count = 160;
      for (int i = 0; i < count; i++) {
        context.createProducer().send(QUEUE, new byte[MESSAGE_BYTES]);
      }
      Cluster.eventually().ignoreExceptions().until(() -> bytesUnder("a", "sm") > 30 << 20);
      nodes.get("c").start();
      Cluster.eventually().until(() -> logOf("a").contains("The replica c has no room"));

      JMSConsumer consumer = context.createConsumer(QUEUE);
      for (int i = 0; i < count; i++) {
        assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      }
    }
    awaitAllLevel();
  }

  @Test
  void aFullFollowerIsNotHeldUpByConsumedMessagesInAnIdleLeadersJournal() throws Exception {
    Namespace.assumeAvailable();
    launch("a", 128, List.of());
    launch("b", 128, List.of());
    launchOnDisk("c", 16);
    awaitAllLevel();
    nodes.get("c").kill();
    disks.get("c").shell("cat /dev/zero > '%s/filler'; true".formatted(nodes.get("c").data()));
    try (JMSContext context = new WeftConnectionFactory(group.url("ab")).createContext()) {
      // Too little for the leader to reclaim for its own sake, and too much for the follower.
      int count = 7;
      for (int i = 0; i < count; i++) {
        context.createProducer().send(QUEUE, new byte[MESSAGE_BYTES]);
      }
      JMSConsumer consumer = context.createConsumer(QUEUE);
      for (int i = 0; i < count; i++) {
        assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      }
    }
    Cluster.eventually().ignoreExceptions().until(() -> bytesUnder("a", "sm") > 1 << 20);

    nodes.get("c").start();

    awaitAllLevel();
    assertThat(logOf("a")).contains("The replica c has no room");
  }

  private long bytesUnder(String name, String folderName) throws IOException {
    try (Stream<Path> files = Files.walk(nodes.get(name).data())) {
      return files
          .filter(file -> file.toString().contains("/" + folderName + "/"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  @Test
  void theGroupTakesWhatAMajorityHasRoomForAndAFullReplicaStartsAndCatchesUp() throws Exception {
    Namespace.assumeAvailable();
    launch("a", 128, List.of());
    launchOnDisk("b", 64);
    launchOnDisk("c", 24);
    awaitAllLevel();

    String url = group.url("abc", "diskFullTimeout=2000");
    try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
      int taken = fillUp(context);
      assertThat(taken * MESSAGE_BYTES).isBetween(24 << 20, 64 << 20);
      assertThat(logOf("a"))
          .containsOnlyOnce("The replica c has no room")
          .containsOnlyOnce("A majority of the replicas has room");

      restart("c");
      nodes.get("b").kill();
      disks.get("b").shell("cat /dev/zero > '%s/filler'; true".formatted(nodes.get("b").data()));
      nodes.get("b").start();

      JMSConsumer consumer = context.createConsumer(QUEUE);
      for (int i = 0; i < taken; i++) {
        assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      }
    }
    awaitAllLevel();
    send(group.url("abc"), QUEUE, "room again");
    awaitAllLevel();
    nodes.get("a").kill();
    assertThat(drain(group.url("abc"))).containsExactly("room again");
  }
}
