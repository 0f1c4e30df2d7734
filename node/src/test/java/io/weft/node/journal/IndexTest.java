package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IndexTest {
  private static final int SEGMENT = 4096;

  private final SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);

  /** Adds entries in one batch, which seals its segment, and lets the index be written. */
  private static void addSegment(Opened opened, int entries, int length) {
    for (int i = 0; i < entries; i++) {
      opened.add(1, length);
    }
    opened.rest();
  }

  @Test
  void aRestartReadsOnlyTheActiveSegmentAndHonoursItsReleases() throws IOException {
    Opened first = Opened.indexing(disk, SEGMENT);
    addSegment(first, 10, 500);
    addSegment(first, 1, 3 * SegmentReader.READ_AHEAD);
    long active = first.addDurably(10);
    first.journal.release(3);
    first.settle();
    disk.revive();

    Opened second = Opened.indexing(disk, SEGMENT);
    assertThat(second.replayed).containsExactly(1L, 2L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L, active);
    assertThat(second.read).isEqualTo(1);
    Opened.assertSame(second.read(1, 4).get(0), 4, 500);
  }

  @Test
  void anImageIsReplayedFromManyRecordsOfAnIndexAndFromTheSegmentOnceOneIsDamaged()
      throws IOException {
    Opened opened = Opened.indexing(disk, SEGMENT);
    addSegment(opened, 30_000, 8);
    TreeSet<Long> all = new TreeSet<>(LongStream.rangeClosed(1, 30_000).boxed().toList());
    replayImage(opened);
    assertThat(opened.replayed.equals(all)).isTrue();
    assertThat(opened.read).isZero();
    assertThat(Opened.indexing(Folders.diskOf(Folders.contents(disk)), SEGMENT).read).isZero();

    String index = Folders.indexes(disk).get(0);
    Folders.flip(disk, index, Folders.contents(disk).get(index).length - 1000, 1);
    replayImage(opened);
    assertThat(opened.replayed.equals(all)).isTrue();
    assertThat(opened.read).isBetween(1, 15_000);
    assertThat(opened.failures).isEmpty();
  }

  private static void replayImage(Opened opened) {
    opened.replayed.clear();
    opened.journal.inspect(image -> image.replay(opened.listener(true)), () -> {});
    opened.settle();
  }

  @Test
  void aFolderWithoutIndexesOpensWholeAndGetsThem() throws IOException {
    Opened earlier = new Opened(disk, 0, SEGMENT);
    addSegment(earlier, 10, 500);
    earlier.close();
    assertThat(Folders.indexes(disk)).isEmpty();

    Opened opened = Opened.indexing(disk, SEGMENT);
    assertThat(opened.read).isEqualTo(10);
    opened.rest();
    opened.close();
    assertThat(Opened.indexing(disk, SEGMENT).outlined).isEqualTo(10);
  }

  /** A restored backup goes on under the same identity, numbers and ids. */
  @Test
  void theIndexOfAnotherSegmentWithTheSameNameAndLengthIsIgnored() throws IOException {
    new Opened(disk).close();
    SimulatedDisk restored = Folders.diskOf(Folders.contents(disk));
    for (SimulatedDisk each : List.of(disk, restored)) {
      Opened opened = Opened.indexing(each, SEGMENT);
      opened.add(1, each.equals(disk) ? 2000 : 3000);
      addSegment(opened, 1, each.equals(disk) ? 3000 : 2000);
      opened.close();
    }
    String index = Folders.indexes(disk).get(0);
    Map<String, byte[]> files = Folders.contents(restored);
    files.put(index, Folders.contents(disk).get(index));

    Opened opened = Opened.indexing(Folders.diskOf(files), SEGMENT);
    assertThat(opened.outlined).isZero();
    assertThat(opened.replayed).containsExactly(1L, 2L);
  }

  /** After a crash a sealed segment can be active again, and an earlier release keeps the index. */
  @Test
  void theIndexOfASegmentBeforeItGrewIsIgnored() throws IOException {
    new Opened(disk).close();
    SimulatedDisk grown = Folders.diskOf(Folders.contents(disk));
    Opened shorter = Opened.indexing(disk, SEGMENT);
    addSegment(shorter, 10, 500);
    shorter.close();
    Opened longer = new Opened(grown, 0, 2 * SEGMENT);
    addSegment(longer, 10, 500);
    addSegment(longer, 10, 500);
    longer.close();
    String index = Folders.indexes(disk).get(0);
    Map<String, byte[]> files = Folders.contents(grown);
    files.put(index, Folders.contents(disk).get(index));

    Opened opened = Opened.indexing(Folders.diskOf(files), SEGMENT);

    assertThat(opened.outlined).isZero();
    assertThat(opened.replayed).hasSize(20);
  }

  /**
   * Later releases trust an index whose kinds they know, so these bytes must keep their meaning.
   */
  @Test
  void anIndexHasTheBytesThatReleasesHaveWritten() throws IOException {
    Opened opened = Opened.indexing(disk, SEGMENT);
    addSegment(opened, 2, 2500);

    assertThat(HexFormat.of().formatHex(Folders.contents(disk).get(Folders.indexes(disk).get(0))))
        .isEqualTo(
            "5746544a01000000d99cb81973d51abb0100000000000000010000000000000022b849d5b060174f"
                + "2b9995130a0000000100000000000000010000000000000000011ce013000100e013f12f140cec40"
                + "bc1e0c0000000200000000000000010000000000000005c5e302224005c6e30223401b3c6dc53ef6"
                + "05a62000000003000000020000000100000000000000e1a2a353b8daeab4c4090000010000000100"
                + "0000020000000000000000140000");
  }

  @Test
  void anIndexCountsAsUsedSpaceUntilItGoesWithItsSegment() throws IOException {
    Opened opened = new Opened(disk, 0, SEGMENT);
    addSegment(opened, 10, 500);
    long without = opened.journal.usage().bytes();
    opened.keepIndexes();
    opened.rest();
    long index = Folders.contents(disk).get(Folders.indexes(disk).get(0)).length;
    assertThat(opened.journal.usage().bytes()).isEqualTo(without + index);

    LongStream.rangeClosed(1, 10).forEach(opened.journal::release);
    opened.rest();
    assertThat(Folders.indexes(disk)).isEmpty();
    Opened plain = new Opened(new SimulatedDisk(1, 1 << 30), 0, SEGMENT);
    addSegment(plain, 10, 500);
    LongStream.rangeClosed(1, 10).forEach(plain.journal::release);
    plain.rest();
    assertThat(opened.journal.usage().bytes()).isEqualTo(plain.journal.usage().bytes());
  }

  @Test
  void aFullDiskPutsAnIndexOff() throws IOException {
    Opened opened = new Opened(disk, 0, SEGMENT);
    addSegment(opened, 10, 500);
    opened.keepIndexes();
    disk.setCapacity(disk.usedBytes() + 50);
    opened.rest();
    assertThat(Folders.indexes(disk)).isEmpty();

    disk.setCapacity(1 << 30);
    opened.rest();
    assertThat(Folders.indexes(disk)).hasSize(1);
    assertThat(opened.failures).isEmpty();
  }
}
