package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.PendingCall;
import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.path.Mark;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.it.simulation.Lockstep.Connection;
import io.weft.node.access.Caller;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A queue's direct paths between hosts. */
@Tag("computing")
class LinkedQueueTest extends DirectFixture {
  private SimulatedPeers peers;
  private Connection client;
  private Inbox inbox;

  @BeforeEach
  void startNode() throws Exception {
    start();
    peers = node.linkClients();
  }

  private Sender startDirect() throws Exception {
    client = node.connect();
    inbox = consume(client, QUEUE);
    return goDirect(QUEUE, inbox);
  }

  private static Caller user(String name, Right... rights) {
    Set<Grant> grants =
        Stream.of(rights).map(right -> new Grant(right, "q")).collect(Collectors.toSet());
    return new Caller(new UserAccount(name, null, grants), "", false, Capabilities.OWN);
  }

  /** What is sent from now on stays in the producer's ring. */
  private void stopPeerLinks() {
    peers.wires.forEach(Wire::stopArrivalsAtClient);
  }

  @Test
  void theFiguresFollowWithinATickAndAllIsFreedWhenIdle() throws Exception {
    Sender sender = startDirect();
    long before = node.row(QUEUE).flow().in();
    sender.send(5);
    inbox.take(node.peek(inbox), null).acknowledge();
    node.passHalfASecond();

    assertThat(node.row(QUEUE).flow())
        .extracting(Flow::depth, Flow::in, Flow::out)
        .containsExactly(4L, before + 5, before + 1);
    assertThat(drain(inbox)).containsExactly("2", "3", "4", "5");

    node.pass(4);
    assertThat(paths(QUEUE).open()).isZero();
    assertThat(node.row(QUEUE).flow()).isEqualTo(new Flow(0, 0, 0, 1, before + 5, before + 5));
    assertThat(peers.listening).isZero();
    assertThat(peers.wires).allMatch(wire -> wire.client.isClosed() && wire.node.isClosed());
  }

