package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Request;
import io.weft.it.partition.PartitionProxy.Moment;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An XA branch that lives in partition 1, takes from it and from partition 0, and sends to 2. */
class XaAcrossPartitionsTest extends ProxiedPartitions {
  private static final Xid XID = new BranchId(7, "aa", "01");
  private static final Xid NEXT = new BranchId(7, "bb", "01");

  private XASession session;
  private XAResource xa;

  @BeforeEach
  void openSession() throws Exception {
    XAConnection connection = closing(factory().createXAConnection());
    connection.start();
    session = connection.createXASession();
    xa = session.getXAResource();
  }

  private XAResource elsewhere() throws JMSException {
    return closing(node.factory().createXAConnection()).createXASession().getXAResource();
  }

  private void work() throws Exception {
    send(onlooker, ZERO, "a");
    send(onlooker, ONE, "b");
    try (MessageConsumer ofZero = session.createConsumer(ZERO);
        MessageConsumer ofOne = session.createConsumer(ONE)) {
      xa.start(XID, XAResource.TMNOFLAGS);
      assertThat(List.of(receive(ofZero), receive(ofOne))).containsExactly("a", "b");
    }
    send(session, TWO, "out");
  }

  private void assertCommitted() throws JMSException {
    assertComes(TWO, "out");
    assertComes(ZERO);
    assertComes(ONE);
  }

  /** Also shows that nothing of the branch is left for the session's next one. */
  private void assertRolledBack() throws Exception {
    assertComes(ZERO, "a");
    assertComes(ONE, "b");
    xa.start(NEXT, XAResource.TMNOFLAGS);
    send(session, TWO, "next");
    xa.end(NEXT, XAResource.TMSUCCESS);
    xa.commit(NEXT, true);
    assertComes(TWO, "next");
  }

  private void assertEndRollsBack() throws Exception {
    assertThatThrownBy(() -> xa.end(XID, XAResource.TMSUCCESS))
        .isInstanceOfSatisfying(
            XAException.class,
            e -> assertThat(e.errorCode).isBetween(XAException.XA_RBBASE, XAException.XA_RBEND));
    xa.rollback(XID);
    assertRolledBack();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allOfItShowsAsSoonAsTheCommitReturns(boolean onePhase) throws Exception {
    work();
    xa.end(XID, XAResource.TMSUCCESS);
    if (!onePhase) {
      assertThat(xa.prepare(XID)).isEqualTo(XAResource.XA_OK);
    }
    assertThat(drain(TWO)).isEmpty();

    xa.commit(XID, onePhase);

    assertThat(drain(TWO)).containsExactly("out");
    assertThat(drain(ZERO)).isEmpty();
    assertThat(drain(ONE)).isEmpty();
    assertThat(proxy.count(Request.XaEnlist.class)).isEqualTo(2);
    assertThat(proxy.count(Request.LocateBranch.class)).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPartThatWasLostWithItsLinkIsAFailureOfCommunication(boolean onePhase) throws Exception {
    work();
    xa.end(XID, XAResource.TMSUCCESS);
    proxy.unplug(1);
    assertComes(ONE, "b");

    // Another connection asks, since it knows nothing of the loss.
    XAResource manager = elsewhere();
    assertThatThrownBy(onePhase ? () -> manager.commit(XID, true) : () -> manager.prepare(XID))
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_RBCOMMFAIL));
    assertComes(TWO);
    proxy.mend();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRollbackReachesEveryPartition(boolean isPrepared) throws Exception {
    work();
    xa.end(XID, XAResource.TMSUCCESS);
    if (isPrepared) {
      xa.prepare(XID);
    }

    xa.rollback(XID);

    assertRolledBack();
  }

  @Test
  void anotherConnectionFindsAndCommitsTheBranch() throws Exception {
    work();
    xa.end(XID, XAResource.TMSUCCESS);
    xa.prepare(XID);
    XAResource other = elsewhere();

    assertThat(other.isSameRM(xa)).isTrue();
    assertThat(other.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
    other.commit(XID, false);

    assertCommitted();
  }

  @Test
  void workBeforeAndAfterASuspensionKeepsItsOrder() throws Exception {
    work();
    xa.end(XID, XAResource.TMSUSPEND);
    send(session, TWO, "outside");
    xa.start(XID, XAResource.TMRESUME);
    send(session, TWO, "resumed");
    xa.end(XID, XAResource.TMSUCCESS);
    xa.start(XID, XAResource.TMJOIN);
    send(session, TWO, "joined");
    xa.end(XID, XAResource.TMSUCCESS);
    assertThat(drain(TWO)).containsExactly("outside");

    xa.commit(XID, true);

    assertThat(drain(TWO)).containsExactly("out", "resumed", "joined");
  }

  @Test
  void closingTheSessionLeavesItsWorkInTheBranch() throws Exception {
    work();
    session.close();

    xa.end(XID, XAResource.TMSUCCESS);
    xa.commit(XID, true);

    assertCommitted();
  }

  @Test
  void aSessionThatKeepsToOnePartitionEnlistsAtMostOnce() throws Exception {
    for (String id : List.of("01", "02", "03")) {
      Xid xid = new BranchId(7, id, "01");
      xa.start(xid, XAResource.TMNOFLAGS);
      send(session, TWO, id);
      xa.end(xid, XAResource.TMSUCCESS);
      xa.commit(xid, true);
    }

    assertThat(drain(TWO)).containsExactly("01", "02", "03");
    assertThat(proxy.count(Request.XaEnlist.class)).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void losingAnyLinkBeforeTheEndRollsAllBack(int partition) throws Exception {
    work();
    proxy.cut(partition);

    assertEndRollsBack();
  }

  @ParameterizedTest
  @EnumSource
  void losingALinkAsAPartIsEnlistedRollsAllBack(Moment moment) throws Exception {
    proxy.cutAt(Request.XaEnlist.class, moment);
    work();

    assertEndRollsBack();
  }

  @ParameterizedTest
  @EnumSource
  void losingALinkAsAPartEndsRollsAllBack(Moment moment) throws Exception {
    work();
    proxy.cutAt(Request.XaEnd.class, moment);

    assertEndRollsBack();
  }

  @ParameterizedTest
  @EnumSource
  void aSecondPhaseThatLosesItsLinkStillCommitsAll(Moment moment) throws Exception {
    work();
    xa.end(XID, XAResource.TMSUCCESS);
    xa.prepare(XID);
    proxy.cutAt(Request.XaCommit.class, moment);

    xa.commit(XID, false);

    assertThat(proxy.hasCut()).isTrue();
    assertCommitted();
  }
}
