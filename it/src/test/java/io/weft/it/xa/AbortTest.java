package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.Cable;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A manager rolls a branch back from its own thread, as on a timeout. */
class AbortTest extends XaFixture {
  private void timeOut() throws Exception {
    timeOut(XAResource.TMFAIL);
  }

  private void timeOut(int flags) throws Exception {
    Background.start(
            () -> {
              party.xa.end(XID, flags);
              party.xa.rollback(XID);
              return null;
            })
        .result();
  }

  @ParameterizedTest
  @ValueSource(ints = {XAResource.TMFAIL, XAResource.TMSUCCESS})
  void theSessionRefusesWorkUntilANewBranchStarts(int flags) throws Exception {
    work(party);
    MessageConsumer consumer = party.session.createConsumer(IN);
    timeOut(flags);

    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> party.send(OUT, "late"))
          .isInstanceOf(TransactionRolledBackException.class);
      assertThatThrownBy(consumer::receiveNoWait)
          .isInstanceOf(TransactionRolledBackException.class);
    }
    assertRolledBack();

    party.start(OTHER);
    party.send(OUT, "next");
    party.end(OTHER);
    party.xa.commit(OTHER, true);
    assertThat(onlooker.drain(OUT)).containsExactly("next#1");
  }

  @Test
  void aWaitingReceiveFails() throws Exception {
    MessageConsumer consumer = party.session.createConsumer(IN);
    party.start(XID);
    Background<Message> receive = Background.blocked(consumer::receive);
    timeOut();

    assertThat(receive.failure()).isInstanceOf(TransactionRolledBackException.class);
  }

  @Test
  void aListenerGetsNothingMeanwhile() throws Exception {
    CompletableFuture<Message> heard = new CompletableFuture<>();
    party.start(XID);
    timeOut();
    party.session.createConsumer(IN).setMessageListener(heard::complete);
    onlooker.send(IN, "a");

    assertThat(onlooker.drain(IN)).containsExactly("a#1");
    assertThat(heard).isNotDone();
  }

  @Test
  void theApplicationsOwnRollbackEndsTheRefusal() throws Exception {
    party.start(XID);
    timeOut();
    assertFails(XAException.XAER_NOTA, () -> party.xa.rollback(XID));

    party.send(OUT, "outside");
    assertThat(onlooker.drain(OUT)).containsExactly("outside#1");
  }

  private interface Handler {
    void handle(String text) throws Exception;
  }

  /** Returns each delivery, followed by the name of what its handler threw, if anything. */
  private BlockingQueue<String> listen(MessageConsumer consumer, Handler handler) throws Exception {
    BlockingQueue<String> calls = new LinkedBlockingQueue<>();
    consumer.setMessageListener(
        message -> {
          String call = "";
          try {
            call = Party.describe(message);
            handler.handle(message.getBody(String.class));
            calls.add(call);
          } catch (Exception e) {
            calls.add(call + " " + e.getClass().getSimpleName());
          }
        });
    return calls;
  }

  private static void assertNext(BlockingQueue<String> calls, String expected) throws Exception {
    assertThat(calls.poll(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isEqualTo(expected);
  }

  private static void endElsewhere(Party whose, int flags) throws Exception {
    Background.start(
            () -> {
              whose.xa.end(XID, flags);
              return null;
            })
        .result();
  }

  private static Background<Void> blockedSend(Party sender) {
    return Background.blockedIn(
        "awaitOutcome",
        () -> {
          sender.send(OUT, "late");
          return null;
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {XAResource.TMFAIL, XAResource.TMSUCCESS})
  void aListenerWorksAgainOnceTheCallThatTimedOutHasReturned(int flags) throws Exception {
    CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
    MessageConsumer consumer = party.session.createConsumer(IN);
    BlockingQueue<String> calls =
        listen(
            consumer,
            text -> {
              if (timedOut.complete(true)) {
                party.start(XID);
                timeOut(flags);
                party.send(OUT, "late");
              }
              party.start(OTHER);
              party.send(OUT, "A");
              party.end(OTHER);
              party.xa.commit(OTHER, true);
            });
    onlooker.send(IN, "a");

    assertNext(calls, "a#1 TransactionRolledBackException");
    assertNext(calls, "a#2");
    consumer.close();
    assertThat(onlooker.drain(IN)).isEmpty();
    assertThat(onlooker.drain(OUT)).containsExactly("A#1");
  }

  @Test
  void aRollbackThatComesAfterTheListenerHasReturnedDoesNotSilenceIt() throws Exception {
    CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
    BlockingQueue<String> calls =
        listen(
            party.session.createConsumer(IN),
            text -> {
              if (timedOut.complete(true)) {
                party.start(XID);
                endElsewhere(party, XAResource.TMSUCCESS);
              }
            });
    onlooker.send(IN, "a");
    assertNext(calls, "a#1");

    party.xa.rollback(XID);

    assertNext(calls, "a#2");
  }

  @Test
  void aListenerWhoseBranchSpansMessagesHasNoneAcknowledgedOutsideIt() throws Exception {
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    MessageConsumer consumer = party.session.createConsumer(IN);
    BlockingQueue<String> calls =
        listen(
            consumer,
            text -> {
              if (started.complete(true)) {
                party.start(XID);
              } else if (text.equals("last")) {
                party.start(OTHER);
              }
              party.send(OUT, text);
            });
    onlooker.send(IN, "a", "b");
    assertNext(calls, "a#1");
    assertNext(calls, "b#1");

    timeOut();
    assertNext(calls, "a#2 TransactionRolledBackException");
    assertNext(calls, "b#2 TransactionRolledBackException");
    onlooker.send(IN, "last");
    assertNext(calls, "last#1");
    assertNext(calls, "a#3");
    assertNext(calls, "b#3");
    party.end(OTHER);
    party.xa.commit(OTHER, true);

    consumer.close();
    assertThat(onlooker.drain(IN)).isEmpty();
    assertThat(onlooker.drain(OUT)).containsExactly("last#1", "a#1", "b#1");
  }

  @Test
  void aListenerInAnotherThreadsBranchWaitsForThatThread() throws Exception {
    CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
    party.start(XID);
    BlockingQueue<String> calls =
        listen(
            party.session.createConsumer(IN),
            text -> {
              if (timedOut.complete(true)) {
                timeOut();
              }
            });
    onlooker.send(IN, "a");
    assertNext(calls, "a#1");
    assertThat(calls.poll(200, TimeUnit.MILLISECONDS)).isNull();

    party.start(OTHER);

    assertNext(calls, "a#2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void workBetweenAManagersEndAndItsRollbackTakesNoEffect(boolean sameResource) throws Exception {
    work(party);
    MessageConsumer consumer = party.session.createConsumer(IN);
    endElsewhere(party, XAResource.TMSUCCESS);
    assertThat(consumer.receiveNoWait()).isNull();
    Background<Void> send = blockedSend(party);

    Background.start(
            () -> {
              (sameResource ? party : onlooker).xa.rollback(XID);
              return null;
            })
        .result();

    assertThat(send.failure()).isInstanceOf(TransactionRolledBackException.class);
    consumer.close();
    assertRolledBack();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJoinedSessionLearnsTheOutcomeFromTheNode(boolean commits) throws Exception {
    Party first = connect();
    first.start(XID);
    party.xa.start(XID, XAResource.TMJOIN);
    first.end(XID);
    endElsewhere(party, XAResource.TMSUCCESS);
    Background<Void> send = blockedSend(party);

    if (commits) {
      assertThat(first.xa.prepare(XID)).isEqualTo(XAResource.XA_OK);
      first.xa.commit(XID, false);
      send.result();
    } else {
      first.xa.rollback(XID);
      assertThat(send.failure()).isInstanceOf(TransactionRolledBackException.class);
    }
    assertThat(onlooker.drain(OUT)).hasSize(commits ? 1 : 0);
  }

  @Test
  void aThreadThatTakesOverATransactionMayWorkOnceItHasEndedTheBranch() throws Exception {
    party.start(XID);
    party.send(OUT, "inside");
    Background.start(
            () -> {
              party.end(XID);
              party.send(OUT, "outside");
              party.xa.commit(XID, true);
              return null;
            })
        .result();
    party.send(OUT, "after");

    assertThat(onlooker.drain(OUT)).containsExactly("outside#1", "inside#1", "after#1");
  }

  @Test
  void aBranchThatAnotherThreadSuspendsHoldsNothingUp() throws Exception {
    party.start(XID);
    endElsewhere(party, XAResource.TMSUSPEND);

    party.send(OUT, "outside");
    assertThat(onlooker.drain(OUT)).containsExactly("outside#1");
  }

  @Test
  void aSendDoesNotWaitForEverForAnOutcome() throws Exception {
    party.start(XID);
    endElsewhere(party, XAResource.TMSUCCESS);

    assertThatThrownBy(() -> party.send(OUT, "late")).hasMessageContaining("neither committed");
    party.xa.commit(XID, true);
    party.send(OUT, "after");
    assertThat(onlooker.drain(OUT)).containsExactly("after#1");
  }

  @Test
  void aLinkThatIsLostBeforeTheOutcomeCountsAsARollback() throws Exception {
    Cable relay = closing(new Cable(node.port()));
    Party relayed =
        new Party(
            closing(
                new WeftConnectionFactory(relay.url("retryInterval=1", "receiveGrace=30000"))
                    .createXAConnection()));
    relayed.start(XID);
    endElsewhere(relayed, XAResource.TMSUCCESS);
    Background<Void> send = blockedSend(relayed);

    relay.cut();

    assertThat(send.failure()).isInstanceOf(TransactionRolledBackException.class);
  }
}
