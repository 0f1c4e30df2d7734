package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.SendStream;
import io.weft.core.codec.Capabilities;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.it.simulation.Lockstep.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Persistent sends that no store keeps, with the node's power cut at each step. */
class UnkeptSendTest {
  private static final int FLAGS = SendFrame.CONFIRMED | SendFrame.SYNC_OPTIONAL;
  private static final Address VIRTUAL = new Address(Address.Kind.TOPIC, "VirtualTopic.t");

  private final Lockstep node = new Lockstep();
  private final List<Long> heard = new ArrayList<>();
  private Address topic = TOPIC;
  private Connection sender;
  private Connection receiver;
  private SendStream session;
  private Inbox plain;

  /** What makes a store keep a topic's messages. */
  enum Keeper {
    DURABLE_SUBSCRIPTION,
    VIRTUAL_TOPIC_QUEUE
  }

  private void start(String... options) throws Exception {
    node.start(true, options);
    sender = node.connect();
    receiver = node.connect();
    plain = receiver.engine.inboxes().subscribe(topic, null, false);
    session = sender.session(topic);
  }

  private long send(Address to) throws ClientException {
    return sender.pack(session, to, true, FLAGS, 10);
  }

  private Inbox keep(Connection client) throws ClientException {
    return topic.equals(VIRTUAL)
        ? consume(client, new Address(Address.Kind.QUEUE, "Consumer.a.VirtualTopic.t"))
        : client
            .engine
            .inboxes()
            .join(
                "d", new SubscriptionSpec(topic, "", false, true, true), ConsumeMode.AT_LEAST_ONCE);
  }

  private static Inbox consume(Connection client, Address queue) throws ClientException {
    return client.engine.inboxes().consume(queue, "", ConsumeMode.AT_LEAST_ONCE);
  }

  private void startFor(Keeper keeper) throws Exception {
    topic = keeper == Keeper.VIRTUAL_TOPIC_QUEUE ? VIRTUAL : TOPIC;
    start();
  }

  /** Makes the subscription or the queue, and leaves it without a consumer. */
  private void makeKeeper() throws ClientException {
    Inbox inbox = keep(receiver);
    node.settle();
    inbox.close();
    node.settle();
  }

  /** Lets the subscriber take what the node has published after so many steps, and cuts power. */
  private void crashAfter(int steps) throws IOException {
    for (int i = 0; i < steps; i++) {
      node.step();
    }
    sender.cut();
    node.isDiskStuck = true;
    heard.addAll(node.drain(plain));
    node.cutPower();
  }

  /** The subscriber is back first, so that it would hear a repeat. */
  private void comeBack() {
    receiver.plugIn();
    sender.plugIn();
    heard.addAll(node.drain(plain));
  }

  private void assertSucceeded(long... sends) {
    for (long sent : sends) {
      assertThat(session.isDecided(sent)).as("send %d is decided", sent).isTrue();
      assertThat(session.takeRejection(sent)).isNull();
    }
  }

  static IntStream steps() {
    return IntStream.range(0, 6);
  }

