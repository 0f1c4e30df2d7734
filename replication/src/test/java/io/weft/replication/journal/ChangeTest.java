package io.weft.replication.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ChangeTest {
  private final TreeMap<Long, String> model = new TreeMap<>();

  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.range(0, 10);
  }

  private static void apply(List<Change> changes, LocalJournal journal) throws IOException {
    for (Change change : changes) {
      journal.apply(inSlices(change));
    }
  }

  /** Slices so short that numbers lie across them. */
  private static Queue<ByteBuffer> inSlices(Change change) {
    Queue<ByteBuffer> slices = new ArrayDeque<>();
    for (int at = 0; at < change.size(); at += 11) {
      slices.addAll(change.take(at, Math.min(11, change.size() - at)));
    }
    return slices;
  }

  private Change randomChange(long firstId, Random random) {
    Change change = new Change(firstId);
    for (int steps = random.nextInt(5); steps > 0; steps--) {
      Long victim = model.ceilingKey(random.nextLong(change.nextId()));
      if (victim != null && random.nextBoolean()) {
        change.release(victim);
        model.remove(victim);
      } else {
        String text = (change.nextId() + " ").repeat(1 + random.nextInt(1000));
        long id = Journals.add(change, 1 + random.nextInt(2), text);
        LongStream.range(id, change.nextId()).forEach(hold -> model.put(hold, text));
      }
    }
    return change;
  }

  /** After a restart, Ratis applies its log from a snapshot that may be far behind the journal. */
  @ParameterizedTest
  @MethodSource("seeds")
  void applyingTheLogAgainFromAnyEarlierPlaceLeadsToTheSameEntries(long seed) throws IOException {
    Random random = new Random(seed);
    List<Change> log = new ArrayList<>(List.of(new Change(1)));
    while (log.size() < 200) {
      log.add(randomChange(log.get(log.size() - 1).nextId(), random));
    }

    for (int reached = 0; reached < log.size(); reached += 40) {
      try (LocalJournal journal = Journals.open(folder)) {
        apply(log.subList(random.nextInt(reached + 1), reached + 40), journal);
      }
    }

    try (LocalJournal journal = Journals.open(folder)) {
      assertThat(Journals.held(journal)).isNotEmpty().isEqualTo(model);
    }
  }

  @Test
  void aJournalThatLacksEarlierChangesSaysSo() throws IOException {
    try (LocalJournal journal = Journals.open(folder)) {
      assertThatIOException()
          .isThrownBy(() -> apply(List.of(new Change(5)), journal))
          .withMessageContaining("lacks the entries 1 to 4");
    }
  }

  @Test
  void itsBytesStayAsTheyAre() {
    Change change = new Change(7);

    Journals.add(change, 2, "hi");
    change.release(3);

    assertThat(HexFormat.of().formatHex(change.take(0, change.size()).get(0).array()))
        .isEqualTo("0700000000000000" + "02000000020000006869" + "000000000300000000000000");
  }
}
