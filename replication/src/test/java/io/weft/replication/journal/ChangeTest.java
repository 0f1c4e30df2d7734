package io.weft.replication.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.weft.node.SystemHost;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.journal.LogPosition;
import io.weft.node.journal.ReplayListener;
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
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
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

  /** The first of the changes is that of the entry after {@code before}. */
  private static void apply(List<Change> changes, long before, LocalJournal journal)
      throws IOException {
    for (int i = 0; i < changes.size(); i++) {
      journal.apply(inSlices(changes.get(i)), new LogPosition(1, before + 1 + i));
    }
  }

  /** Leaves a journal as one in format 1 is. */
  private void writeWithoutPosition(List<Change> changes) throws Exception {
    BlockingQueue<Runnable> answers = new LinkedBlockingQueue<>();
    SystemHost worker = new SystemHost(() -> 0);
    worker.start(answers::add);
    try (Journal journal =
        Journal.open(FileDisk.open(folder), 32 << 20, 64 << 10, ReplayListener.NONE)) {
      journal.start(worker, IOException::printStackTrace);
      for (Change change : changes) {
        Change.apply(inSlices(change), journal, false);
      }
      for (journal.flush(); !worker.isIdle(); journal.flush()) {
        answers.take().run();
      }
    } finally {
      worker.stop();
    }
  }

  private static Change adding(long firstId) {
    Change change = new Change(firstId);
    Journals.add(change, 1, "text");
    return change;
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
  void applyingTheLogAgainFromAnyEarlierPlaceLeadsToTheSameEntries(long seed) throws Exception {
    Random random = new Random(seed);
    List<Change> log = new ArrayList<>(List.of(new Change(1)));
    while (log.size() < 200) {
      log.add(randomChange(log.get(log.size() - 1).nextId(), random));
    }

    writeWithoutPosition(log.subList(0, 40));
    for (int reached = 40; reached < log.size(); reached += 40) {
      try (LocalJournal journal = Journals.open(folder)) {

        int from = random.nextInt(reached + 1);
        apply(log.subList(from, reached + 40), from, journal);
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
          .isThrownBy(() -> apply(List.of(adding(5)), 0, journal))
          .withMessageContaining("lacks the entries 1 to 4");
    }
  }

  @Test
  void aJournalThatHasOtherEntriesSaysSo() throws IOException {
    try (LocalJournal journal = Journals.open(folder)) {
      assertThatIOException()
          .isThrownBy(() -> apply(List.of(adding(1), adding(1)), 0, journal))
          .withMessageContaining("has entries 1 to 1 that the group's has not");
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