  static Stream<Arguments> keepersAndSteps() {
    return Stream.of(Keeper.values())
        .flatMap(keeper -> steps().mapToObj(step -> Arguments.of(keeper, step)));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 1 << 20})
  void itIsDeliveredAndConfirmedWithoutTheDisk(int size) throws Exception {
    start();
    assertThat(sender.engine.routes().to(TOPIC).isUnkept()).isTrue();
    long sent = sender.pack(session, TOPIC, true, FLAGS, size);

    assertThat(node.drain(plain)).containsExactly(sent);
    assertSucceeded(sent);
    assertThat(node.syncs()).isZero();
  }

  @Test
  void thatOfAnEarlierClientIsSyncedBeforeAnyoneSeesIt() throws Exception {
    start();
    node.isDiskStuck = true;
    long sent = sender.pack(session, TOPIC, true, SendFrame.CONFIRMED, 10);
    crashAfter(6);
    assertThat(heard).isEmpty();
    comeBack();

    assertThat(heard).containsExactly(sent);
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aCrashNeitherFailsItNorMakesItArriveTwice(int steps) throws Exception {
    start();
    sender.deaf = true;
    long first = send(TOPIC);
    crashAfter(steps);
    receiver.plugIn();
    sender.plugIn();
    long second = send(TOPIC);
    heard.addAll(node.drain(plain));

    assertSucceeded(first, second);
    assertThat(heard).isIn(List.of(first, second), List.of(second));
  }

  @Test
  void aTemporaryQueueDoesNotGetItAgain() throws Exception {
    start();
    Address temporary = new Address(Address.Kind.TEMPORARY_QUEUE, "replies");
    receiver.engine.connectionState().ask(new Request.CreateTemporary(temporary));
    node.settle();
    Inbox inbox = consume(receiver, temporary);
    session = sender.session(temporary);
    sender.deaf = true;
    long sent = send(temporary);
    assertThat(node.drain(inbox)).containsExactly(sent);
    assertThat(node.syncs()).isZero();
    inbox.close();
    crashAfter(6);
    comeBack();

    assertSucceeded(sent);
    assertThat(node.drain(consume(receiver, temporary))).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aLostLinkToTheSameRunLosesNothing(int steps) throws Exception {
    start();
    long sent = send(TOPIC);
    IntStream.range(0, steps).forEach(i -> node.step());
    sender.reset();

    assertSucceeded(sent);
    assertThat(node.drain(plain)).containsExactly(sent);
  }

  @ParameterizedTest
  @MethodSource("keepersAndSteps")
  void aStoreThatTheSenderHasNotHeardOfGetsItOnce(Keeper keeper, int steps) throws Exception {
    startFor(keeper);
    makeKeeper();
    assertThat(sender.engine.routes().to(topic).isUnkept()).as("the sender's belief").isTrue();
    long sent = send(topic);
    crashAfter(steps);
    comeBack();
    assertSucceeded(sent);
    node.cutPower();

    assertThat(node.drain(keep(node.connect()))).containsExactly(sent);
    assertThat(heard).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("keepersAndSteps")
  void aSecondCrashDuringTheRepeatChangesNothing(Keeper keeper, int steps) throws Exception {
    startFor(keeper);
    sender.deaf = true;
    long sent = send(topic);
    node.settle();
    makeKeeper();
    crashAfter(0);
    assertThat(heard).containsExactly(sent);
    receiver.plugIn();
    sender.dial();
    // The repeat leaves after the Open, the Resume and the Bind have been answered.
    crashAfter(steps + 4);
    comeBack();

    assertSucceeded(sent);
    assertThat(heard).containsExactly(sent);
    assertThat(node.drain(keep(node.connect()))).containsExactly(sent);
  }

  @Test
  void theSenderHearsOfAStoreAndOfItsEnd() throws Exception {
    start();
    makeKeeper();
    send(TOPIC);
    node.settle();
    assertThat(sender.engine.routes().to(TOPIC).isUnkept()).isFalse();

    receiver.call(new Request.Unsubscribe("d"));
    sender.pack(session, TOPIC, true, SendFrame.CONFIRMED, 10);
    node.settle();
    assertThat(sender.engine.routes().to(TOPIC).isUnkept()).isTrue();
  }

  @Test
  void aSubscriptionWhoseDeletionIsLostStillGetsIt() throws Exception {
    start();
    makeKeeper();
    node.isDiskStuck = true;
    receiver.engine.call(new Request.Unsubscribe("d"));
    node.settle();
    long sent = send(TOPIC);
    node.settle();
    assertThat(session.isDecided(sent)).isFalse();
    crashAfter(0);
    comeBack();

    assertSucceeded(sent);
    assertThat(node.drain(keep(node.connect()))).containsExactly(sent);
  }

  @Test
  void itDoesNotOvertakeAnEarlierSendThatWaitsForItsSync() throws Exception {
    start();
    node.isDiskStuck = true;
    long synced = sender.pack(session, TOPIC, true, SendFrame.CONFIRMED, 10);
    long unkept = send(TOPIC);
    assertThat(node.drain(plain)).isEmpty();
    assertThat(session.isDecided(synced)).isFalse();
    node.isDiskStuck = false;

    assertThat(node.drain(plain)).containsExactly(synced, unkept);
    assertThat(node.syncs()).isOne();
  }

  @ParameterizedTest
  @MethodSource("steps")
  void theKeptSendsAroundItSurviveInOrder(int steps) throws Exception {
    start();
    sender.session(QUEUE);
    send(TOPIC);
    long first = sender.pack(session, QUEUE, true, SendFrame.CONFIRMED, 10);
    send(TOPIC);
    long second = sender.pack(session, QUEUE, true, SendFrame.CONFIRMED, 10);
    send(TOPIC);
    crashAfter(steps);
    comeBack();

    assertSucceeded(1, 2, 3, 4, 5);
    assertThat(heard).isSorted().doesNotHaveDuplicates();
    assertThat(node.drain(consume(receiver, QUEUE))).containsExactly(first, second);
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aForwardToAQueueKeepsIt(int steps, @TempDir Path folder) throws Exception {
    start("policies=" + Files.writeString(folder.resolve("p"), "[topic:t]\nforward = queue://q\n"));
    assertQueueGetsItOnce(TOPIC, steps);
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aCompositeWithAQueueKeepsIt(int steps) throws Exception {
    start();
    assertQueueGetsItOnce(new Address(Address.Kind.TOPIC, "t,queue://q"), steps);
  }

  private void assertQueueGetsItOnce(Address target, int steps) throws Exception {
    session = sender.session(target);
    assertThat(sender.engine.routes().to(target).isUnkept()).isFalse();
    long sent = send(target);
    crashAfter(steps);
    comeBack();

    assertSucceeded(sent);
    assertThat(heard).doesNotHaveDuplicates();
    assertThat(node.drain(consume(receiver, QUEUE))).containsExactly(sent);
  }

  @Test
  void aTopicWithAHistoryCountsAsKept(@TempDir Path folder) throws Exception {
    start(
        "policies=" + Files.writeString(folder.resolve("p"), "[topic:t]\nretroactiveMessages=5\n"));
    send(TOPIC);
    node.settle();

    assertThat(node.syncs()).isOne();
  }

  @Test
  void itFailsRatherThanBeRepeatedToAnEarlierRelease() throws Exception {
    start();
    sender.deaf = true;
    long sent = send(TOPIC);
    crashAfter(6);
    node.capabilities = new Capabilities(Set.of(Capabilities.IDIOMS));
    comeBack();

    assertThat(session.takeRejection(sent).reason()).contains("may not have had the message");
    assertThat(heard).containsExactly(sent);
  }
}
