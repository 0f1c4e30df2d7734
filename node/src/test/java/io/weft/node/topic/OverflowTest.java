package io.weft.node.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.QueuedHost;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverflowTest {
  private static final int PAGE = 4096;

  /** With the smaller heap, the disk is overrun and pages are written on the node's thread. */
  @ParameterizedTest
  @CsvSource({"1073741824, 0", "1073741824, 3", "65536, 0"})
  void pagesComeBackIntactWhileWritesLagAndDroppingThemFreesEverything(
      long heap, int pagesInHeap, @TempDir Path folder) throws IOException {
    Random random = new Random(7);
    QueuedHost host = new QueuedHost();
    MemoryAccount account = new MemoryAccount(heap, MemoryAccount.Storage.NONE);
    Settings settings = Settings.DEFAULTS.with(NodeSettings.DATA, folder.toString());
    TopicLogs logs =
        new TopicLogs(new Scheduler(host), account, settings, (long) pagesInHeap * PAGE);
    Overflow overflow = new Overflow(logs, PAGE);
    byte[] log = new byte[400 * PAGE];
    random.nextBytes(log);
    List<IOException> failures = new ArrayList<>();
    int kept = 0;
    for (int end = PAGE; end <= log.length; end += PAGE) {
      overflow.add(end - PAGE, Arrays.copyOfRange(log, end - PAGE, end), null, failures::add);
      if (random.nextInt(3) == 0) {
        kept = random.nextInt(kept, end);
        overflow.dropBefore(kept);
      }
      assertThat(overflow.start()).isEqualTo(kept & -PAGE);
      assertThat(account.used(MemoryUse.OVERFLOW)).isLessThanOrEqualTo((long) pagesInHeap * PAGE);
      assertThat(account.used(MemoryUse.SPILLING)).isLessThanOrEqualTo(heap / 8 + PAGE);
      if (random.nextInt(5) == 0) {
        int from = random.nextInt(kept, end);
        int length = 1 + random.nextInt(PAGE - from % PAGE);
        List<byte[]> loaded = new ArrayList<>();
        overflow.load(from, length, loaded::add, failures::add);
        host.runAll();
        assertThat(loaded).containsExactly(Arrays.copyOfRange(log, from, from + length));
      }
    }
    overflow.dropBefore(log.length);
    host.runAll();

    assertThat(failures).isEmpty();
    assertThat(account.total()).isZero();
    assertThat(logs.file.reservedBytes()).isZero();
  }
}
