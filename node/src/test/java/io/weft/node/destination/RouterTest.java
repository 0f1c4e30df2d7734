package io.weft.node.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.settings.Settings;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.Partitions;
import io.weft.node.placement.Placements;
import io.weft.node.policy.Policies;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.Paging;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.JournalledStore;
import io.weft.node.turn.QueuedHost;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterTest {
  private static final ClientIdentity CLIENT = new ClientIdentity(1, "shop");

  private boolean hasEarlierReplica;
  private final QueuedHost host = new QueuedHost();
  private final Scheduler scheduler = new Scheduler(host);
  private final MessageHeap heap =
      new MessageHeap(new MemoryAccount(1 << 30, MemoryAccount.Storage.JOURNAL), 1 << 20, false);
  private final JournalledStore node = new JournalledStore(host);
  private final Router router = new Router(scheduler, heap, node.store, 10);
  private final Destinations destinations =
      new Destinations(
          scheduler,
          heap,
          node.store,
          new Paging(scheduler, heap, null, 0),
          router,
          Settings.DEFAULTS,
          new Policies(Settings.DEFAULTS),
          new Placements(node.store, heap.account(), Partitions.ONE),
          () -> hasEarlierReplica);

  RouterTest() throws IOException {}

  private void publish(Address to, boolean persistent, boolean afterSync) throws RefusedException {
    byte[] bytes =
        new MessageWriter(new Encoder(0), BodyType.BYTES, to)
            .persistent(persistent)
            .body()
            .toArray();
    StoredMessage message = heap.store(bytes, 0, bytes.length);
    router.publish(destinations.find(to), message, CLIENT, afterSync);
    heap.release(message);
  }

  @ParameterizedTest
  @CsvSource({"false, false, 1", "false, true, 0", "true, false, 0"})
  void aPersistentOrCommittedMessageEntersItsQueueOnlyAfterTheSync(
      boolean persistent, boolean committed, long depthBefore) throws Exception {
    QueueDestination to = destinations.queueToConsume(new Address(Address.Kind.QUEUE, "q"), 1);
    // Without an unsynced change, a commit would have nothing to wait for.
    node.store.add(new Entry.SessionsForgotten(0));

    publish(to.address(), persistent, committed);
    assertThat(to.queue().flow().depth()).isEqualTo(depthBefore);
    // A sweep forgets empty queues, but must keep one for which a message waits.
    destinations.sweep();
    node.sync();

    assertThat(destinations.find(to.address())).isSameAs(to);
    assertThat(to.queue().flow().depth()).isOne();
    assertThat(heap.account().used(MemoryUse.PROMISED)).isZero();
    assertThat(node.restart().holds).hasSize(persistent ? 1 : 0);
  }

  @Test
  void syntaxIsRefusedWhileAReplicaCouldNotReadItsEntries() throws RefusedException {
    hasEarlierReplica = true;

    assertThat(
            destinations
                .names()
                .read(new Address(Address.Kind.QUEUE, "q?last-value=true"))
                .address()
                .name())
        .isEqualTo("q");
    assertThatThrownBy(
            () ->
                destinations
                    .names()
                    .read(new Address(Address.Kind.QUEUE, "Consumer.A.VirtualTopic.X")))
        .hasMessageContaining("Upgrade every replica");
  }
}
