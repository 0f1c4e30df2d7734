package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.DLQ;
import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.Inbox;
import io.weft.client.engine.SendStream;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;

/** What the node has no room for is never dropped without a word. */
class NoRoomTest {
  private final Lockstep node = new Lockstep();

  @Test
  void aBranchCannotCommitWithoutTheSendsOfAStalledSession() throws Exception {
    node.start(true, "diskLimit=1m");
    Connection client = node.connect();
    SendStream session = client.session(QUEUE);
    client.session(TOPIC);
    BranchId xid = new BranchId(1, "01", "");
    client.pack(session, QUEUE, true, SendFrame.CONFIRMED, 1 << 20);
    client.deaf = true;
    node.settle();

    client.engine.call(new Request.XaStart(session.id(), xid, XAResource.TMNOFLAGS, 0));
    client.pack(session, TOPIC, false, SendFrame.TRANSACTED, 10);
    client.deaf = false;
    client.call(new Request.XaEnd(session.id(), xid, XAResource.TMSUCCESS, List.of()));

    assertThat(client.call(new Request.XaPrepare(xid)))
        .isInstanceOfSatisfying(
            Reply.XaFailed.class,
            failed -> assertThat(failed.code()).isEqualTo(XAException.XA_RBOTHER));
  }

  @Test
  void aSubscriberWaitsUntilTheDeadLetterQueueTakesItsFailure() throws Exception {
    node.start(false, "memoryLimit=1m", "maxDeliveryAttempts=1");
    Connection client = node.connect();
    Inbox subscriber = client.engine.inboxes().subscribe(TOPIC, null, false);
    client.send(DLQ, 600_000);
    client.send(TOPIC, 10_000, 10);

    subscriber.take(node.peek(subscriber), null).fail();
    node.pass(3);
    assertThat(node.peek(subscriber)).isNull();

    Inbox dead = client.engine.inboxes().consume(DLQ, "", ConsumeMode.AT_LEAST_ONCE);
    assertThat(node.drain(dead)).hasSize(1);
    node.pass(2);
    assertThat(node.drain(dead)).containsExactly(1L);
    assertThat(node.drain(subscriber)).containsExactly(2L);
  }
}
