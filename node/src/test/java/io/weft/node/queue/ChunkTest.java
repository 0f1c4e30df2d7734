package io.weft.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.memory.IndexShare;
import io.weft.node.memory.MemoryAccount;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChunkTest {
  @Test
  void theOldestArrivalIsThatOfTheFirstMessageThatIsLeft() {
    PriorityLevel level =
        new PriorityLevel(
            null, 4, new IndexShare(new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE)));
    Chunk chunk = level.append();
    chunk.setArrival(0, 50_000);
    level.append().setArrival(1, 50_400);
    level.append().setArrival(2, 3_650_700);

    List<Long> oldest = new ArrayList<>();
    for (int index = 0; index < 3; index++) {
      oldest.add(chunk.oldestArrival());
      level.remove(chunk, index);
    }

    assertThat(oldest).containsExactly(50_000L, 50_000L, 3_650_000L);
    assertThat(chunk.oldestArrival()).isEqualTo(Long.MAX_VALUE);
  }
}
