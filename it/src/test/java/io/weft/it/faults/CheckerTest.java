package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Histories with planted flaws. Each is written as in its file, with semicolons between lines. */
class CheckerTest {
  private static final String SENT = "SENDING 1 in p 0; CONFIRMED 1";
  private static final String SETTLED = "RECEIVED 2 in p 0; CONFIRMED 2";

  private static List<String> findings(String... parts) {
    return findings(Shape.GROUP, parts);
  }

  private static List<String> findings(Shape shape, String... parts) {
    List<Event> history =
        Stream.of(String.join("; ", parts).split("; ")).map(Event::parse).toList();
    return Checker.check(history, shape::partitionOf).stream()
        .map(each -> each.flaw() + " " + each.letter())
        .toList();
  }

  @Test
  void aForwardThatIsRolledBackAndRepeatedIsSound() {
    assertThat(
            findings(
                SENT,
                "RECEIVED 2 in p 0; SENDING 2 out p 0; ROLLED_BACK 2",
                "RECEIVED_FLAGGED 3 in p 0; SENDING 3 out p 0",
                "RECEIVED 4 out p 0; CONFIRMED 4; CONFIRMED 3"))
        .isEmpty();
  }

  @Test
  void aWorkWithoutAnEndMayOrMayNotHaveHappened() {
    assertThat(findings("SENDING 1 in p 0")).isEmpty();
    assertThat(findings("SENDING 1 in p 0", SETTLED)).isEmpty();
    assertThat(findings(SENT, "RECEIVED 2 in p 0")).isEmpty();
    assertThat(findings(SENT, "RECEIVED 2 in p 0; RECEIVED_FLAGGED 3 in p 0; CONFIRMED 3"))
        .isEmpty();
  }

  @Test
  void aConfirmedSendThatNeverArrivesIsLost() {
    assertThat(findings(SENT)).containsExactly("LOST in p 0");
  }

  @Test
  void aMessageThatDoesNotComeBackAfterARollbackIsLost() {
    assertThat(findings(SENT, "RECEIVED 2 in p 0; ROLLED_BACK 2")).containsExactly("LOST in p 0");
  }

  @Test
  void aMessageThatNobodySentToThatQueueIsInvented() {
    assertThat(findings(SENT, SETTLED, "RECEIVED 3 out p 0; CONFIRMED 3"))
        .containsExactly("INVENTED out p 0");
  }

  @Test
  void aWrongBodyIsFound() {
    assertThat(findings(SENT, "RECEIVED 2 in p 0; DAMAGED 2 in p 0; CONFIRMED 2"))
        .containsExactly("DAMAGED in p 0");
  }

  @Test
  void aDeliveryBeforeItsTimeIsFound() {
    assertThat(findings(SENT, "RECEIVED 2 in p 0; EARLY 2 in p 0; CONFIRMED 2"))
        .containsExactly("EARLY in p 0");
  }

  @Test
  void aMessageTwiceInOneCommitIsSettledTwice() {
    assertThat(findings(SENT, "RECEIVED 2 in p 0; RECEIVED_FLAGGED 2 in p 0; CONFIRMED 2"))
        .containsExactly("SETTLED_TWICE in p 0");
  }

  @Test
  void aDeliveryAfterTheCommitIsFoundEvenIfItIsRolledBack() {
    assertThat(findings(SENT, SETTLED, "RECEIVED_FLAGGED 3 in p 0; ROLLED_BACK 3"))
        .containsExactly("DELIVERED_AFTER_COMMIT in p 0");
  }

  @Test
  void aCommitThatWasReportedAndDidNotHappenIsFoundOnBothSides() {
    assertThat(
            findings(
                SENT,
                "RECEIVED 2 in p 0; SENDING 2 out p 0; CONFIRMED 2",
                "RECEIVED_FLAGGED 3 in p 0; ROLLED_BACK 3"))
        .containsExactly("DELIVERED_AFTER_COMMIT in p 0", "LOST out p 0");
  }

  @Test
  void aRollbackThatWasReportedAndDidNotHappenIsFoundOnBothSides() {
    assertThat(
            findings(
                SENT,
                "RECEIVED 2 in p 0; SENDING 2 out p 0; ROLLED_BACK 2",
                "RECEIVED 3 out p 0; CONFIRMED 3"))
        .containsExactly("FALSE_ROLLBACK out p 0", "LOST in p 0");
  }

  @Test
  void oneProducersMessagesMustBeSettledInOrder() {
    assertThat(
            findings(
                SENT,
                "SENDING 2 in p 1; CONFIRMED 2",
                "RECEIVED 3 in p 1; RECEIVED 3 in p 0; CONFIRMED 3"))
        .containsExactly("OUT_OF_ORDER in p 0");
  }

  @Test
  void otherProducersAndDelayedMessagesMayOvertake() {
    assertThat(
            findings(
                SENT,
                "SENDING 2 in delayed 1; SENDING 2 in delayed 2; CONFIRMED 2",
                "RECEIVED 3 in delayed 2; RECEIVED 3 in delayed 1; RECEIVED 3 in p 0; CONFIRMED 3"))
        .isEmpty();
  }

  @Test
  void aSecondDeliveryMustBeFlagged() {
    assertThat(findings(SENT, "RECEIVED 3 in p 0; ROLLED_BACK 3", SETTLED))
        .containsExactly("UNFLAGGED_REPEAT in p 0");
  }

  @Test
  void aSendMustNotBeginAndEndWhileThereIsNoMajority() {
    assertThat(findings("MAJORITY_LOST 0", SENT, "MAJORITY_BACK 0", SETTLED))
        .containsExactly("CONFIRMED_WITHOUT_MAJORITY in p 0");
    assertThat(findings("SENDING 1 in p 0; MAJORITY_LOST 0; CONFIRMED 1", SETTLED)).isEmpty();
    assertThat(findings("MAJORITY_LOST 0; SENDING 1 in p 0; MAJORITY_BACK 0; CONFIRMED 1", SETTLED))
        .isEmpty();
  }

  @Test
  void aMajorityCountsOnlyForItsOwnPartition() {
    assertThat(findings(Shape.CLUSTER, "MAJORITY_LOST 2", SENT, SETTLED)).isEmpty();
    assertThat(
            findings(
                Shape.CLUSTER, "MAJORITY_LOST 1; MAJORITY_LOST 2; MAJORITY_BACK 2", SENT, SETTLED))
        .containsExactly("CONFIRMED_WITHOUT_MAJORITY in p 0");
  }

  @Test
  void aTransactionNeedsAMajorityInEachPartitionThatItSendsTo() {
    assertThat(
            findings(
                Shape.CLUSTER,
                "MAJORITY_LOST 3; SENDING 1 out p 0; SENDING 1 in p 0; CONFIRMED 1",
                "MAJORITY_BACK 3; RECEIVED 2 in p 0; RECEIVED 2 out p 0; CONFIRMED 2"))
        .containsExactly("CONFIRMED_WITHOUT_MAJORITY out p 0");
  }
}
