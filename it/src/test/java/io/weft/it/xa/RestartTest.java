package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.MessageConsumer;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node that has restarted knows of its branches. */
class RestartTest extends XaFixture {
  /** A node that stops with some of a queue's messages out flags all that it had sent ahead. */
  @Override
  String bystander() {
    return "b#2";
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchWaitsForItsOutcomeWhichThenLasts(boolean commit) throws Exception {
    work(party);
    party.endAndPrepare(XID);

    restart();
    restart();

    assertThat(party.inDoubt()).containsExactly(XID);
    assertUndecided();
    if (commit) {
      party.xa.commit(XID, false);
      restart();
      assertCommitted();
    } else {
      party.xa.rollback(XID);
      restart();
      assertRolledBack();
    }
  }

  @Test
  void aBranchThatWasNotPreparedIsGone() throws Exception {
    work(party);
    party.end(XID);

    restart();

    assertFails(XAException.XAER_NOTA, () -> party.xa.prepare(XID));
    assertRolledBack();
  }

  @Test
  void aPreparedPublicationReachesThoseWhoSubscribeAtItsCommit() throws Exception {
    onlooker.session.createSharedDurableConsumer(TOPIC, "audit");
    party.start(XID);
    party.send(TOPIC, "a", "b");
    party.endAndPrepare(XID);

    restart();
    MessageConsumer durable = onlooker.session.createSharedDurableConsumer(TOPIC, "audit");
    MessageConsumer plain = onlooker.session.createConsumer(TOPIC);
    assertThat(Party.drain(durable)).isEmpty();
    assertThat(Party.drain(plain)).isEmpty();
    party.xa.commit(XID, false);

    assertThat(Party.drain(durable)).containsExactly("a#1", "b#1");
    assertThat(Party.drain(plain)).containsExactly("a#1", "b#1");
  }

  @Test
  void aDurableSubscribersMessagesWaitForTheirOutcomes() throws Exception {
    MessageConsumer before = party.session.createSharedDurableConsumer(TOPIC, "audit");
    onlooker.send(TOPIC, "a", "b");
    for (Xid xid : List.of(XID, OTHER)) {
      party.start(xid);
      Party.receive(before);
      party.endAndPrepare(xid);
    }

    restart();
    MessageConsumer after = onlooker.session.createSharedDurableConsumer(TOPIC, "audit");
    assertThat(Party.drain(after)).isEmpty();
    party.xa.commit(XID, false);
    party.xa.rollback(OTHER);

    assertThat(Party.drain(after)).containsExactly("b#2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOperatorsOutcomeIsKeptUntilItIsForgotten(boolean commit) throws Exception {
    work(party);
    party.endAndPrepare(XID);
    assertFails(XAException.XAER_NOTA, () -> party.xa.forget(XID));
    restart();
    settleByHand(XID, commit);

    restart();
    assertThat(party.inDoubt()).containsExactly(XID);
    assertFails(
        commit ? XAException.XA_HEURCOM : XAException.XA_HEURRB,
        () -> party.xa.commit(XID, false),
        () -> party.xa.rollback(XID));
    party.xa.forget(XID);

    restart();
    assertFails(XAException.XAER_NOTA, () -> party.xa.commit(XID, false));
    if (commit) {
      assertCommitted();
    } else {
      assertRolledBack();
    }
  }
}
