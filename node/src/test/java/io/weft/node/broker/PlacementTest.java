package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ConsumerPreferences;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.broker.SteppedPartitions.Line;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransactionId;
import io.weft.node.partition.TransitTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementTest {
  private static final Settings SMALL = Settings.DEFAULTS.with(NodeSettings.SEGMENT_SIZE, "64k");
  private static final int LONGER_THAN_IDLE = 80;

  @TempDir Path folder;
  private SteppedPartitions node;
  private int count;
  private long sessions;

  private void start(int partitions, String... policies) throws IOException {
    Path file = Files.write(folder.resolve("policies.conf"), List.of(policies));
    count = partitions;
    node = new SteppedPartitions(1, SMALL.with(NodeSettings.POLICIES, file.toString()), partitions);
    node.pass(1);
  }

  private static Address queue(String name) {
    return new Address(Address.Kind.QUEUE, name);
  }

  private static Address topic(String name) {
    return new Address(Address.Kind.TOPIC, name);
  }

  private static List<Integer> partitionsIn(Reply reply) {
    assertThat(reply).isInstanceOf(Reply.Located.class);
    return ((Reply.Located) reply).partitions();
  }

  private static void assertRefused(Reply reply, ErrorCode code, String reason) {
    assertThat(reply)
        .isInstanceOfSatisfying(
            Reply.Failed.class,
            failed -> {
              assertThat(failed.code()).isEqualTo(code);
              assertThat(failed.reason()).contains(reason);
            });
  }

  private int home(Address address) {
    return partitionsIn(node.connect(count - 1).call(new Request.Locate(address, true))).get(0);
  }

  private static byte[] message(Address to, long session, long sequence) {
    return new MessageWriter(new Encoder(0), BodyType.NONE, to)
        .persistent(true)
        .id(session, sequence)
        .body()
        .toArray();
  }

  private void send(int partition, Address to, int messages) {
    Line line = node.connect(partition);
    line.call(new Request.OpenSession(0, ++sessions));
    assertThat(line.call(new Request.Bind(0, to))).isEqualTo(Reply.DONE);
    for (int i = 1; i <= messages; i++) {
      line.raw.send(message(to, sessions, i));
    }
    assertThat(line.call(new Request.Resume(0))).isEqualTo(new Reply.LastSequence(messages));
    line.call(new Request.Goodbye());
  }

  private long depth(int partition, Address address, boolean isInTransit) {
    return node.broker(partition).snapshot().destinations().stream()
        .filter(row -> row.address().equals(address) && row.location().isInTransit() == isInTransit)
        .map(NodeSnapshot.Backlog::flow)
        .mapToLong(NodeSnapshot.Flow::depth)
        .sum();
  }

  /** How many messages a topic has had for its plain subscribers. */
  private long published(int partition, Address topic) {
    return node.broker(partition).snapshot().destinations().stream()
        .filter(row -> row.address().equals(topic) && row.subscription().isEmpty())
        .mapToLong(row -> row.flow().in())
        .sum();
  }

  private List<Integer> owners(Address address) {
    return IntStream.range(0, count)
        .filter(
            each ->
                node.broker(each).destinations.homes().placements().has(PlacementKey.of(address)))
        .boxed()
        .toList();
  }

  private static SubscriptionSpec durable(String topic) {
    return new SubscriptionSpec(topic(topic), "", false, true, true);
  }

  private static Request join(SubscriptionSpec spec) {
    return new Request.Join(0, "s", spec, ConsumeMode.AT_LEAST_ONCE, ConsumerPreferences.NONE);
  }

  private List<Line> subscribe(SubscriptionSpec spec) {
    List<Line> lines =
        partitionsIn(node.connect(0).call(new Request.LocateSubscription("s", spec))).stream()
            .map(node::connect)
            .toList();
    lines.forEach(line -> assertThat(line.call(join(spec))).isEqualTo(Reply.DONE));
    return lines;
  }

  @Test
  void newDestinationsAreSpreadEvenlyAndStayWhereTheyAreAcrossRestarts() throws IOException {
    start(3);
    List<Integer> homes = IntStream.range(0, 6).mapToObj(i -> home(queue("q" + i))).toList();
    IntStream.range(0, 6).forEach(i -> send(homes.get(i), queue("q" + i), 1));

    for (int partition = 0; partition < count; partition++) {
      node.restart(partition);
    }
    node.pass(LONGER_THAN_IDLE);

    assertThat(homes).containsExactlyInAnyOrder(0, 0, 1, 1, 2, 2);
    assertThat(IntStream.range(0, 6).map(i -> home(queue("q" + i)))).isEqualTo(homes);
  }

  @Test
  void aPolicyPlacesADestinationAndOneThatNamesNoPartitionIsRefused() throws IOException {
    start(3, "[queue:pinned.#]", "partition = 2", "[queue:lost]", "partition = 3");

    assertThat(List.of(home(queue("pinned.a")), home(queue("pinned.b")))).containsOnly(2);
    assertRefused(
        node.connect(1).call(new Request.Locate(queue("lost"), true)),
        ErrorCode.INVALID_DESTINATION,
        "numbered from 0 to 2");
  }

  @Test
  void aVirtualTopicsQueuesLiveWithIt() throws IOException {
    start(3);
    home(queue("other"));

    int first = home(queue("Consumer.A.VirtualTopic.Orders"));

    assertThat(home(topic("VirtualTopic.Orders"))).isEqualTo(first);
    assertThat(home(queue("Consumer.B.VirtualTopic.Orders"))).isEqualTo(first);
  }

  @Test
  void whatOnePartitionHadStaysInTheFirstAndNewNamesGoElsewhere() throws IOException {
    start(1);
    send(0, queue("old"), 2);
    subscribe(durable("prices.#")).forEach(line -> line.call(new Request.Goodbye()));

    count = 3;
    node.growTo(count);

    assertThat(partitionsIn(node.connect(0).call(new Request.Locate(topic("any.#"), false))))
        .as("before the first partition's next tick")
        .containsExactly(0, 1, 2);
    assertThat(home(queue("old"))).isZero();
    assertThat(home(queue("new"))).isNotZero();
    assertThat(home(topic("prices.a"))).as("where its subscription hears it").isZero();
    subscribe(durable("prices.#"));
    node.pass(1);
    assertThat(home(topic("prices.b"))).as("once the subscription is everywhere").isNotZero();
  }

  @Test
  void theOthersFindWhatExistsWhileTheFirstPartitionIsDown() throws IOException {
    start(3, "[queue:q]", "partition = 1");
    home(queue("q"));

    node.cutOff.add(0);

    assertThat(home(queue("q"))).isEqualTo(1);
    assertRefused(
        node.connect(1).call(new Request.Locate(queue("new"), true)),
        ErrorCode.UNAVAILABLE,
        "partition 0");
  }

  @Test
  void aPartitionThatIsDownGetsNothingNew() throws IOException {
    start(3);
    home(queue("first"));
    node.cutOff.add(1);

    assertRefused(
        node.connect(0).call(new Request.Locate(queue("q"), true)),
        ErrorCode.UNAVAILABLE,
        "partition 1");

    assertThat(List.of(home(queue("q")), home(queue("r")), home(queue("s")))).doesNotContain(1);
  }

  @Test
  void aSubscriptionMovesWithItsTopicUnlessItHasAConsumer() throws IOException {
    start(3, "[topic:a]", "partition = 1", "[topic:b]", "partition = 2");
    Line consumer = subscribe(durable("a")).get(0);
    send(1, topic("a"), 1);

    assertRefused(
        node.connect(0).call(new Request.LocateSubscription("s", durable("b"))),
        ErrorCode.ILLEGAL_STATE,
        "has consumers with another topic");
    assertRefused(
        node.connect(2).call(join(durable("b"))), ErrorCode.ELSEWHERE, "another partition");
    consumer.call(new Request.Goodbye());
    SubscriptionSpec invalid = new SubscriptionSpec(topic("b"), "(", false, true, true);
    node.connect(0).call(new Request.LocateSubscription("s", invalid));
    assertThat(depth(1, topic("a"), false)).as("after an invalid replacement").isEqualTo(1);

    subscribe(durable("b"));
    assertThat(depth(1, topic("a"), false)).isZero();
  }

  @Test
  void aLateCallToReplaceASubscriptionSparesOneThatHasBeenJoinedSince() throws IOException {
    start(3, "[topic:a]", "partition = 1", "[topic:b]", "partition = 2");
    subscribe(durable("a")).get(0).call(new Request.Goodbye());
    node.isDelayed = call -> call instanceof PartitionCall.Vacate vacate && vacate.ticket() != 0;
    assertRefused(
        node.connect(0).call(new Request.LocateSubscription("s", durable("b"))),
        ErrorCode.UNAVAILABLE,
        "partition 1");
    subscribe(durable("a")).get(0).call(new Request.Goodbye());
    send(1, topic("a"), 1);

    node.deliverLate();

    assertThat(depth(1, topic("a"), false)).isEqualTo(1);
  }

  @Test
  void aClientCannotDecideAShipmentByTakingAPartitionsNumberForItsOwn() throws IOException {
    start(2, "[queue:q]", "partition = 1");
    Line impostor = node.new Line(1, Caller.IN_PROCESS, node.broker(0).incarnation());
    impostor.call(new Request.OpenSession(0, ++sessions));
    impostor.call(new Request.CommitAcross(new Request.Commit(0, 1, List.of()), 1, List.of(0)));

    send(0, queue("q"), 1);
    node.pass(3);

    assertThat(depth(1, queue("q"), false)).isEqualTo(1);
  }

  @Test
  void aWildcardSubscriptionHoldsItsTopicsFromItsFirstMoment() throws IOException {
    start(2);
    home(queue("a"));
    home(queue("b"));
    subscribe(durable("prices.#"));

    count = 3;
    node.growTo(count);

    assertThat(home(topic("prices.a"))).isNotEqualTo(2);
  }

  @Test
  void forwardsAndCollectingQueuesReachAcrossPartitionsAndWaitWhileOneIsDown() throws IOException {
    start(
        3,
        "[topic:t.a]",
        "partition = 1",
        "forward = queue://audit",
        "[queue:audit]",
        "partition = 2",
        "[queue:all]",
        "partition = 2",
        "topic = t.#");
    assertThat(home(topic("t.a"))).isEqualTo(1);
    node.cutOff.add(2);

    send(1, topic("t.a"), 3);
    node.restart(1);
    node.pass(2);
    assertThat(depth(1, queue("audit"), true)).isEqualTo(3);
    node.cutOff.clear();
    node.pass(3);

    assertThat(depth(2, queue("audit"), false)).isEqualTo(3);
    assertThat(depth(2, queue("all"), false)).isEqualTo(3);
    assertThat(depth(1, queue("audit"), true)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, SendFrame.STORES_ONLY})
  void aSendThatPlainSubscribersMayHaveHadIsShippedOnlyToStores(int flags) throws IOException {
    start(3, "[topic:a]", "partition = 1");
    subscribe(durable("a"));
    Line line = node.connect(2);
    line.call(new Request.OpenSession(0, 1));
    line.call(new Request.Bind(0, topic("a")));

    byte[] message = message(topic("a"), 1, 1);
    SendFrame.begin(line.raw.writer, 0, 0, flags).putRaw(message, 0, message.length);
    line.raw.writer.end();
    line.call(new Request.Sync());
    node.pass(2);

    assertThat(depth(1, topic("a"), false)).isEqualTo(1);
    assertThat(published(1, topic("a"))).isEqualTo(flags == 0 ? 1 : 0);
  }

  @Test
  void aPartsMessageForATopicWithoutStoresShowsOnlyOnceItsCommitIsSynced() throws IOException {
    start(2, "[topic:a]", "partition = 1");
    Line line = node.connect(home(topic("a")));
    line.call(new Request.OpenSession(0, 1));
    line.call(new Request.Bind(0, topic("a")));
    byte[] message = message(topic("a"), 1, 1);
    SendFrame.begin(line.raw.writer, 0, 0, SendFrame.TRANSACTED).putRaw(message, 0, message.length);
    line.raw.writer.end();
    Reply.Part part = (Reply.Part) line.call(new Request.PreparePart(0, 1, 0, List.of()));

    line.raw.call(new Request.FinishPart(part.xid(), true));

    assertThat(published(1, topic("a"))).isZero();
    node.settle();
    assertThat(published(1, topic("a"))).isEqualTo(1);
  }

  @Test
  void aShipmentForATopicWithoutStoresShowsOnlyOnceItsCommitIsSynced() throws IOException {
    start(2, "[topic:a]", "partition = 1");
    Broker broker = node.broker(home(topic("a")));

    broker.onPartitionCall(
        new PartitionCall.Ship(
            new TransitTarget(TransitTarget.Way.SEND, topic("a")),
            new TransactionId(TransactionId.Kind.SHIPMENT, 1, 1),
            0,
            broker.incarnation(),
            List.of(message(topic("a"), 1, 1)),
            List.of()),
        reply -> {});

    assertThat(published(1, topic("a"))).isZero();
    node.settle();
    assertThat(published(1, topic("a"))).isEqualTo(1);
  }

  @Test
  void aNodeWithOnePartitionPreparesNoPart() throws IOException {
    start(1);
    Line line = node.connect(0);
    line.call(new Request.OpenSession(0, 1));

    assertRefused(
        line.call(new Request.PreparePart(0, 1, 0, List.of())),
        ErrorCode.ILLEGAL_STATE,
        "no other partition");
  }

  @Test
  void aFullDestinationLeavesItsMessagesInTransit() throws IOException {
    start(2, "[queue:q]", "partition = 1", "maxMessages = 2");
    send(home(queue("q")), queue("q"), 2);

    send(0, queue("q"), 1);
    node.pass(2);

    assertThat(depth(1, queue("q"), false)).isEqualTo(2);
    assertThat(depth(0, queue("q"), true)).isEqualTo(1);
  }

  @Test
  void aPartitionHasNotShippedUntilTheDestinationHasTheMessages() throws IOException {
    start(2, "[queue:q]", "partition = 1");
    Request check = new Request.CheckShipped(queue("near,q"));
    node.cutOff.add(1);
    send(0, queue("q"), 1);
    node.restart(0);
    node.pass(2);
    assertRefused(node.connect(0).call(check), ErrorCode.UNAVAILABLE, "in transit");

    node.cutOff.clear();
    node.pass(3);

    assertThat(depth(1, queue("q"), false)).isEqualTo(1);
    assertThat(node.connect(0).call(check)).isEqualTo(Reply.DONE);
  }

  @Test
  void aMessageInTransitKeepsItsSenderForNoLocalAcrossARestart() throws IOException {
    start(2, "[topic:a]", "partition = 1");
    SubscriptionSpec spec = new SubscriptionSpec(topic("a"), "", true, true, false);
    Line subscriber = node.connect(1);
    subscriber.call(new Request.ClaimClientId("me"));
    subscriber.call(new Request.LocateSubscription("s", spec));
    assertThat(subscriber.call(join(spec))).isEqualTo(Reply.DONE);
    node.cutOff.add(1);
    Line own = node.connect(0);
    own.call(new Request.ClaimClientId("me"));
    own.call(new Request.OpenSession(0, ++sessions));
    own.call(new Request.Bind(0, topic("a")));
    own.raw.send(message(topic("a"), sessions, 1));
    send(0, topic("a"), 2);

    node.restart(0);
    node.cutOff.clear();
    node.pass(3);

    assertThat(published(1, topic("a"))).isEqualTo(3);
    assertThat(depth(1, topic("a"), false)).isEqualTo(2);
  }

  @Test
  void preparedPartsAreListedWhileTheirCoordinatorIsDown() throws IOException {
    start(3);
    Line line = node.connect(1);
    line.call(new Request.OpenSession(0, 1));
    Reply.Part part = (Reply.Part) line.call(new Request.PreparePart(0, 1, 2, List.of()));
    node.cutOff.add(2);
    node.pass(4);

    assertThat(node.connect(0).call(new Request.ListParts()))
        .isEqualTo(
            new Reply.PreparedParts(
                List.of(new Reply.PreparedParts.Row(part.xid(), 1, 2, "local", 4)), List.of(2)));
  }

  @Test
  void aClientOfAnEarlierReleaseUsesTheFirstPartitionAndIsToldOfTheOthers() throws IOException {
    start(2, "[queue:far]", "partition = 1");
    Line old =
        node.new Line(0, new Caller(UserAccount.TRUSTED, "", false, new Capabilities(Set.of())));

    assertThat(old.call(new Request.Consume(0, queue("near"), "", ConsumeMode.AT_LEAST_ONCE)))
        .isEqualTo(Reply.DONE);
    assertThat(home(queue("near"))).isZero();
    assertRefused(
        old.call(new Request.Consume(1, queue("far"), "", ConsumeMode.AT_LEAST_ONCE)),
        ErrorCode.ELSEWHERE,
        "earlier release");
    assertRefused(
        old.call(new Request.Subscribe(1, topic("a.#"), 0, 0)),
        ErrorCode.UNSUPPORTED,
        "Upgrade the client");
  }

  @Test
  void suchAClientGetsNoNotificationThatItWouldDropItsLinkAt() throws IOException {
    start(2, "[queue:far]", "partition = 1");
    Line old =
        node.new Line(0, new Caller(UserAccount.TRUSTED, "", false, new Capabilities(Set.of())));
    Line current = node.connect(0);
    home(queue("far"));
    node.growTo(3);
    node.pass(2);
    for (Line each : List.of(old, current)) {
      each.call(new Request.Bind(0, queue("far")));
    }

    assertThat(current.raw.heard)
        .contains(new Reply.RouteInTransit(0), new Reply.PartitionsAdded(3));
    assertThat(old.raw.heard)
        .contains(Reply.DONE)
        .allMatch(each -> each instanceof Reply.Opened || each instanceof Reply.Done);
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, 15);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noNameEverHasTwoHomesAndNothingInTransitIsLostOrDoubled(long seed) throws IOException {
    count = 3;
    node = new SteppedPartitions(seed, SMALL, count);
    node.pass(1);
    node.loss = 0.15;
    Random random = new Random(seed);
    List<Address> idle = IntStream.range(0, 4).mapToObj(i -> queue("idle" + i)).toList();
    int sent = 0;

    for (int step = 0; step < 120; step++) {
      int partition = random.nextInt(count);
      switch (random.nextInt(6)) {
        case 0 -> node.restart(partition);
        case 1 -> node.pass(random.nextInt(LONGER_THAN_IDLE));
        case 2 -> node.deliverLate();
        case 3 -> {
          send(partition, queue("kept"), 2);
          sent += 2;
        }
        default ->
            node.connect(partition).call(new Request.Locate(idle.get(random.nextInt(4)), true));
      }
      idle.forEach(each -> assertThat(owners(each)).hasSizeLessThan(2));
    }
    node.loss = 0;
    node.pass(3 * LONGER_THAN_IDLE);

    assertThat(owners(queue("kept"))).hasSize(1);
    assertThat(depth(owners(queue("kept")).get(0), queue("kept"), false)).isEqualTo(sent);
    idle.forEach(each -> assertThat(owners(each)).isEmpty());
    idle.forEach(
        each ->
            assertThat(
                    node.broker(0)
                        .destinations
                        .homes()
                        .placements()
                        .table()
                        .rowsOf(PlacementKey.of(each)))
                .isEmpty());
    for (int partition = 0; partition < count; partition++) {
      assertThat(node.broker(partition).account.used(MemoryUse.DECISIONS)).isZero();
      assertThat(node.broker(partition).branches.isEmpty()).isTrue();
      assertThat(node.broker(partition).destinations.homes().transits().all()).isEmpty();
    }
  }
}