  @Test
  void aKilledConsumersMessagesComeFromTheProducerFlagged() throws Exception {
    startDirect().send(3);
    inbox.take(node.peek(inbox), null).acknowledge();
    inbox.take(node.peek(inbox), null);
    node.settle();

    client.kill();

    assertThat(drain(consume(QUEUE))).containsExactly("2*", "3*");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKilledProducersMessagesStayWithTheConsumerWhichCanFailThem(boolean mayOnlyConsume)
      throws Exception {
    node.nextCaller = mayOnlyConsume ? user("ann", Right.CONSUME, Right.CREATE) : Caller.IN_PROCESS;
    inbox = consume(QUEUE);
    node.nextCaller = Caller.IN_PROCESS;
    Sender sender = goDirect(QUEUE, inbox);
    long before = node.row(QUEUE).flow().in();
    sender.send(3);
    DeliveryRange first = inbox.take(node.peek(inbox), null);

    sender.client.kill();
    node.settle();
    first.fail();

    assertThat(drain(inbox)).containsExactly("1*", "2", "3");
    assertThat(node.row(QUEUE).flow().in()).isEqualTo(before + 3);
  }

  @Test
  void whatNobodyHasAfterAProducersDeathIsCountedAsLost() throws Exception {
    Sender sender = startDirect();
    long before = ProcessMetric.DIRECT_MESSAGES_LOST.get();
    sender.send(8);
    drain(inbox);
    stopPeerLinks();
    sender.send(2);
    node.passHalfASecond();

    sender.client.kill();
    node.pass(62);

    assertThat(ProcessMetric.DIRECT_MESSAGES_LOST.get()).isEqualTo(before + 2);
    assertThat(node.row(QUEUE).flow().depth()).isZero();
    goDirect(QUEUE, inbox);
  }

  @Test
  void aSessionClosesOnlyOnceTheNodeHasWhatIsUnacknowledged() throws Exception {
    Sender sender = startDirect();
    stopPeerLinks();
    sender.send(2);

    PendingCall closed = sender.stream.close();
    sender.client.cut();
    node.settle();
    assertThat(closed.isDone()).isFalse();
    sender.client.plugIn();
    assertThat(closed.isDone()).isTrue();
    sender.client.kill();

    assertThat(drain(inbox)).containsExactly("1", "2");
  }

  @Test
  void aFrozenProducerHoldsUpTheConsumerBrieflyAndLosesNothing() throws Exception {
    Sender sender = startDirect();
    sender.send(2);
    node.settle();
    stopPeerLinks();
    sender.send(1);
    sender.client.frozen = true;

    node.connect().engine.inboxes().consume(QUEUE, "", ConsumeMode.BROWSE);
    node.settle();
    node.pass(3);
    assertThat(drain(inbox)).containsExactly("1", "2");

    sender.client.frozen = false;
    sender.send(1);
    assertThat(drain(inbox)).containsExactly("3", "4");
  }

  @Test
  void aPurgeWaitsForTheHandOver() throws Exception {
    Sender sender = startDirect();
    sender.send(2);
    sender.client.frozen = true;
    inbox.close();

    PendingCall purge =
        node.connect().engine.call(new Request.Purge(new NamedQueue("q", false, ""), "", 100));
    assertThat(node.reaches(purge::isDone)).isFalse();
    sender.client.frozen = false;
    node.settle();

    assertThat(purge.get()).isEqualTo(new Reply.Progress(2, 0, 0, true, false));
  }

  @Test
  void aSessionWithNothingUnacknowledgedClosesWithoutALink() throws Exception {
    Sender sender = startDirect();

    sender.client.cut();

    assertThat(sender.stream.close().isDone()).isTrue();
  }

  @Test
  void receiveNoWaitFindsWhatWasStillOnItsWay() throws Exception {
    Sender sender = startDirect();
    stopPeerLinks();
    sender.send(1);
    sender.client.deaf = true;
    sender.client.frozen = true;

    assertThat(inbox.peek()).isNull();
    BooleanSupplier drained = inbox.drain();
    assertThat(node.reaches(drained)).isFalse();
    sender.client.deaf = false;
    sender.client.frozen = false;

    assertThat(node.reaches(drained)).isTrue();
    assertThat(describe(inbox.peek())).isEqualTo("1");
  }

  @Test
  void whatCompetingConsumersGiveBackIsInTheOrderOfSending() throws Exception {
    Inbox one = consume(QUEUE);
    Inbox other = consume(QUEUE);
    Sender sender = goDirect(QUEUE, one, other);
    for (int i = 0; i < 6; i++) {
      sender.send(1);
    }
    node.settle();

    one.close();
    other.close();
    node.settle();

    assertThat(drain(consume(QUEUE))).containsExactly("1", "2", "3", "4", "5", "6");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConsumerCanPutAMessageOfItsOwnIntoTheQueueOnlyIfItMaySend(boolean maySend)
      throws Exception {
    node.nextCaller = maySend ? Caller.IN_PROCESS : user("eve", Right.CONSUME, Right.CREATE);
    client = node.connect();
    inbox = consume(client, QUEUE);
    node.nextCaller = Caller.IN_PROCESS;
    Sender sender = goDirect(QUEUE, inbox);
    sender.client.frozen = true;
    client.deaf = true;
    long mark = Mark.after(0, (int) paths(QUEUE).messages(), 0);

    byte[] forged =
        new MessageWriter(new Encoder(0), BodyType.BYTES, QUEUE)
            .persistent(false)
            .body()
            .putInt(666)
            .toArray();
    byte[] record =
        new Encoder(0).putInt(forged.length).putLong(0).putRaw(forged, 0, forged.length).toArray();
    client.engine.call(new Request.ConsumerRest(0, 0, 0, record));
    client.engine.call(
        new Request.ConsumerLeft(
            0,
            0,
            List.of(),
            false,
            "",
            List.of(new PathSpan(mark, Mark.after(mark, 1, record.length)))));
    node.settle();
    client.kill();
    sender.client.kill();

    assertThat(drain(consume(QUEUE))).isEqualTo(maySend ? List.of("666") : List.of());
  }

  @Test
  void aProducerThatHasLostItsRightHandsNothingOver() throws Exception {
    inbox = consume(QUEUE);
    node.nextCaller = user("bob", Right.SEND);
    Sender sender = goDirect(QUEUE, inbox);
    stopPeerLinks();
    sender.send(1);

    sender.client.caller = user("bob", Right.CONSUME);
    sender.client.reset();

    assertThat(drain(inbox)).isEmpty();
  }

  @Test
  void aClientOfAnEarlierReleaseKeepsTheQueueOnTheNode() throws Exception {
    node.nextCaller = new Caller(UserAccount.TRUSTED, "", false, new Capabilities(Set.of()));
    inbox = consume(QUEUE);
    node.nextCaller = Caller.IN_PROCESS;

    stream(4, List.of(new Sender(QUEUE)), inbox);

    assertThat(paths(QUEUE).whyNone()).contains("a consumer cannot have a path");
  }
}
