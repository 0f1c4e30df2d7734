package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.jms.Background;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.CompletableFuture;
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
}
