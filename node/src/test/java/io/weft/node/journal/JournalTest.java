package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JournalTest {
  private final SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);
  private final List<String> events = new ArrayList<>();

  @Test
  void replaysTheHoldsThatAreLeftUnderTheSameIdentity() throws IOException {
    Opened first = new Opened(disk);
    long shared = first.add(3, 100);
    long dead = first.add(1, 100);
    long empty = first.add(1, 0);
    first.journal.release(shared + 1);
    first.journal.release(dead);
    first.settle();
    disk.crash();

    Opened second = new Opened(disk);
    assertThat(second.replayed).containsExactly(shared, shared + 2, empty);
    assertThat(second.journal.identity()).isEqualTo(first.journal.identity()).isNotZero();
  }

  @Test
  void whatGathersDuringASyncSharesTheNextOne() throws IOException {
    Opened opened = new Opened(disk);
    for (String name : List.of("a", "b", "c")) {
      opened.add(1, 10);
      opened.journal.whenSynced(() -> events.add(name));
      opened.journal.flush();
    }
    assertThat(events).isEmpty();
    opened.host.step(Host.Line.JOURNAL);
    assertThat(events).containsExactly("a");
    assertThat(opened.host.step(Host.Line.JOURNAL)).as("a batch before the flush").isFalse();

    long before = disk.operations();
    opened.settle();
    assertThat(events).containsExactly("a", "b", "c");
    assertThat(disk.operations() - before).as("a write, a sync and the record of it").isEqualTo(3);
    assertThat(opened.journal.isIdle()).isTrue();
  }

  @Test
  void callbacksKeepTheirOrderWhenTheyRegisterOthers() throws IOException {
    Opened opened = new Opened(disk);
    Journal journal = opened.journal;
    journal.whenSynced(() -> events.add("at once"));
    opened.add(1, 10);
    journal.whenSynced(
        () -> {
          journal.whenSynced(() -> events.add("third"));
          opened.add(1, 10);
          journal.whenSynced(() -> events.add("after another sync"));
        });
    journal.whenSynced(() -> events.add("second"));
    journal.flush();
    opened.host.step(Host.Line.JOURNAL);
    assertThat(events).containsExactly("at once", "second", "third");
    opened.settle();
    assertThat(events).endsWith("after another sync");
  }

  @Test
  void aFailedSyncIsFatalOnceAndNothingFollowsIt() throws IOException {
    Opened opened = new Opened(disk);
    disk.failNextSync();
    opened.add(1, 10);
    opened.journal.whenSynced(() -> events.add("confirmed"));
    opened.settle();
    long operations = disk.operations();

    opened.add(1, 10);
    opened.journal.whenSynced(() -> events.add("confirmed"));
    opened.rest();
    opened.close();
    assertThat(opened.failures).singleElement().asString().contains("sync failed");
    assertThat(events).isEmpty();
    assertThat(disk.operations()).isEqualTo(operations);
  }

  @Test
  void idsAreNotUsedAgainAfterEverythingIsGone() throws IOException {
    Opened opened = new Opened(disk);
    for (int i = 0; i < 100; i++) {
      opened.journal.release(opened.addDurably(3000));
    }
    opened.rest();
    assertThat(Folders.bytes(disk)).isLessThan(4500);
    disk.crash();
    assertThat(new Opened(disk).journal.nextId()).isEqualTo(101);
  }

  @Test
  void closingSavesWhatWasFlushedButNotHalfATurn() throws IOException {
    for (boolean isFlushed : List.of(false, true)) {
      Opened opened = new Opened(disk);
      long first = opened.add(1, 10);
      opened.journal.flush();
      long second = opened.add(1, 10);
      if (isFlushed) {
        opened.journal.flush();
      }
      opened.host.step(Host.Line.JOURNAL);
      opened.close();
      disk.crash();
      try (Opened again = new Opened(disk)) {
        assertThat(again.replayed).contains(first);
        assertThat(again.replayed.contains(second)).isEqualTo(isFlushed);
      }
    }
  }

  @Test
  void aReadStopsPastItsLimitAndGetsNeighboursInOneCall() throws IOException {
    Opened opened = new Opened(disk, 0, 1 << 20);
    long[] ids = {opened.add(1, 100), opened.add(2, 100) + 1, opened.add(1, 100)};
    opened.settle();
    assertThat(opened.read(0, ids)).hasSize(1);
    assertThat(opened.read(150, ids)).hasSize(2);

    long before = disk.operations();
    assertThat(opened.read(1000, ids))
        .containsExactly(Opened.contents(1, 100), Opened.contents(2, 100), Opened.contents(4, 100));
    assertThat(disk.operations() - before).as("an open and a read").isEqualTo(2);
  }

  @Test
  void aReadIsAnsweredThoughItsEntryIsReleasedMeanwhile() throws IOException {
    Opened opened = new Opened(disk);
    long id = opened.addDurably(5000);
    List<byte[]> entries = new ArrayList<>();
    opened.journal.read(new long[] {id}, 1, entries::addAll);
    opened.journal.release(id);
    opened.settle(Host.Line.JOURNAL, Host.Line.COMPACTION);
    opened.settle();
    assertThat(entries).containsExactly(Opened.contents(id, 5000));
    assertThat(Folders.segments(disk)).hasSize(1);
  }

  @Test
  void aReadOfDamagedBytesIsFatal() throws IOException {
    Opened opened = new Opened(disk);
    long id = opened.addDurably(200);
    Folders.flip(disk, Folders.segments(disk).get(0), 150, 1);
    assertThat(opened.read(1, id)).isEmpty();
    assertThat(opened.failures).singleElement().asString().contains("offset 64", "01.log");
  }

  @Test
  void anEntryMayBeFarLargerThanASegment() throws IOException {
    Opened opened = new Opened(disk);
    long large = opened.add(1, 3 << 20);
    opened.journal.release(opened.add(1, 14 << 20));
    assertThat(opened.journal.isKeepingUp()).isFalse();
    opened.rest();
    assertThat(opened.journal.isKeepingUp()).isTrue();
    Opened.assertSame(opened.read(1, large).get(0), large, 3 << 20);
    assertThat(Folders.bytes(disk)).isLessThan(4 << 20);
    disk.crash();
    assertThat(new Opened(disk).replayed).containsExactly(large);
  }

  @Test
  void misuseIsRefusedBeforeItReachesTheDisk() throws IOException {
    Opened opened = new Opened(disk);
    assertThatThrownBy(() -> opened.add(0, 1)).hasMessageContaining("0 holds");
    assertThatThrownBy(() -> opened.journal.release(1)).hasMessageContaining("id 1");
    assertThatThrownBy(() -> opened.read(1, 1)).hasMessageContaining("Id 1");
    assertThat(opened.journal.isIdle()).isTrue();
  }

  @Test
  void aPositionIsKeptWithItsBatchAndOutlastsThatSegment() throws IOException {
    SimulatedDisk own = new SimulatedDisk(1, 1 << 30);
    Opened first = new Opened(own);
    first.journal.setPosition(new LogPosition(2, 7));
    long id = first.addDurably(10);
    first.journal.setPosition(new LogPosition(2, 8));
    own.crash();
    Opened second = new Opened(own);
    assertThat(second.journal.position()).isEqualTo(new LogPosition(2, 7));
    second.journal.release(id);
    second.journal.release(second.addDurably(10_000));
    second.rest();
    assertThat(own.list()).doesNotContain(FileFormat.segmentName(1, false));
    own.crash();
    assertThat(new Opened(own).journal.position()).isEqualTo(new LogPosition(2, 7));
  }

  @Test
  void entriesAndReleasesThatSpanManyArraysAreWrittenPackedAndReplayed() throws IOException {
    SimulatedDisk own = new SimulatedDisk(1, 1 << 30);
    Opened first = new Opened(own, 0, 4 << 20);
    // The header of the second lies across two arrays.
    first.add(1, ChunkedBuffer.CHUNK - 2 * RecordLayout.HEADER - 5);
    long large = first.add(1, 5 * ChunkedBuffer.CHUNK);
    long many = first.add(50_000, 4 << 20);
    LongStream.range(many, first.journal.nextId()).forEach(first.journal::release);
    first.rest();
    assertThat(Folders.segments(own)).anyMatch(FileFormat::isPacked);
    long last = first.addDurably(1);
    long more = first.add(50_000, 1);
    LongStream.range(more, first.journal.nextId()).forEach(first.journal::release);
    first.settle();
    own.crash();
    assertThat(new Opened(own).replayed).containsExactly(1L, large, last);
  }
}
