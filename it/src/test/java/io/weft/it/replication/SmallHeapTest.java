package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.control.Snapshot;
import io.weft.it.TestNode;
import io.weft.it.durability.KillableNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Replicas in JVMs of their own, which end at their first {@link OutOfMemoryError}. */
class SmallHeapTest extends GroupFixture {
  private static final int MESSAGE_BYTES = 512 << 10;

  private final Map<String, KillableNode> nodes = new TreeMap<>();

  private void launch(String name, int heapMiB) throws IOException {
    List<String> jvm =
        List.of(
            "-Xmx" + heapMiB + "m",
            "-XX:+UseG1GC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError");
    String[] flags = {"--name=" + name, "--replicas=" + group.roster("abc"), "--segment-size=8m"};
    int port = group.address(name).getPort();
    nodes.put(name, own(new KillableNode(List.of(), port, folder.resolve(name), jvm, flags)));
    nodes.get(name).launch();
  }

  private void awaitAllLevel() {
    Cluster.eventually()
        .ignoreExceptions()
        .failFast(() -> !nodes.values().stream().allMatch(KillableNode::isRunning))
        .until(() -> nodes.keySet().stream().anyMatch(this::leadsALevelGroup));
  }

  private boolean leadsALevelGroup(String name) {
    List<Snapshot.Replica> rows = assertDoesNotThrow(() -> group.look(name)).replicas();
    return rows.stream().anyMatch(row -> row.self() && row.role() == Snapshot.Replica.Role.LEADER)
        && rows.stream().allMatch(Cluster::isLevel);
  }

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
  void followersHoldTheLargestTransactionsAlsoWhenTheyCatchUp() throws Exception {
    int heapMiB = Integer.getInteger("weft.heap", 64);
    int messages = heapMiB * 2 * 75 / 512;
    for (String name : List.of("a", "b", "c")) {
      launch(name, heapMiB);
    }
    awaitAllLevel();
    commit(4, messages);
    nodes.get("c").kill();
    commit(8, messages);
    launch("c", heapMiB);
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
