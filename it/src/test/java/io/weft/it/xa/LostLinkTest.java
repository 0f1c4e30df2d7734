package io.weft.it.xa;

import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBCOMMFAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.protocol.BranchId;
import io.weft.it.Cable;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A link that is lost in each state of a branch. Whatever the manager is then told is true. */
class LostLinkTest extends XaFixture {
  private Cable relay;
  private Party relayed;

  @BeforeEach
  void connectThroughRelay() throws Exception {
    relay = closing(new Cable(node.port()));
    relayed =
        new Party(
            closing(
                new WeftConnectionFactory(relay.url("retryInterval=1", "receiveGrace=30000"))
                    .createXAConnection()));
  }

  /** Returns once the client has a new link, by when the node has dropped the old one. */
  private void cut() throws Exception {
    relay.cut();
    relayed.inDoubt();
  }

  /** Makes a call that never reaches the node. */
  private void losingCall(ThrowingCallable call) throws Throwable {
    relay.swallow(Cable.Way.TO_NODE);
    cutDuring(call, () -> relay.hasSwallowed(BranchId.of(XID).global()));
  }

  /** Makes a call that the node carries out, but whose answer never comes. */
  private void losingAnswer(ThrowingCallable call, Callable<Boolean> done) throws Throwable {
    relay.swallow(Cable.Way.TO_CLIENT);
    cutDuring(call, done);
  }

  private void cutDuring(ThrowingCallable call, Callable<Boolean> due) throws Throwable {
    Future<Throwable> running =
        CompletableFuture.supplyAsync(() -> catchThrowable(call), work -> new Thread(work).start());
    eventually(due);
    cut();
    Throwable thrown = running.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    if (thrown != null) {
      throw thrown;
    }
  }

  @Test
  void anActiveBranchIsRolledBackWithWhatFollowsOnTheNewLink() throws Exception {
    work(relayed);
    cut();
    relayed.send(OUT, "late");

    assertFails(XA_RBCOMMFAIL, () -> relayed.end(XID));

    relayed.xa.rollback(XID);
    assertRolledBack();
    relayed.start(XID);
    relayed.send(OUT, "next");
    relayed.end(XID);
    relayed.xa.commit(XID, true);
    assertThat(onlooker.drain(OUT)).containsExactly("next#1");
  }

  @Test
  void aSuspendedBranchIsRolledBack() throws Exception {
    work(relayed);
    relayed.xa.end(XID, XAResource.TMSUSPEND);
    cut();

    assertFails(
        XA_RBCOMMFAIL, () -> relayed.xa.start(XID, XAResource.TMRESUME), () -> relayed.end(XID));
    assertRolledBack();
  }

  @Test
  void anEndedBranchIsRolledBack() throws Exception {
    work(relayed);
    relayed.end(XID);
    cut();

    assertFails(XA_RBCOMMFAIL, () -> relayed.xa.prepare(XID));
    assertRolledBack();
  }

  @Test
  void aPreparedBranchIsKept() throws Exception {
    work(relayed);
    relayed.endAndPrepare(XID);
    cut();
    assertUndecided();

    relayed.xa.commit(XID, false);

    assertCommitted();
  }

  @Test
  void aLostStartLeavesTheSessionFree() throws Exception {
    assertFails(XAER_RMFAIL, () -> losingCall(() -> relayed.start(XID)));

    work(relayed);
    relayed.end(XID);
    relayed.xa.commit(XID, true);
    assertCommitted();
  }

  @Test
  void aLostEndRollsBack() throws Exception {
    work(relayed);
    relay.swallow(Cable.Way.TO_NODE);

    // With several partitions, the first call that is lost may name only a part of the branch.
    Callable<Boolean> isLost =
        () -> TestNode.PARTITIONS > 1 || relay.hasSwallowed(BranchId.of(XID).global());
    assertFails(XA_RBCOMMFAIL, () -> cutDuring(() -> relayed.end(XID), isLost));

    assertRolledBack();
  }

  @Test
  void aLostVoteClaimsNoOutcome() throws Exception {
    work(relayed);
    relayed.end(XID);

    assertFails(
        XAER_RMFAIL,
        () -> losingAnswer(() -> relayed.xa.prepare(XID), () -> onlooker.inDoubt().contains(XID)));

    assertUndecided();
    relayed.xa.rollback(XID);
    assertRolledBack();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitWhoseAnswerIsLostSucceeds(boolean onePhase) throws Throwable {
    work(relayed);
    relayed.end(XID);
    if (!onePhase) {
      relayed.xa.prepare(XID);
    }

    losingAnswer(() -> relayed.xa.commit(XID, onePhase), () -> onlooker.browse(OUT).contains("A"));

    assertCommitted();
  }

  @Test
  void aLostSecondPhaseIsRepeated() throws Throwable {
    work(relayed);
    relayed.endAndPrepare(XID);

    losingCall(() -> relayed.xa.commit(XID, false));

    assertCommitted();
  }

  @Test
  void aRollbackWhoseAnswerIsLostSucceeds() throws Throwable {
    work(relayed);
    relayed.endAndPrepare(XID);

    losingAnswer(() -> relayed.xa.rollback(XID), () -> onlooker.inDoubt().isEmpty());

    assertRolledBack();
  }

  @Test
  void aLostOnePhaseCommitOfTheLinksOwnWorkRollsBack() throws Exception {
    work(relayed);
    relayed.end(XID);

    assertFails(XA_RBCOMMFAIL, () -> losingCall(() -> relayed.xa.commit(XID, true)));

    assertRolledBack();
  }

  @Test
  void aLostOnePhaseCommitOfAnothersWorkIsRepeated() throws Throwable {
    work(party);
    party.end(XID);

    losingCall(() -> relayed.xa.commit(XID, true));

    assertCommitted();
  }

  @Test
  void anotherNodeDoesNotCallAPreparedBranchUnknown() throws Exception {
    work(relayed);
    relayed.endAndPrepare(XID);
    relay.pointAt(closing(TestNode.start("tcp")).port());
    cut();

    assertFails(XAER_RMFAIL, () -> relayed.xa.commit(XID, false));

    relay.pointAt(node.port());
    cut();
    relayed.xa.commit(XID, false);
    assertCommitted();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRollbackDuringALostSecondPhaseNeverReadsAsACommit(boolean isKept) throws Exception {
    work(relayed);
    relayed.endAndPrepare(XID);
    relay.swallow(Cable.Way.TO_NODE);
    Callable<Boolean> rolledBack =
        () -> {
          if (!relay.hasSwallowed(BranchId.of(XID).global())) {
            return false;
          }
          settleByHand(XID, false);
          if (!isKept) {
            onlooker.xa.forget(XID);
          }
          return true;
        };

    assertFails(
        isKept ? XAException.XA_HEURRB : XAException.XAER_NOTA,
        () -> cutDuring(() -> relayed.xa.commit(XID, false), rolledBack));
    assertThat(onlooker.drain(OUT)).isEmpty();
  }
}
