package io.weft.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.node.memory.IndexShare;
import io.weft.node.memory.MemoryAccount;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SelectorTagsTest {
  private final MessageHeap heap =
      new MessageHeap(new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE), 1 << 20, false);
  private final Chunk chunk =
      new Chunk(
          new PriorityLevel(
              null, 4, new IndexShare(new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE))));

  @Test
  void onlyThePlacesWithOneOfTheValuesAreLeft() throws SelectorException {
    fill(0);

    assertThat(narrow("k = 'v5'")).isEqualTo(1L << 5);
    assertThat(narrow("k IN ('v0', 'v63', 'v64')")).isEqualTo(1L | 1L << 63);
  }

  @Test
  void aMessageIsPossibleUntilItHasBeenSeenAndIsNotNeededAfterwards() throws SelectorException {
    assertThat(narrow("k = 'v5'")).isEqualTo(-1L);
    fill(0);
    narrow("k = 'v5'");
    IntStream.range(0, Chunk.SIZE).forEach(index -> chunk.setMessage(index, null));

    assertThat(narrow("k = 'v6'")).isEqualTo(1L << 6);
  }

  @Test
  void aChunkThatIsUsedAgainHasNewTags() throws SelectorException {
    fill(0);
    narrow("k = 'v5'");
    chunk.reuse(Chunk.SIZE);
    fill(3);

    assertThat(narrow("k = 'v5'")).isEqualTo(1L << 2);
  }

  private void fill(int first) {
    Address queue = new Address(Address.Kind.QUEUE, "q");
    for (int index = 0; index < Chunk.SIZE; index++) {
      Encoder out = new Encoder(0);
      new MessageWriter(out, BodyType.NONE, queue).property("k", "v" + (first + index)).body();
      chunk.setMessage(index, heap.store(out.array(), 0, out.size()));
    }
  }

  private long narrow(String selector) throws SelectorException {
    return chunk.tags().narrow(chunk, -1L, MessageSelector.compile(selector).keys().get(0), heap);
  }
}
