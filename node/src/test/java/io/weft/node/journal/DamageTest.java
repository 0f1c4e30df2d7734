package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DamageTest {
  private final SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);
  private final TreeSet<Long> held = new TreeSet<>();
  private final TreeSet<Long> heldBeforeLastBatch = new TreeSet<>();
  private Opened original;

  /** Leaves packed, sealed and active segments, with releases in the checkpoint and after it. */
  @BeforeEach
  void writeASmallJournal() throws IOException {
    original = new Opened(disk, 0, 700);
    for (int i = 0; i < 15; i++) {
      long id = original.add(2, 60);
      held.addAll(List.of(id, id + 1));
      original.settle();
    }
    release(1, 2, 5, 6, 7, 9, 10, 11, 12, 14);
    original.rest();
    while (Folders.contents(disk).get(active()).length > FileFormat.SEGMENT_HEADER) {
      held.add(original.addDurably(100));
    }
    held.add(original.addDurably(20));
    release(16);
    heldBeforeLastBatch.addAll(held);
    held.add(original.add(1, 20));
    release(17);
    assertThat(Folders.segments(disk)).anyMatch(FileFormat::isPacked);
  }

  private void release(long... ids) {
    for (long id : ids) {
      original.journal.release(id);
      held.remove(id);
    }
    original.settle();
  }

  private String active() throws IOException {
    return Checkpoint.read(disk).active().name;
  }

  private interface Judge {
    void judge(SimulatedDisk damaged, String file, int offset) throws IOException;
  }

  private void damageEveryByte(Judge judge) throws IOException {
    Map<String, byte[]> files = Folders.contents(disk);
    for (String name : files.keySet()) {
      for (int offset = 0; offset < files.get(name).length; offset++) {
        SimulatedDisk damaged = Folders.diskOf(files);
        Folders.flip(damaged, name, offset, 1 << (offset % 8));
        judge.judge(damaged, name, offset);
      }
    }
  }

  @Test
  void afterAKillEveryDamagedByteThatWasSyncedIsReported() throws IOException {
    String active = active();
    SegmentTail tail = new Recovery(disk, ReplayListener.NONE).tail;
    damageEveryByte(
        (damaged, file, offset) -> {
          if (!file.equals(active) || offset < tail.end()) {
            assertRefused(damaged, file);
          } else {
            assertThat(new Opened(damaged).replayed).isEqualTo(held);
          }
        });
  }

  @Test
  void aBatchThatRecoveryHasSyncedCannotPassForTornEither() throws IOException {
    int end = new Recovery(disk, ReplayListener.NONE).tail.end();
    disk.revive();
    assertThat(new Opened(disk).replayed).isEqualTo(held);
    Folders.flip(disk, active(), end - 1, 1);
    assertRefused(disk, active());
  }

  @Test
  void theBytesOfATornBatchAreKeptEachTimeThatOneIsCutOff() throws IOException {
    SegmentTail tail = new Recovery(disk, ReplayListener.NONE).tail;
    Map<String, byte[]> files = Folders.contents(disk);
    byte[] torn = Arrays.copyOf(files.get(active()), tail.end());
    torn[torn.length - 1] = -1;
    byte[] cut = Arrays.copyOfRange(torn, tail.lastBatch(), tail.end());
    for (int times = 1; times <= 2; times++) {
      files.put(active(), torn);
      SimulatedDisk crashed = Folders.diskOf(files);
      assertThat(new Opened(crashed).replayed).isEqualTo(heldBeforeLastBatch);
      files = Folders.contents(crashed);
      assertThat(files.entrySet())
          .filteredOn(each -> each.getKey().startsWith("journal.cut-"))
          .hasSize(times)
          .allSatisfy(each -> assertThat(each.getValue()).isEqualTo(cut));
    }
  }

  @Test
  void afterACloseEveryDamagedByteIsReported() throws IOException {
    original.close();
    damageEveryByte((damaged, file, offset) -> assertRefused(damaged, file));
  }

  private void indexAndClose() throws IOException {
    original.keepIndexes();
    original.rest();
    original.close();
    assertThat(Folders.indexes(disk)).hasSizeGreaterThan(2);
  }

  @Test
  void everyDamagedByteOfAnIndexedSegmentStopsTheJournalAndEveryLaterStart() throws IOException {
    indexAndClose();
    List<String> indexes = Folders.indexes(disk);
    damageEveryByte(
        (damaged, file, offset) -> {
          if (FileFormat.isIndex(file)) {
            return;
          }
          if (FileFormat.isSegment(file)
              && indexes.contains(FileFormat.indexName(FileFormat.number(file)))) {
            assertThatThrownBy(() -> JournalSummary.take(damaged)).hasMessageContaining(file);
            assertThat(firstFailure(damaged)).hasMessageContainingAll(file, "at offset");
            damaged.revive();
          }
          Map<String, byte[]> before = Folders.contents(damaged);
          assertThatThrownBy(() -> Opened.indexing(damaged, 700)).hasMessageContaining(file);
          Folders.assertUnchanged(damaged, before);
        });
  }

  /** The failure of opening a journal from its indexes, or else that of its first seconds. */
  private IOException firstFailure(SimulatedDisk damaged) {
    try {
      Opened opened = Opened.indexing(damaged, 700);
      assertThat(opened.replayed).isEqualTo(held);
      opened.rest();
      assertThat(opened.failures).hasSize(1);
      return opened.failures.get(0);
    } catch (IOException e) {
      return e;
    }
  }

  @Test
  void anEntryThatWasReplayedFromItsOutlineIsCheckedWhenItIsRead() throws IOException {
    indexAndClose();
    Segment first = new Recovery(disk, ReplayListener.NONE).catalog.segmentOf(held.first());
    Folders.flip(disk, first.name, first.offset(first.slotOf(held.first())) + 50, 1);

    Opened opened = Opened.indexing(disk, 700);
    assertThat(opened.read(1, held.first())).isEmpty();
    assertThat(opened.failures).singleElement().asString().contains(first.name);
    disk.revive();
    assertThatThrownBy(() -> Opened.indexing(disk, 700)).hasMessageContaining(first.name);
  }

  @Test
  void anIndexWithAnyDamagedByteOrCutShortIsWrittenAgainAndNothingIsLost() throws IOException {
    indexAndClose();
    Map<String, byte[]> whole = Folders.contents(disk);
    damageEveryByte(
        (damaged, file, offset) -> {
          if (FileFormat.isIndex(file)) {
            Map<String, byte[]> cut = new TreeMap<>(whole);
            cut.put(file, Arrays.copyOf(whole.get(file), offset));
            for (SimulatedDisk each : List.of(damaged, Folders.diskOf(cut))) {
              Opened opened = Opened.indexing(each, 700);
              opened.rest();
              assertThat(opened.replayed).isEqualTo(held);
              assertThat(opened.failures).isEmpty();
              assertThat(Folders.contents(each).get(file)).isEqualTo(whole.get(file));
            }
          }
        });
  }

  @Test
  void afterAQuietSecondTheLastBatchCannotPassForTorn() throws IOException {
    original.rest();
    Folders.flip(disk, active(), Checkpoint.read(disk).active().length - 1, 1);
    assertRefused(disk, active());
  }

  @Test
  void aMissingOrShortenedFileIsReportedAndSalvaged() throws IOException {
    original.close();
    for (String name : Folders.contents(disk).keySet()) {
      Map<String, byte[]> files = Folders.contents(disk);
      byte[] bytes = files.remove(name);
      for (int length : new int[] {-1, 0, FileFormat.SEGMENT_HEADER, bytes.length - 1}) {
        if (length >= 0) {
          files.put(name, Arrays.copyOf(bytes, length));
        }
        assertRefused(Folders.diskOf(files), name);
        SimulatedDisk target = new SimulatedDisk(2, 1 << 30);
        assertThat(Salvage.run(Folders.diskOf(files), target).losses())
            .anyMatch(s -> s.contains(name));
        assertThat(new Opened(target).replayed).isNotEmpty();
      }
    }
  }

  @Test
  void anOutdatedCheckpointIsReportedAndSalvaged() throws IOException {
    byte[] outdated = Folders.contents(disk).get(FileFormat.CHECKPOINT);
    held.add(original.addDurably(1000));
    held.add(original.addDurably(10));
    Map<String, byte[]> files = Folders.contents(disk);
    files.put(FileFormat.CHECKPOINT, outdated);
    assertRefused(Folders.diskOf(files), active());

    SimulatedDisk target = new SimulatedDisk(2, 1 << 30);
    assertThat(Salvage.run(Folders.diskOf(files), target).losses()).isNotEmpty();
    assertThat(new Opened(target).replayed).isEqualTo(held);
  }

  @Test
  void aNewerFormatIsRefusedByName() throws IOException {
    Folders.flip(disk, FileFormat.CHECKPOINT, 4, 2);
    assertThatThrownBy(() -> new Opened(disk)).hasMessageContaining("format version 3");
    assertThatThrownBy(() -> Salvage.run(disk, new SimulatedDisk(2, 1 << 30)))
        .hasMessageContaining("format version 3");
  }

  @Test
  void salvageLosesAtMostTheDamagedRecordAndSaysSo() throws IOException {
    original.close();
    damageEveryByte(
        (damaged, file, offset) -> {
          boolean isCheckpoint = file.equals(FileFormat.CHECKPOINT);
          if (isCheckpoint && FileFormat.isNewer(Folders.contents(damaged).get(file))) {
            return;
          }
          Map<String, byte[]> before = Folders.contents(damaged);
          SimulatedDisk target = new SimulatedDisk(2, 1 << 20);
          Salvage.Report report = Salvage.run(damaged, target);
          Folders.assertUnchanged(damaged, before);
          target.crash();

          Opened salvaged = new Opened(target);
          assertThat(salvaged.journal.nextId()).isGreaterThan(held.last());
          assertThat(held.stream().filter(id -> !salvaged.replayed.contains(id)))
              .hasSizeLessThanOrEqualTo(isCheckpoint ? 0 : 2);
          assertThat(isCheckpoint || held.containsAll(salvaged.replayed)).isTrue();
          assertThat(report.losses().isEmpty())
              .isEqualTo(!isCheckpoint && offset < FileFormat.SEGMENT_HEADER);
        });
  }

  @Test
  void salvageNeverWritesOverAJournal() throws IOException {
    SimulatedDisk other = Folders.diskOf(Folders.contents(disk));
    assertThatThrownBy(() -> Salvage.run(disk, other)).hasMessageContaining("Name an empty folder");
  }

  private static void assertRefused(SimulatedDisk damaged, String file) throws IOException {
    Map<String, byte[]> before = Folders.contents(damaged);
    assertThatThrownBy(() -> new Opened(damaged))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(file)
        .hasMessageMatching(".*(at offset \\d+|format version).*");
    Folders.assertUnchanged(damaged, before);
  }
}
