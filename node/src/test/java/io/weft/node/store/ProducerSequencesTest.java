package io.weft.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.Reply;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ProducerSequencesTest {
  private static final int SESSIONS = 8;

  private record Sent(long sequence, long millis) {}

  /** A session that is told neither would repeat a send that the node has taken. */
  @Property(tries = 100, seed = "7")
  void aSessionLearnsItsLastSequenceOrThatItMayHaveBeenForgotten(
      @ForAll long seed, @ForAll boolean allFit) throws IOException {
    Random random = new Random(seed);
    QueuedHost host = new QueuedHost();
    // The table has room for one lost session in each 4 KiB of heap.
    host.maxHeap = 4096L * (allFit ? SESSIONS : 2);
    JournalledStore node = new JournalledStore(host);
    Map<Long, Sent> model = new HashMap<>();
    for (int step = 0; step < 100; step++) {
      host.millis += random.nextInt(1000);
      long session = random.nextInt(SESSIONS);
      ProducerSequences sequences = node.store.sequences();
      ProducerSequence opened = sequences.open(session);
      Sent last = model.getOrDefault(session, new Sent(0, Long.MIN_VALUE));
      if (!allFit && sequences.describe(opened) instanceof Reply.NoRecord answer) {
        assertThat(answer.forgottenUpTo()).isGreaterThanOrEqualTo(last.millis);
      } else {
        assertThat(sequences.describe(opened)).isEqualTo(new Reply.LastSequence(last.sequence));
      }
      sequences.advance(opened, last.sequence + 1, true);
      sequences.advance(opened, last.sequence, true);
      model.put(session, new Sent(last.sequence + 1, host.millis));
      if (random.nextBoolean()) {
        node.sync();
      }
      switch (random.nextInt(6)) {
        case 0 -> {
          sequences.close(opened, true);
          model.remove(session);
        }
        case 1 -> node = node.restart();
        default -> sequences.close(opened, false);
      }
    }
    assertThat(node.restart().entries.values())
        .filteredOn(entry -> !(entry instanceof Entry.SessionsForgotten))
        .hasSizeLessThanOrEqualTo(allFit ? model.size() : 2);
  }
}
