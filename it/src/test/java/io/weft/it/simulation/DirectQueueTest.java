package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.NodeLease;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.transport.PathSource;
import io.weft.it.simulation.Lockstep.Connection;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("computing")
class DirectQueueTest extends DirectFixture {
  private Connection client;
  private Inbox inbox;

  private Sender startDirect() throws Exception {
    start();
    client = node.connect();
    inbox = consume(client, QUEUE);
    return goDirect(QUEUE, inbox);
  }

  @Test
  void steadyTrafficGoesDirectAndIdlePathsEnd() throws Exception {
    start();
    inbox = consume(QUEUE);
    Sender sender = new Sender(QUEUE);
    stream(1, List.of(sender), inbox);
    assertThat(paths(QUEUE).whyNone()).contains("100 messages a second for 2 seconds");

    stream(2, List.of(sender), inbox);
    assertThat(paths(QUEUE).open()).isOne();
    assertThat(paths(QUEUE).messages()).isEqualTo(sent / 3);

    node.pass(3);
    assertThat(paths(QUEUE).open()).isZero();
    assertThat(node.paths().held).isZero();
    assertThat(node.row(QUEUE).flow()).isEqualTo(new NodeSnapshot.Flow(0, 0, 0, 1, sent, sent));
  }

  @Test
  void theFiguresCountWhatIsOnAPathAsTheyWouldInTheQueue() throws Exception {
    Sender sender = startDirect();
    sender.send(5);
    inbox.take(inbox.peek(), null).acknowledge();
    inbox.take(inbox.peek(), null);
    NodeSnapshot.Flow direct = node.row(QUEUE).flow();

    consume(QUEUE);

    assertThat(paths(QUEUE).open()).isZero();
    assertThat(direct.depth()).isEqualTo(4);
    assertThat(node.row(QUEUE).flow())
        .usingRecursiveComparison()
        .ignoringFields("consumers")
        .isEqualTo(direct);
  }

  @Test
  void aMessageThatNeedsTheNodeKeepsItsPlace() throws Exception {
    Sender sender = startDirect();
    sender.pack(2);
    sender.persistent = true;
    sender.send(1);

    assertThat(drain(inbox)).containsExactly("1", "2", "3");
    assertThat(paths(QUEUE).open()).isZero();
  }

  @Test
  void whatAFrozenProducerHadPackedGoesThroughTheNode() throws Exception {
    Sender sender = startDirect();
    sender.send(2);
    sender.client.frozen = true;
    sender.pack(2);
    node.connect().engine.inboxes().consume(QUEUE, "", ConsumeMode.BROWSE);
    assertThat(drain(inbox)).containsExactly("1", "2");

    sender.client.frozen = false;
    sender.send(1);

    assertThat(drain(inbox)).containsExactly("3", "4", "5");
  }

  @Test
  void aLostConsumersMessagesGoBackFlagged() throws Exception {
    startDirect().send(3);
    inbox.take(inbox.peek(), null).acknowledge();
    inbox.take(inbox.peek(), null);

    client.cut();

    assertThat(drain(consume(QUEUE))).containsExactly("2*", "3*");
  }

  @Test
  void aClosedConsumersMessagesGoBackUnflagged() throws Exception {
    startDirect().send(3);
    inbox.take(inbox.peek(), null).acknowledge();
    inbox.peek();

    inbox.close();

    assertThat(drain(consume(QUEUE))).containsExactly("2", "3");
  }

  @Test
  void aFailedMessageComesAgainBeforeTheRest() throws Exception {
    startDirect().send(3);
    inbox.take(inbox.peek(), null).fail();

    assertThat(drain(inbox)).containsExactly("1*", "2", "3");
  }

  @Test
  void aCommitNeedsNoNodeAndFailsOnceTheNodeHasGivenUp() throws Exception {
    startDirect().send(2);
    client.frozen = true;
    DeliveryRange first = inbox.take(inbox.peek(), null);
    assertThat(first.commitDirect()).isTrue();
    first.forget();
    DeliveryRange second = inbox.take(inbox.peek(), null);

    node.pass(20);

    assertThat(second.commitDirect()).isFalse();
    assertThat(drain(consume(QUEUE))).containsExactly("2*");
  }

