package io.weft.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFileTest {
  private static final int BLOCK = 4096;

  private final QueuedHost host = new QueuedHost();
  private final SpillFile file;

  SpillFileTest(@TempDir Path folder) {
    file = new SpillFile(host, folder.toString());
  }

  @AfterEach
  void close() {
    file.close();
  }

  private long write(byte[] bytes) throws IOException {
    long position = file.reserve(bytes.length);
    int half = bytes.length / 2;
    file.write(
        position,
        List.of(
            ByteBuffer.wrap(bytes, 0, half), ByteBuffer.wrap(bytes, half, bytes.length - half)));
    return position;
  }

  @Test
  void bytesGoIntoTheFirstGapThatFitsAndComeBackIntact() throws IOException {
    Random random = new Random(7);
    TreeMap<Long, byte[]> model = new TreeMap<>();
    for (int step = 0; step < 500; step++) {
      if (model.size() > random.nextInt(30)) {
        long position = List.copyOf(model.keySet()).get(random.nextInt(model.size()));
        byte[] bytes = model.remove(position);
        assertThat(file.read(position, bytes.length)).isEqualTo(bytes);
        file.free(position, bytes.length);
        continue;
      }
      byte[] bytes =
          new byte[BLOCK * (step % 50 == 0 ? 70 : 1 + random.nextInt(4)) + random.nextInt(-1, 2)];
      random.nextBytes(bytes);
      long gap = 0;
      for (Map.Entry<Long, byte[]> used : model.entrySet()) {
        if (used.getKey() - gap < bytes.length) {
          gap = (used.getKey() + used.getValue().length + BLOCK - 1) & -BLOCK;
        }
      }
      assertThat(write(bytes)).isEqualTo(gap);
      model.put(gap, bytes);
    }
  }

  @Test
  void anEmptiedFileIsDiscardedUnlessItIsUsedAgainFirst() throws IOException {
    file.free(write(new byte[] {1}), 1);
    long position = write(new byte[] {2});
    host.runAll();
    assertThat(file.read(position, 1)).containsExactly(2);

    file.free(position, 1);
    host.runAll();
    assertThatThrownBy(() -> file.read(position, 1)).hasMessageContaining("too short");
  }
}
