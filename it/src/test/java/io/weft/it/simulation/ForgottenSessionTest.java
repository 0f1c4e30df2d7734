package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client is told once the node has dropped the record of its lost session. */
class ForgottenSessionTest {
  private static final long HOUR = 3_600_000;

  private final Lockstep node = new Lockstep();
  private Connection client;
  private SendStream sending;
  private PendingCall commit;

  /** A send and a commit take effect, and the link is lost before either is answered. */
  private void loseAnswers() throws Exception {
    client = node.connect();
    sending = client.session(QUEUE);
    SendStream transacted = client.session(QUEUE);
    client.deaf = true;
    client.pack(sending, QUEUE, true, SendFrame.CONFIRMED, 10);
    client.pack(transacted, QUEUE, true, SendFrame.TRANSACTED, 10);
    commit = transacted.commit(number -> new Request.Commit(transacted.id(), number, List.of()));
    node.settle();
    client.cut();
    node.settle();
  }

  private void assertOutcomes(boolean known) throws Exception {
    client.plugIn();
    assertThat(sending.isDecided(1)).isTrue();
    if (known) {
      assertThat(sending.takeRejection(1)).isNull();
      assertThat(commit.get()).isEqualTo(Reply.DONE);
    } else {
      assertThat(sending.takeRejection(1).reason()).contains("unknown");
      assertThat(commit.hasFailedWith(ErrorCode.LINK_LOST)).as("the commit is in doubt").isTrue();
    }
    assertThat(node.drain(client.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE)))
        .hasSize(2);
  }

  private void passHours(int hours) {
    node.skewMillis += hours * HOUR;
    node.pass(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 12})
  void restartsDoNotRenewALease(int hoursAtLast) throws Exception {
    node.start(true);
    loseAnswers();
    passHours(10);
    node.restart();
    passHours(10);
    node.restart();
    passHours(hoursAtLast);
    node.restart();

    assertOutcomes(hoursAtLast == 1);
  }

  @Test
  void theLeaseOfASessionThatWasOpenAtACrashStartsAtTheFirstRestart() throws Exception {
    node.start(true);
    loseAnswers();
    Connection open = node.connect();
    SendStream session = open.session(TOPIC);
    open.deaf = true;
    open.pack(session, TOPIC, true, SendFrame.CONFIRMED, 10);
    node.settle();
    for (int i = 0; i < 2; i++) {
      node.restart();
      passHours(13);
    }

    open.plugIn();
    assertThat(session.takeRejection(1)).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullTableDropsItsOldest(boolean inTheReplay) throws Exception {
    // Room for 4,096 records, or for twice as many until the restart.
    node.heap = inTheReplay ? 32 << 20 : 16 << 20;
    node.start(true);
    loseAnswers();
    SendStream youngest = null;
    Connection other = null;
    for (int i = 0; i < 42; i++) {
      other = node.connect();
      List<SendStream> sessions = new ArrayList<>();
      while (sessions.size() < 100) {
        sessions.add(other.session(TOPIC));
      }
      for (SendStream each : sessions) {
        other.pack(each, TOPIC, true, 0, 1);
      }
      node.settle();
      other.deaf = true;
      youngest = sessions.get(99);
      other.pack(youngest, TOPIC, true, SendFrame.CONFIRMED, 1);
      node.settle();
      other.cut();
      node.settle();
    }
    node.heap = 16 << 20;
    node.restart();
    node.restart();

    assertOutcomes(false);
    other.plugIn();
    assertThat(youngest.isDecided(2)).isTrue();
    assertThat(youngest.takeRejection(2)).isNull();
  }

  @Test
  void aSendThatNeverArrivedIsRepeatedThoughOlderSessionsWereForgotten() throws Exception {
    node.start(true);
    loseAnswers();
    passHours(25);
    Connection later = node.connect();
    SendStream session = later.session(QUEUE);
    later.pack(session, QUEUE, true, SendFrame.CONFIRMED, 10);
    node.restart();
    later.plugIn();

    assertThat(session.isDecided(1)).isTrue();
    assertThat(session.takeRejection(1)).isNull();
    assertThat(node.drain(later.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE)))
        .hasSize(3);
  }
}
