package io.weft.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.Reply;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.partition.PartitionCall;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeTest {
  private static final Settings THREE = Settings.DEFAULTS.with(NodeSettings.PARTITIONS, "3");

  @TempDir Path folder;

  @Test
  void partitionsCallEachOtherOnTheirOwnThreadsInEachRun() throws Exception {
    NodeBrokers brokers = new NodeBrokers(THREE);
    for (int run = 0; run < 2; run++) {
      CompletableFuture<String> heard = new CompletableFuture<>();
      brokers
          .partitions()
          .get(2)
          .calls()
          .call(
              1,
              new PartitionCall.Ping(),
              reply -> heard.complete(reply + " on " + Thread.currentThread().getName()));
      try (Node node = new Node(brokers)) {
        assertThat(heard.get(30, TimeUnit.SECONDS)).isEqualTo(Reply.DONE + " on weft-node-2");
        assertThat(node.failure()).isNull();
      }
    }
  }

  @Test
  void onePartitionThatFailsStopsAllAndFreesTheirFolders() throws Exception {
    Settings settings = THREE.with(NodeSettings.DATA, folder.toString());
    NodeBrokers brokers = new NodeBrokers(settings.with(NodeSettings.DISK_LIMIT, "8m"));
    RuntimeException cause = new IllegalStateException("a fault that the test has made");
    brokers
        .partitions()
        .get(1)
        .broker()
        .scheduler()
        .at(
            0,
            () -> {
              throw cause;
            });
    try (Node node = new Node(brokers)) {
      assertThat(node.awaitStop()).isSameAs(cause);
      try (Node next = new Node(new NodeBrokers(brokers.settings()))) {
        assertThat(next.partitions()).isEqualTo(3);
      }
    }
  }
}
