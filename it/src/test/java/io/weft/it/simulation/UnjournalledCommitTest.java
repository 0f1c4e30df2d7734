package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which local commits do without a sync, and that a fault leaves each one's answer true. */
class UnjournalledCommitTest {
  private final Lockstep node = new Lockstep();
  private Connection client;
  private SendStream session;

  @BeforeEach
  void start() throws Exception {
    node.start(true);
    client = node.connect();
    session = client.session(QUEUE);
  }

  private static Inbox consume(Connection connection) throws ClientException {
    return connection.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE);
  }

  private List<DeliveryRange> receiveOne(boolean persistent) throws ClientException {
    client.pack(client.session(QUEUE), QUEUE, persistent, 0, 10);
    Inbox inbox = consume(client);
    DeliveryRange received = inbox.take(node.peek(inbox), null);
    node.settle();
    return List.of(received);
  }

  private PendingCall commit(List<DeliveryRange> received, int steps) {
    PendingCall outcome =
        session.commit(
            number -> new Request.Commit(session.id(), number, DeliveryRange.describe(received)));
    IntStream.range(0, steps).forEach(i -> node.step());
    return outcome;
  }

  /** Asserts that a commit has an answer, and that the message is back only after a rollback. */
  private void assertTrueOfMessage(PendingCall outcome) throws ClientException {
    client.plugIn();
    boolean isRolledBack = outcome.hasFailedWith(ErrorCode.ROLLED_BACK);
    if (!isRolledBack) {
      assertThat(outcome.get()).isEqualTo(Reply.DONE);
    }
    client.cut();
    assertThat(node.drain(consume(node.connect()))).hasSize(isRolledBack ? 1 : 0);
  }

  @Test
  void oneThatOnlyReceivesNonPersistentMessagesCostsNoSync() throws Exception {
    assertThat(commit(receiveOne(false), 10).get()).isEqualTo(Reply.DONE);
    assertThat(node.syncs()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void itsAnswerIsTrueAfterALostLink(int steps) throws Exception {
    List<DeliveryRange> received = receiveOne(false);
    client.deaf = true;
    PendingCall outcome = commit(received, steps);
    client.cut();
    node.settle();

    assertTrueOfMessage(outcome);
  }

  @Test
  void aCrashThatLosesItsAnswerMakesItARollback() throws Exception {
    List<DeliveryRange> received = receiveOne(false);
    client.deaf = true;
    PendingCall outcome = commit(received, 10);
    node.cutPower();
    client.plugIn();

    assertThat(outcome.hasFailedWith(ErrorCode.ROLLED_BACK)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void theAnswerOfOneThatReceivesAPersistentMessageIsTrueAfterACrash(int steps) throws Exception {
    List<DeliveryRange> received = receiveOne(true);
    client.deaf = true;
    PendingCall outcome = commit(received, steps);
    node.cutPower();

    assertTrueOfMessage(outcome);
  }

  @Test
  void oneWhoseSendHasBeenSeenIsNeverCalledARollback() throws Exception {
    Inbox inbox = consume(node.connect());
    client.pack(session, QUEUE, false, SendFrame.TRANSACTED, 10);
    client.deaf = true;
    PendingCall outcome = commit(List.of(), 10);
    assertThat(node.drain(inbox)).hasSize(1);
    node.cutPower();
    client.plugIn();

    assertThat(outcome.get()).isEqualTo(Reply.DONE);
  }
}
