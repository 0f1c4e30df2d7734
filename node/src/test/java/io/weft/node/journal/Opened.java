package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.LongPredicate;

/** An open journal, its host, and what it replayed. An entry's bytes follow from its first id. */
final class Opened implements AutoCloseable {
  private static final int OUTLINE = 5;
  private static final int MOST_OUTLINED_HOLDS = 4;

  final SteppedHost host = new SteppedHost();
  final List<IOException> failures = new ArrayList<>();

  /** The ids that were held at opening. */
  final TreeSet<Long> replayed = new TreeSet<>();

  final Journal journal;

  /** How many entries were offered as outlines, and how many were read. */
  int outlined;

  int read;

  Opened(Disk disk, long quota, int segmentBytes) throws IOException {
    this(disk, quota, segmentBytes, false);
  }

  /** Unless {@code takesOutlines}, each entry is read and compared, as well as its outline. */
  Opened(Disk disk, long quota, int segmentBytes, boolean takesOutlines) throws IOException {
    journal = Journal.open(disk, quota, segmentBytes, listener(takesOutlines));
    journal.start(host, failures::add);
  }

  Opened(Disk disk) throws IOException {
    this(disk, 0, 4096);
  }

  /** Opens a journal that writes indexes, and reads no entry that has an outline. */
  static Opened indexing(Disk disk, int segmentBytes) throws IOException {
    Opened opened = new Opened(disk, 0, segmentBytes, true);
    opened.keepIndexes();
    return opened;
  }

  /** An outline is an entry's first bytes. */
  void keepIndexes() {
    journal.keepIndexes(
        (bytes, offset, available, length, out) ->
            out.putRaw(bytes, offset, Math.min(available, OUTLINE)));
  }

  ReplayListener listener(boolean takesOutlines) {
    return new ReplayListener() {
      @Override
      public void entry(
          long firstId, int holds, LongPredicate isHeld, byte[] bytes, int offset, int length) {
        read++;
        assertSame(Arrays.copyOfRange(bytes, offset, offset + length), firstId, length);
        take(firstId, holds, isHeld);
      }

      @Override
      public boolean outline(
          long firstId, int entryLength, LongPredicate isHeld, byte[] bytes, int at, int length) {
        outlined++;
        assertThat(Arrays.copyOfRange(bytes, at, at + length))
            .isEqualTo(
                Arrays.copyOf(contents(firstId, entryLength), Math.min(entryLength, OUTLINE)));
        if (takesOutlines) {
          take(firstId, MOST_OUTLINED_HOLDS, isHeld);
        }
        return takesOutlines;
      }
    };
  }

  private void take(long firstId, int holds, LongPredicate isHeld) {
    assertThat(replayed.ceiling(firstId)).as("an id replayed too early").isNull();
    for (long id = firstId; id < firstId + holds; id++) {
      if (isHeld.test(id)) {
        replayed.add(id);
      }
    }
    assertThat(replayed.ceiling(firstId)).as("a hold of " + firstId).isNotNull();
  }

  static byte[] contents(long firstId, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) ((firstId >> (i % 3 * 8)) + i * 31L + length);
    }
    return bytes;
  }

  static void assertSame(byte[] bytes, long firstId, int length) {
    assertThat(Arrays.mismatch(bytes, contents(firstId, length))).isEqualTo(-1);
  }

  long add(int holds, int length) {
    byte[] bytes = contents(journal.nextId(), length);
    int head = length / 3;
    return journal.add(holds, bytes, head, Arrays.copyOfRange(bytes, head, length), length - head);
  }

  long addDurably(int length) {
    long id = add(1, length);
    settle();
    return id;
  }

  /** Runs turns until the lines have no work; all lines if none is named. */
  void settle(Host.Line... lines) {
    int turns = 0;
    do {
      assertThat(turns++).as("turns without coming to rest").isLessThan(100_000);
      journal.flush();
    } while (host.step(lines.length == 0 ? Host.Line.values() : lines));
  }

  /** Lets a few seconds pass. */
  void rest() {
    for (int i = 0; i < 4; i++) {
      settle();
      journal.tick();
    }
    settle();
  }

  List<byte[]> read(int maxBytes, long... ids) {
    List<byte[]> entries = new ArrayList<>();
    journal.read(ids, maxBytes, entries::addAll);
    settle();
    return entries;
  }

  @Override
  public void close() {
    journal.close();
  }
}
