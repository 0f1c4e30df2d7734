package io.weft.it.xa;

import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_INVAL;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XA_RBOTHER;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.BranchId;
import java.util.Collections;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A branch's states, and the error code for each call that is out of turn. */
class BranchTest extends XaFixture {
  @Test
  void aBranchIsPreparedOnlyOnceAllWhoJoinedHaveEnded() throws Exception {
    Party joiner = connect();
    party.start(XID);
    joiner.xa.start(XID, TMJOIN);
    party.send(OUT, "one");
    party.end(XID);
    joiner.send(OUT, "two");
    assertFails(XAER_PROTO, () -> party.xa.prepare(XID), () -> party.xa.commit(XID, true));

    joiner.end(XID);
    party.xa.commit(XID, true);

    assertThat(onlooker.drain(OUT)).containsExactly("one#1", "two#1");
  }

  @Test
  void aSessionWorksInAnotherTransactionWhileOneIsSuspended() throws Exception {
    work(party);
    party.xa.end(XID, TMSUSPEND);
    party.start(OTHER);
    party.send(OUT, "other");
    assertThat(party.drain(IN)).containsExactly("b#1");
    party.end(OTHER);
    party.xa.rollback(OTHER);

    party.xa.start(XID, TMRESUME);
    party.send(OUT, "resumed");
    party.end(XID);
    party.xa.commit(XID, true);

    assertThat(onlooker.drain(OUT)).containsExactly("A#1", "resumed#1");
    assertThat(onlooker.drain(IN)).containsExactly("b#2");
  }

  @Test
  void aSuspendedBranchMustBeEndedButNeedNotBeResumed() throws Exception {
    work(party);
    party.xa.end(XID, TMSUSPEND);
    assertFails(
        XAER_PROTO,
        () -> party.xa.prepare(XID),
        () -> party.xa.end(XID, TMSUSPEND),
        () -> onlooker.xa.start(XID, TMRESUME));

    party.end(XID);
    party.xa.commit(XID, true);

    assertCommitted();
  }

  @Test
  void aBranchThatDidNothingVotesReadOnlyAndIsForgotten() throws Exception {
    party.start(XID);
    assertThat(party.drain(IN)).isEmpty();
    party.end(XID);

    assertThat(party.xa.prepare(XID)).isEqualTo(XAResource.XA_RDONLY);

    assertFails(XAER_NOTA, () -> party.xa.commit(XID, false));
  }

  @Test
  void oneSessionsFailureRollsBackTheWorkOfAll() throws Exception {
    Party active = connect();
    Party suspended = connect();
    work(party);
    active.xa.start(XID, TMJOIN);
    suspended.xa.start(XID, TMJOIN);
    suspended.xa.end(XID, TMSUSPEND);

    party.xa.end(XID, TMFAIL);

    active.send(OUT, "late");
    assertFails(
        XA_RBROLLBACK,
        () -> active.end(XID),
        () -> suspended.xa.start(XID, TMRESUME),
        () -> party.xa.start(XID, TMJOIN),
        () -> party.xa.commit(XID, true));
    assertRolledBack();
  }

  @Test
  void aSessionLearnsAtItsEndThatItsBranchWasRolledBackUnderIt() throws Exception {
    work(party);

    onlooker.xa.rollback(XID);

    party.send(OUT, "late");
    assertFails(XA_RBROLLBACK, () -> party.end(XID));
    assertRolledBack();
  }

  @Test
  void aBranchTimesOutUnlessItIsPrepared() throws Exception {
    assertThat(party.xa.getTransactionTimeout()).isEqualTo(300);
    assertThat(party.xa.setTransactionTimeout(3)).isTrue();
    assertThat(party.xa.getTransactionTimeout()).isEqualTo(3);
    party.start(OTHER);
    party.send(TOPIC, "prepared");
    party.endAndPrepare(OTHER);
    work(party);
    party.end(XID);

    eventually(() -> onlooker.browse(IN).contains("a"));

    assertFails(XA_RBTIMEOUT, () -> party.xa.prepare(XID));
    party.xa.commit(OTHER, false);
    assertRolledBack();
    party.xa.setTransactionTimeout(0);
    assertThat(party.xa.getTransactionTimeout()).isEqualTo(300);
  }

  @ParameterizedTest
  @ValueSource(strings = {"transactionLimit=64KiB", "diskLimit=1MiB&segmentSize=64KiB"})
  void aBranchThatTheNodeHasNoRoomForIsRolledBack(String limit) throws Exception {
    restart(limit);
    Party impatient = connect("diskFullTimeout=0");
    work(impatient);
    impatient.send(OUT, Collections.nCopies(64, "x".repeat(20_000)).toArray(String[]::new));
    impatient.end(XID);

    assertFails(XA_RBOTHER, () -> impatient.xa.prepare(XID));

    assertRolledBack();
  }

  @Test
  void unknownAndRepeatedXidsHarmNoLiveWork() throws Exception {
    work(party);

    for (Party caller : List.of(party, onlooker)) {
      assertFails(
          XAER_NOTA,
          () -> caller.end(OTHER),
          () -> caller.xa.end(OTHER, TMFAIL),
          () -> caller.xa.prepare(OTHER),
          () -> caller.xa.commit(OTHER, true),
          () -> caller.xa.commit(OTHER, false),
          () -> caller.xa.rollback(OTHER),
          () -> caller.xa.forget(XID));
    }
    assertFails(
        XAER_NOTA,
        () -> onlooker.xa.start(OTHER, TMJOIN),
        () -> onlooker.xa.start(OTHER, TMRESUME));
    assertFails(XAER_DUPID, () -> onlooker.start(XID));
    assertFails(
        XAER_PROTO,
        () -> party.start(XID),
        () -> party.start(OTHER),
        () -> onlooker.xa.end(XID, TMFAIL),
        () -> party.xa.prepare(XID),
        () -> party.xa.commit(XID, false));

    party.end(XID);
    assertFails(XAER_PROTO, () -> party.end(XID), () -> party.xa.commit(XID, false));
    party.xa.commit(XID, true);
    assertFails(XAER_NOTA, () -> party.xa.commit(XID, true), () -> party.xa.rollback(XID));
    assertCommitted();
  }

  @Test
  void aPreparedBranchTakesOnlyItsOutcome() throws Exception {
    work(party);
    party.endAndPrepare(XID);

    assertFails(XAER_DUPID, () -> party.start(XID));
    assertFails(
        XAER_PROTO,
        () -> party.xa.start(XID, TMJOIN),
        () -> party.xa.end(XID, TMFAIL),
        () -> party.xa.prepare(XID),
        () -> party.xa.commit(XID, true));

    party.xa.commit(XID, false);
    assertFails(XAER_NOTA, () -> party.xa.commit(XID, false));
    assertCommitted();
  }

  @Test
  void badArgumentsAreRefused() {
    assertFails(
        XAER_INVAL,
        () -> party.xa.start(null, XAResource.TMNOFLAGS),
        () -> party.start(new BranchId(-1, "01", "01")),
        () -> party.xa.start(XID, TMFAIL),
        () -> party.xa.end(XID, TMJOIN),
        () -> party.xa.recover(TMJOIN),
        () -> party.xa.setTransactionTimeout(-1));
  }

  @Test
  void aScanListsEachPreparedBranchOnce() throws Exception {
    work(party);
    party.endAndPrepare(XID);
    party.start(OTHER);

    assertThat(party.xa.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
    assertThat(party.xa.recover(XAResource.TMNOFLAGS)).isEmpty();
    assertThat(party.xa.recover(XAResource.TMENDRSCAN)).isEmpty();
  }
}
