package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.List;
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
