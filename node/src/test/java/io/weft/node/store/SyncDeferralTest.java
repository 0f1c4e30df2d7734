package io.weft.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The syncs of one partition, as a session that commits across partitions comes and goes. */
class SyncDeferralTest {
  private static final long SYNC_NANOS = 1_000_000;

  private final QueuedHost host = new QueuedHost();
  private final List<String> answers = new ArrayList<>();
  private Store store;

  @BeforeEach
  void open() throws IOException {
    store = new JournalledStore(host).store;
  }

  private void change() {
    store.add(new Entry.Exposure(1, 1));
  }

  /** Ends a turn, and completes the sync that it starts, if any. */
  private boolean syncs() throws IOException {
    store.flush();
    if (store.isHeldBack()) {
      host.nanos += SYNC_NANOS;
      store.flush();
    }
    if (store.isDeferring()) {
      assertThat(host.runOne()).isFalse();
      return false;
    }
    host.nanos += SYNC_NANOS;
    return host.runOne();
  }

  private void step() throws IOException {
    change();
    store.whenStepSynced(() -> answers.add("step"));
    assertThat(syncs()).isTrue();
  }

  private void commitPart() {
    store.commitPart(
        () -> {
          change();
          store.whenSynced(() -> answers.add("part"));
        });
  }

  /** Leaves a part's commit waiting, after a transaction whose next step came at once. */
  private void deferAPart() throws IOException {
    step();
    commitPart();
    step();
    answers.clear();
    commitPart();
    assertThat(syncs()).isFalse();
  }

  @Test
  void withoutAStepNothingWaits() throws IOException {
    change();
    store.whenSynced(() -> {});
    assertThat(syncs()).isTrue();

    change();
    assertThat(syncs()).isTrue();
  }

  @Test
  void aChangeThatNobodyWaitsForWaitsAFewSyncsForTheNextStep() throws IOException {
    step();
    change();

    host.nanos += 3 * SYNC_NANOS;
    assertThat(syncs()).isFalse();
    host.nanos += SYNC_NANOS;
    assertThat(syncs()).isTrue();
  }

  @Test
  void aPromptSessionTakesOneSyncForAPartsCommitAndTheNextPrepare() throws IOException {
    deferAPart();

    step();

    assertThat(answers).containsExactly("part", "step");
  }

  @Test
  void aPartWhoseSessionStaysAwayIsSyncedAndTheNextDoesNotWait() throws IOException {
    deferAPart();

    host.nanos += 2 * SYNC_NANOS;
    assertThat(syncs()).isTrue();
    assertThat(answers).containsExactly("part");

    step();
    commitPart();
    assertThat(syncs()).isTrue();
  }

  @Test
  void aSessionThatWaitsForItsPartsMessagesIsNeverDelayed() throws IOException {
    for (int i = 0; i < 3; i++) {
      step();
      commitPart();
      assertThat(syncs()).isTrue();
    }
  }

  @Test
  void anotherClientsRequestEndsTheWait() throws IOException {
    deferAPart();

    store.whenSynced(() -> answers.add("other"));

    assertThat(syncs()).isTrue();
    assertThat(answers).containsExactly("part", "other");
  }

  @Test
  void aRequestThatCameDuringTheStepsSyncDoesNotWait() throws IOException {
    change();
    store.whenStepSynced(() -> {});
    store.flush();
    change();
    store.whenSynced(() -> answers.add("other"));
    host.nanos += SYNC_NANOS;
    host.runOne();

    assertThat(syncs()).isTrue();
    assertThat(answers).containsExactly("other");
  }

  @Test
  void aNodeThatStopsDefersNothing() throws IOException {
    deferAPart();

    store.stopDeferring();

    assertThat(syncs()).isTrue();
  }
}