  @Test
  void aConsumerThatStallsGivesItsMessagesToOthers() throws Exception {
    start();
    Inbox stalled = consume(QUEUE);
    inbox = consume(QUEUE);
    Sender sender = goDirect(QUEUE, stalled, inbox);
    for (int i = 0; i < 4; i++) {
      sender.send(1);
    }
    assertThat(drain(inbox)).hasSize(2);

    node.pass(3);

    assertThat(drain(inbox)).hasSize(2).noneMatch(each -> each.endsWith("*"));
  }

  @Test
  void competingConsumersEachKeepTheirOrderThroughAFence() throws Exception {
    start();
    Inbox other = consume(QUEUE);
    inbox = consume(QUEUE);
    Sender sender = goDirect(QUEUE, other, inbox);
    for (int i = 0; i < 8; i++) {
      sender.send(1);
    }

    sender.client.cut();

    assertThat(List.of(drain(inbox), drain(other)))
        .containsExactlyInAnyOrder(List.of("1", "3", "5", "7"), List.of("2", "4", "6", "8"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void producersMessagesComeInTheOrderOfSending(boolean isFenced) throws Exception {
    start();
    inbox = consume(QUEUE);
    List<Sender> senders = List.of(new Sender(QUEUE), new Sender(QUEUE));
    stream(3, senders, inbox);
    assertThat(paths(QUEUE).open()).isEqualTo(2);
    sent = 0;
    for (int which : new int[] {1, 1, 0, 1, 0}) {
      senders.get(which).send(1);
      node.settle();
    }
    if (isFenced) {
      senders.get(0).client.cut();
      node.settle();
    }

    assertThat(drain(inbox)).containsExactly("1", "2", "3", "4", "5");
  }

  @Test
  void pathsThatEndAtOnceAreGrantedEverMoreSeldom() throws Exception {
    Sender sender = startDirect();
    for (int second = 0; second < 60; second++) {
      if (paths(QUEUE).open() > 0) {
        consume(QUEUE).close();
      }
      stream(1, List.of(sender), inbox);
    }

    assertThat(memories).hasSizeBetween(4, 8);
    assertThat(paths(QUEUE).whyNone())
        .isEqualTo("its last grant of paths ended, because a consumer or a browser has come");
  }

  @ParameterizedTest
  @CsvSource({
    "directLimit=0, direct, true, directLimit of 0",
    "maxDeliveryAttempts=1, direct, true, only once",
    "directLimit=1m, direct, false, a consumer cannot have a path",
    "directLimit=1m, consumerWindowSize, 0, may not fetch ahead"
  })
  void theNodeSaysWhyAQueueIsNotDirect(String setting, String option, String value, String reason)
      throws Exception {
    start(setting);
    inbox =
        consume(
            node.connect(ConnectionUrl.parse("tcp://n:1?" + option + "=" + value).settings()),
            QUEUE);

    stream(3, List.of(new Sender(QUEUE)), inbox);

    assertThat(paths(QUEUE).open()).isZero();
    assertThat(paths(QUEUE).whyNone()).contains(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "direct = false, direct = false",
    "maxMessages = 100000, quota",
    "exclusive = true, exclusive",
    "lastValueKey = k, last-value",
    "forward = queue://copy, forwards"
  })
  void aPolicyThatNeedsTheNodeEndsThePaths(String line, String reason, @TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("policies"), "");
    start("policies=" + file);
    inbox = consume(QUEUE);
    Sender sender = goDirect(QUEUE, inbox);

    Files.writeString(file, "[queue:q]\n" + line + "\n");
    stream(6, List.of(sender), inbox);

    assertThat(paths(QUEUE).open()).isZero();
    assertThat(paths(QUEUE).whyNone()).contains(reason);
    assertThat(node.row(QUEUE).flow().depth()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void scribblingOnOnePathHarmsNoOtherProducersMessages(boolean onRing) throws Exception {
    start();
    inbox = consume(QUEUE);
    Sender honest = new Sender(QUEUE);
    Sender other = new Sender(QUEUE);
    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      while (paths(QUEUE).open() < 2) {
        stream(1, List.of(honest, other), inbox);
      }
      stream(2, List.of(honest, other), inbox);
      sent = 0;
      honest.send(2);
      other.send(3);
      PathSource.Memory damaged = memories.get(memories.size() - 1);
      ByteBuffer memory = onRing ? damaged.ring() : damaged.receipts();
      // The marks alone, or all but those.
      for (int at = round % 2 * 8; at < (round % 2 == 0 ? 8 : memory.capacity()); at += 4) {
        memory.putInt(at, random.nextInt(round < 6 ? 1 << 16 : Integer.MAX_VALUE));
      }
      if (round % 3 > 0) {
        consume(QUEUE).close();
      }

      assertThat(drain(inbox)).containsOnlyOnce("1", "2");
      node.pass(3);
      drain(inbox);
      assertThat(node.row(QUEUE).flow().depth()).isZero();
      assertThat(honest.client.engine.restorations()).isZero();
    }
  }

  @Test
  void aConsumerCanLeaveWithMoreToReportThanACallMayHold() throws Exception {
    start("maxFrameSize=16k");
    inbox = consume(QUEUE);
    List<Sender> senders = List.of(new Sender(QUEUE), new Sender(QUEUE));
    stream(3, senders, inbox);
    DeliveryRange range = null;
    for (int i = 0; i < 2400; i++) {
      senders.get(i % 2).send(1);
      range = inbox.take(node.peek(inbox), range);
      node.settle();
    }
    assertThat(paths(QUEUE).open()).isEqualTo(2);

    consume(QUEUE).close();
    range.acknowledge();
    node.settle();

    assertThat(node.row(QUEUE).flow().depth()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNodeCommitsWhatCameBySeveralPaths(boolean crossesAFence) throws Exception {
    start();
    client = node.connect();
    inbox = consume(client, QUEUE);
    SendStream session = client.session(Lockstep.TOPIC);
    List<Sender> senders = List.of(new Sender(QUEUE), new Sender(QUEUE));
    stream(3, senders, inbox);
    sent = 0;
    DeliveryRange range = null;
    for (int i = 0; i < 5; i++) {
      senders.get(i % 2).send(1);
      range = i < 3 ? inbox.take(node.peek(inbox), range) : range;
      node.settle();
    }
    inbox.peek();
    List<DeliveryRange> ranges = List.of(range);
    client.deaf = true;
    if (crossesAFence) {
      consume(QUEUE).close();
    }

    PendingCall commit =
        session.commit(
            number ->
                new Request.Commit(
                    session.id(),
                    number,
                    DeliveryRange.describe(ranges),
                    DeliveryRange.receipts(ranges)));
    client.deaf = false;
    node.settle();
    commit.get();
    range.onCommitted();

    assertThat(paths(QUEUE).open()).isEqualTo(crossesAFence ? 0 : 2);
    assertThat(node.row(QUEUE).flow().depth()).isEqualTo(2);
    assertThat(drain(inbox)).containsExactly("4", "5");
    assertThat(node.row(QUEUE).flow().depth()).isZero();
  }

  @Test
  void aConsumerThatIsBusyAsItsPathOpensStillGivesCredit() throws Exception {
    start();
    inbox = consume(QUEUE);
    Sender sender = new Sender(QUEUE);
    for (int tick = 0; paths(QUEUE).open() == 0; tick++) {
      assertThat(tick).isLessThan(10);
      sender.send(100);
      drain(inbox);
      node.passHalfASecond();
    }

    sender.send(1);

    assertThat(paths(QUEUE).messages()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProducerThatIsSendingALargeMessageJoinsBehindIt(boolean isToTheSameQueue) throws Exception {
    start();
    inbox = consume(QUEUE);
    Sender sender = new Sender(QUEUE);
    Address to = isToTheSameQueue ? QUEUE : Lockstep.TOPIC;
    SendStream large = sender.client.session(to);
    while (memories.isEmpty()) {
      sender.client.frozen = false;
      sender.send(100);
      drain(inbox);
      // The offer then waits unread.
      sender.client.frozen = true;
      node.passHalfASecond();
    }
    sender.client.pack(large, to, false, 0, 1 << 20);

    sender.client.frozen = false;

    assertThat(drain(inbox)).hasSize(isToTheSameQueue ? 1 : 0);
    assertThat(paths(QUEUE).open()).as(paths(QUEUE).whyNone()).isOne();
    sender.send(1);
    assertThat(paths(QUEUE).messages()).isOne();
  }

  @Test
  void aSendIsConfirmedWithoutTheNodeOnlyJustAfterASignOfLife() throws Exception {
    NodeLease lease = startDirect().client.engine.lease();
    assertThat(lease.holds()).isFalse();
    node.settle();
    assertThat(lease.holds()).isTrue();

    node.passHalfASecond();

    assertThat(lease.holds()).isFalse();
  }
}
