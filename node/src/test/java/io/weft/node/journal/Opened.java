package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** An open journal, its host, and what it replayed. An entry's bytes follow from its first id. */
final class Opened implements AutoCloseable {
  final SteppedHost host = new SteppedHost();
  final List<IOException> failures = new ArrayList<>();

  /** The ids that were held at opening. */
  final TreeSet<Long> replayed = new TreeSet<>();

  final Journal journal;

  Opened(Disk disk, long quota, int segmentBytes) throws IOException {
    journal =
        Journal.open(
            disk,
            quota,
            segmentBytes,
            (firstId, holds, isHeld, bytes, offset, length) -> {
              assertThat(replayed.ceiling(firstId)).as("an id replayed too early").isNull();
              assertSame(Arrays.copyOfRange(bytes, offset, offset + length), firstId, length);
              for (long id = firstId; id < firstId + holds; id++) {
                if (isHeld.test(id)) {
                  replayed.add(id);
                }
              }
              assertThat(replayed.ceiling(firstId)).as("a hold of " + firstId).isNotNull();
            });
    journal.start(host, failures::add);
  }

  Opened(Disk disk) throws IOException {
    this(disk, 0, 4096);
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
