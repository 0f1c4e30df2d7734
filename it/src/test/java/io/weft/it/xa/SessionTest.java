package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The XA factories, sessions and contexts. */
class SessionTest extends XaFixture {
  @Test
  void aContextWorksInATransaction() throws Exception {
    onlooker.send(IN, "a", "b");
    try (XAJMSContext context = node.factory().createXAContext()) {
      XAResource xa = context.getXAResource();
      xa.start(XID, XAResource.TMNOFLAGS);
      try (JMSConsumer consumer = context.getContext().createConsumer(IN)) {
        assertThat(consumer.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("a");
      }
      context.createProducer().send(OUT, "A");
      xa.end(XID, XAResource.TMSUCCESS);
      assertUndecided();

      xa.commit(XID, true);
    }
    assertCommitted();
  }

  @Test
  void theQueueAndTopicFactoriesMakeSessionsThatWorkInATransaction() throws Exception {
    XAQueueSession queues =
        closing(node.factory().createXAQueueConnection()).createXAQueueSession();
    XATopicSession topics =
        closing(node.factory().createXATopicConnection()).createXATopicSession();
    MessageConsumer subscriber = onlooker.session.createConsumer(TOPIC);

    queues.getXAResource().start(XID, XAResource.TMNOFLAGS);
    topics.getXAResource().start(XID, XAResource.TMJOIN);
    queues.getQueueSession().createSender(OUT).send(queues.createTextMessage("q"));
    topics.getTopicSession().createPublisher(TOPIC).publish(topics.createTextMessage("t"));
    queues.getXAResource().end(XID, XAResource.TMSUCCESS);
    topics.getXAResource().end(XID, XAResource.TMSUCCESS);
    assertThat(onlooker.drain(OUT)).isEmpty();
    assertThat(Party.drain(subscriber)).isEmpty();
    queues.getXAResource().commit(XID, true);

    assertThat(onlooker.drain(OUT)).containsExactly("q#1");
    assertThat(Party.drain(subscriber)).containsExactly("t#1");
  }

  @Test
  void onlyTheManagerEndsATransaction() throws Exception {
    assertThat(party.session.getTransacted()).isTrue();
    assertThatThrownBy(party.session::commit).isInstanceOf(TransactionInProgressException.class);
    assertThatThrownBy(party.session::rollback).isInstanceOf(TransactionInProgressException.class);
    XAJMSContext context = closing(node.factory().createXAContext());
    assertThat(context.getTransacted()).isTrue();
    assertThatThrownBy(context::commit).isInstanceOf(TransactionInProgressRuntimeException.class);
    assertThatThrownBy(context::rollback).isInstanceOf(TransactionInProgressRuntimeException.class);
  }

  @Test
  void workOutsideATransactionTakesEffectAtOnce() throws Exception {
    party.send(IN, "before", "inside", "after");
    MessageConsumer consumer = party.session.createConsumer(IN);
    assertThat(Party.receive(consumer)).isEqualTo("before#1");
    party.start(XID);
    assertThat(Party.receive(consumer)).isEqualTo("inside#1");
    party.end(XID);
    assertThat(Party.receive(consumer)).isEqualTo("after#1");
    party.send(OUT, "outside");

    party.xa.rollback(XID);
    party.session.close();

    assertThat(onlooker.drain(IN)).containsExactly("inside#2");
    assertThat(onlooker.drain(OUT)).containsExactly("outside#1");
  }

  @Test
  void theWorkOfASessionThatClosesStaysInItsTransaction() throws Exception {
    work(party);
    party.session.close();
    assertUndecided();

    party.endAndPrepare(XID);
    party.xa.commit(XID, false);

    assertCommitted();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClosedSessionsWorkCanStillBeFailed(boolean suspended) throws Exception {
    work(party);
    if (suspended) {
      party.xa.end(XID, XAResource.TMSUSPEND);
    }
    party.session.close();

    party.xa.end(XID, XAResource.TMFAIL);

    assertRolledBack();
    assertFails(XAException.XA_RBROLLBACK, () -> party.xa.prepare(XID));
    assertFails(XAException.XAER_NOTA, () -> party.end(OTHER));
    assertFails(XAException.XAER_RMFAIL, () -> party.start(OTHER));
  }

  @Test
  void aClosedConnectionsWorkIsCompletedThroughAnother() throws Exception {
    work(party);
    party.connection.close();
    assertFails(XAException.XAER_RMFAIL, () -> party.xa.commit(XID, true), party::inDoubt);

    assertThat(onlooker.xa.prepare(XID)).isEqualTo(XAResource.XA_OK);
    onlooker.xa.commit(XID, false);

    assertCommitted();
  }

  @Test
  void theMessageThatAListenerIsHandlingJoinsTheTransactionThatItStarts() throws Exception {
    CompletableFuture<Xid> ended = new CompletableFuture<>();
    MessageConsumer consumer = party.session.createConsumer(IN);
    consumer.setMessageListener(
        message -> {
          try {
            party.start(XID);
            party.end(XID);
            ended.complete(XID);
          } catch (XAException e) {
            ended.completeExceptionally(e);
          }
        });
    onlooker.send(IN, "a");
    Xid xid = ended.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    consumer.close();

    party.xa.rollback(xid);

    assertThat(onlooker.drain(IN)).containsExactly("a#2");
  }

  @Test
  void resourcesOfOneNodeAreTheSameManager() throws Exception {
    TestNode elsewhere = closing(TestNode.start("vm"));
    Party stranger = new Party(closing(elsewhere.factory().createXAConnection()));

    assertThat(party.xa.isSameRM(party.xa)).isTrue();
    assertThat(party.xa.isSameRM(onlooker.xa)).isTrue();
    assertThat(party.xa.isSameRM(stranger.xa)).isFalse();
    assertThat(party.xa.isSameRM(null)).isFalse();
  }
}
