package io.weft.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.HeapRegions;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.node.memory.MemoryAccount;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageHeapTest {
  private static final int HEAP = 64 << 20;

  @ParameterizedTest
  @ValueSource(ints = {600_000, 1 << 20, 5 << 20})
  void aLargeMessageCountsForItsWholeRegionsUntilItIsFreed(int size) {
    MemoryAccount account = new MemoryAccount(HEAP, MemoryAccount.Storage.REPLICAS);
    account.setRegions(HeapRegions.ofG1(HEAP));
    MessageHeap heap = new MessageHeap(account, HEAP / 3, false);
    byte[] bytes =
        new MessageWriter(new Encoder(0), BodyType.BYTES, new Address(Address.Kind.QUEUE, "q"))
            .body()
            .putRaw(new byte[size], 0, size)
            .toArray();

    for (int reuse = 0; reuse < 2; reuse++) {
      StoredMessage message = heap.store(bytes, 0, bytes.length);
      assertThat(account.kept() >> 20).isEqualTo((size >> 20) + 1);

      heap.release(message);
      assertThat(account.kept()).isZero();
    }
  }
}
