package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;

/** One seed's lives of a journal, each of which ends in a close, a kill or a power cut. */
final class Simulation {
  private static final int CAPACITY = 1 << 20;

  private record Entry(long firstId, int length) {}

  /** The ids that one turn added and released, and the next id after it. */
  private record Turn(List<Long> added, List<Long> released, long nextId) {}

  private final Random random;
  private final SimulatedDisk disk;
  private final int segmentBytes;
  private final long quota;

  private final Map<Long, Entry> entries = new HashMap<>();
  private final TreeSet<Long> confirmed = new TreeSet<>();
  private final ArrayDeque<Turn> unconfirmed = new ArrayDeque<>();
  private final List<Long> held = new ArrayList<>();
  private long capacity = CAPACITY;
  private long confirmedNextId = 1;
  private long identity;
  private int unansweredReads;
  private Opened opened;

  /** How many entries the recoveries have found in indexes. */
  long outlined;

  Simulation(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    disk = new SimulatedDisk(random.nextLong(), CAPACITY);
    segmentBytes = 256 << random.nextInt(7);
    quota = random.nextBoolean() ? 0 : 128 << 10;
  }

  /** Returns the number of disk operations. */
  long run() throws IOException {
    for (int life = 0; life < 12; life++) {
      recover();
      // Some lives write no index, as those of an earlier release would not.
      if (life % 4 != 0) {
        opened.keepIndexes();
      }
      int fault = random.nextInt(6);
      if (fault < 3) {
        disk.crashAtOperation(1 + random.nextInt(400));
      }
      int addsInTen = 2 + random.nextInt(7);
      for (int turns = random.nextInt(500); turns > 0 && opened.failures.isEmpty(); turns--) {
        if (fault == 3 && random.nextInt(100) == 0) {
          disk.failNextSync();
        }
        turn(addsInTen);
      }
      end(fault);
    }
    recover();
    releaseEverything();
    return disk.operations();
  }

  private void end(int fault) {
    if (fault == 5 || random.nextInt(5) == 0) {
      opened.settle();
      if (opened.failures.isEmpty()) {
        assertThat(unconfirmed).isEmpty();
        assertThat(unansweredReads).isZero();
        assertThat(opened.journal.isIdle()).isTrue();
        assertThat(disk.openHandles()).isEqualTo(1);
      }
      opened.close();
    }
    assertThat(opened.failures)
        .hasSizeLessThan(2)
        .allMatch(failure -> failure.getMessage().matches(".*(is down|sync failed).*"));
    stop();
  }

  private void stop() {
    if (random.nextInt(3) == 0) {
      disk.revive();
    } else {
      disk.crash();
    }
    // Files whose deletion was not synced come back, and their space with them.
    setCapacity(capacity);
  }

  private void recover() throws IOException {
    opened = null;
    while (opened == null) {
      if (random.nextInt(3) == 0) {
        disk.crashAtOperation(1 + random.nextInt(30 + 5 * disk.list().size()));
      }
      try {
        opened = new Opened(disk, quota, segmentBytes);
      } catch (IOException e) {
        if (!e.getMessage().matches(".*(is down|sync failed).*")) {
          throw e;
        }
        stop();
      }
    }
    while (!confirmed.equals(opened.replayed) || confirmedNextId != opened.journal.nextId()) {
      assertThat(unconfirmed).as("turns that could explain what was replayed").isNotEmpty();
      confirm(unconfirmed.remove());
    }
    assertThat(identity).isIn(0L, opened.journal.identity());
    identity = opened.journal.identity();
    outlined += opened.outlined;
    unconfirmed.clear();
    unansweredReads = 0;
    held.clear();
    held.addAll(confirmed);
  }

  private void turn(int addsInTen) {
    List<Long> added = new ArrayList<>();
    List<Long> released = new ArrayList<>();
    // As in a node, the disk's answers may come in the middle of a turn.
    for (int steps = random.nextInt(5); steps > 0; steps--) {
      runJobs();
      if (random.nextInt(10) < addsInTen) {
        add(added);
      } else if (!held.isEmpty() && opened.journal.isKeepingUp()) {
        long id = held.remove(random.nextBoolean() ? held.size() / 8 : random.nextInt(held.size()));
        opened.journal.release(id);
        released.add(id);
      }
    }
    Turn turn = new Turn(added, released, opened.journal.nextId());
    unconfirmed.add(turn);
    opened.journal.whenSynced(
        () -> {
          assertThat(unconfirmed.remove()).isSameAs(turn);
          confirm(turn);
        });
    switch (random.nextInt(100)) {
      case 0, 1, 2, 3 -> opened.journal.tick();
      case 4, 5, 6, 7, 8, 9, 10, 11 -> read();
      case 12 -> fillDisk();
      case 13, 14 -> setCapacity(CAPACITY);
      default -> {}
    }
    opened.journal.flush();
  }

  /** Only while the reserve is whole, since a filler that takes all that is freed must win. */
  private void fillDisk() {
    if (opened.journal.hasRoomFor(0)) {
      setCapacity(Math.min(capacity, disk.usedBytes() + random.nextInt(100)));
    }
  }

  private void setCapacity(long bytes) {
    capacity = Math.max(bytes, disk.usedBytes());
    disk.setCapacity(capacity);
  }

  private void runJobs() {
    for (Host.Line line : Host.Line.values()) {
      int oneIn = line == Host.Line.JOURNAL ? 2 : 5;
      if (random.nextInt(oneIn) == 0) {
        opened.host.runJob(line);
      }
      if (random.nextInt(oneIn) == 0) {
        opened.host.answer(line);
      }
    }
  }

  private void add(List<Long> added) {
    int length = random.nextInt(random.nextInt(20) == 0 ? 2000 : 200);
    if (opened.journal.hasRoomFor(length) && opened.journal.isKeepingUp()) {
      int holds = random.nextInt(5) == 0 ? 1 + random.nextInt(4) : 1;
      long firstId = opened.add(holds, length);
      for (long id = firstId; id < firstId + holds; id++) {
        entries.put(id, new Entry(firstId, length));
        held.add(id);
        added.add(id);
      }
    }
  }

  private void confirm(Turn turn) {
    confirmed.addAll(turn.added());
    turn.released().forEach(confirmed::remove);
    confirmedNextId = turn.nextId();
  }

  private void read() {
    long[] ids =
        held.stream()
            .skip(random.nextInt(held.size() + 1))
            .filter(id -> id < confirmedNextId && random.nextInt(4) > 0)
            .limit(20)
            .mapToLong(id -> id)
            .toArray();
    if (ids.length > 0) {
      unansweredReads++;
      opened.journal.read(
          ids,
          random.nextInt(3000),
          answer -> {
            unansweredReads--;
            assertThat(answer).isNotEmpty();
            for (int i = 0; i < answer.size(); i++) {
              Entry entry = entries.get(ids[i]);
              Opened.assertSame(answer.get(i), entry.firstId(), entry.length());
            }
          });
    }
  }

  private void releaseEverything() throws IOException {
    disk.crash();
    disk.setCapacity(2 * CAPACITY);
    opened = new Opened(disk, quota, segmentBytes);
    assertThat(opened.replayed).isEqualTo(confirmed);
    held.forEach(opened.journal::release);
    opened.rest();
    assertThat(opened.failures).isEmpty();
    assertThat(Folders.bytes(disk)).isLessThan(segmentBytes + 200);
    assertThat(Folders.indexes(disk)).isEmpty();
    assertThat(opened.journal.hasRoomFor(10_000)).isTrue();
  }
}
