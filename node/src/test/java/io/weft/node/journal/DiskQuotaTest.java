package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskQuotaTest {
  private static final int MIB = 1 << 20;

  private SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);
  private long mostUsed;

  @ParameterizedTest
  @ValueSource(ints = {10, 1000, Integer.MAX_VALUE})
  void spaceIsReclaimedAroundEntriesThatStay(int oneIn) throws IOException {
    int segment = 16 << 10;
    Opened opened = new Opened(disk, 0, segment);
    List<Long> kept = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      long id = opened.addDurably(200);
      if (i % oneIn == 0) {
        kept.add(id);
      } else {
        opened.journal.release(id);
      }
      if (i % 1000 == 0) {
        assertThat(Folders.bytes(disk)).isLessThan(kept.size() * 2L * 228 + 8 * segment);
      }
    }
    opened.rest();
    assertThat(Folders.bytes(disk)).isLessThan(kept.size() * 2L * 228 + 2 * segment);
    assertThat(Folders.segments(disk)).hasSizeLessThan(5 + kept.size() / 4);
    disk.crash();
    assertThat(new Opened(disk).replayed).containsExactlyElementsOf(kept);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullQuotaOrDiskIsFreedByReleasesInAnyOrder(boolean isQuota) throws IOException {
    disk = new SimulatedDisk(1, isQuota ? 1 << 30 : 4 * MIB);
    Opened opened = new Opened(disk, isQuota ? 4 * MIB : 0, 64 * MIB);
    List<Long> held = new ArrayList<>();
    for (int round = 0; round < 4; round++) {
      fill(opened, held);
      assertThat(held.size() * 1000).isGreaterThan(round == 0 ? 5 * MIB / 2 : 2 * MIB);
      Collections.shuffle(held, new Random(round));
      drain(opened, held, held.size() / 10);
      assertThat(opened.journal.hasRoomFor(MIB)).isTrue();
    }
    assertThat(opened.failures).isEmpty();
    assertThat(mostUsed).isLessThanOrEqualTo(4 * MIB);
  }

  @Test
  void whenSomethingElseFillsTheDiskWhatWasAcceptedIsWrittenAndReleasesFreeSpace()
      throws IOException {
    Opened opened = new Opened(disk, 16 * MIB, 64 * MIB);
    List<Long> held = new ArrayList<>();
    fill(opened, held);
    drain(opened, held, 8000);
    while (opened.journal.isKeepingUp() && opened.journal.hasRoomFor(1000)) {
      held.add(opened.add(1, 1000));
    }
    disk.setCapacity(disk.usedBytes());
    opened.settle();
    assertThat(opened.journal.hasRoomFor(1)).isFalse();

    disk.revive();
    disk.setCapacity(disk.usedBytes());
    Opened again = new Opened(disk, 16 * MIB, 64 * MIB);
    assertThat(again.replayed).containsExactlyElementsOf(held);
    Collections.shuffle(held, new Random(1));
    drain(again, held, 100);
    assertThat(again.journal.hasRoomFor(MIB)).isTrue();
    assertThat(opened.failures).isEmpty();
    assertThat(again.failures).isEmpty();
  }

  @Test
  void spaceThatSomethingElseFreesCountsOnceMeasuredWithoutATick() throws IOException {
    disk = new SimulatedDisk(1, 4 * MIB);
    Opened opened = new Opened(disk, 0, MIB);
    fill(opened, new ArrayList<>());
    disk.setCapacity(8 * MIB);
    assertThat(opened.journal.measuredFreeSpace()).isLessThan(disk.freeSpace());

    opened.journal.measureFreeSpace();

    assertThat(opened.journal.measuredFreeSpace()).isEqualTo(disk.freeSpace());
    assertThat(opened.journal.usage().hasRoom()).isTrue();
    assertThat(opened.journal.hasRoomFor(3 * MIB)).isTrue();
  }

  @Test
  void aWriteThatTheReserveCannotCoverWaitsForSpace() throws IOException {
    Opened opened = new Opened(disk, 4 * MIB, MIB);
    long kept = opened.addDurably(10);
    long large = opened.add(1, 2 * MIB);
    AtomicBoolean confirmed = new AtomicBoolean();
    opened.journal.whenSynced(() -> confirmed.set(true));
    disk.setCapacity(disk.usedBytes());
    turn(opened);
    opened.journal.tick();
    turn(opened);
    assertThat(confirmed).isFalse();
    assertThat(opened.journal.hasRoomFor(1)).isFalse();

    disk.setCapacity(16 * MIB);
    opened.journal.tick();
    turn(opened);

    assertThat(confirmed).isTrue();
    assertThat(opened.failures).isEmpty();
    disk.revive();
    assertThat(new Opened(disk).replayed).containsExactly(kept, large);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullQuotaOrDiskIsLoggedOnceWithItsCause(boolean isQuota) throws IOException {
    disk = new SimulatedDisk(1, isQuota ? 1 << 30 : MIB);
    Opened opened = new Opened(disk, isQuota ? MIB : 0, MIB);
    List<String> lines = new ArrayList<>();
    Logger log = Logger.getLogger("io.weft.node");
    Level before = log.getLevel();
    log.setLevel(Level.WARNING);
    log.setFilter(line -> !lines.add(line.getMessage()));
    try {
      List<Long> held = new ArrayList<>();
      for (int round = 0; round < 3; round++) {
        fill(opened, held);
        opened.rest();
        drain(opened, held, held.size() / 2);
      }
    } finally {
      log.setFilter(null);
      log.setLevel(before);
    }
    assertThat(lines)
        .singleElement()
        .asString()
        .contains(isQuota ? "its diskLimit of" : "on a disk that has only");
  }

  private void fill(Opened opened, List<Long> held) {
    while (opened.journal.hasRoomFor(1000)) {
      held.add(opened.add(1, 1000));
      turn(opened);
    }
  }

  private void drain(Opened opened, List<Long> held, int left) {
    while (held.size() > left) {
      opened.journal.release(held.remove(held.size() - 1));
      turn(opened);
    }
    opened.rest();
  }

  private void turn(Opened opened) {
    do {
      opened.journal.flush();
      mostUsed = Math.max(mostUsed, disk.usedBytes());
    } while (opened.host.step(Host.Line.values()));
  }
}
