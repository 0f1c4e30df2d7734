package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ConsumerPreferences;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.broker.SteppedPartitions.Line;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rights and limits whose outcome depends on what another partition has. */
class GuardsAcrossPartitionsTest {
  private static final Request CLAIM = new Request.ClaimClientId("id");

  @TempDir Path folder;
  private SteppedPartitions node;

  /** A name that begins with {@code p1.} is in partition 1, and so on. */
  private void start(int maxDestinations) throws IOException {
    Path policies =
        Files.writeString(
            folder.resolve("policies"),
            "[p0.#]\npartition = 0\n[p1.#]\npartition = 1\n[p2.#]\npartition = 2\n");
    Path users =
        Files.write(
            folder.resolve("users"),
            List.of(
                "role sender send #",
                "user alice messaging certificate",
                "user bob messaging certificate",
                "user sam sender certificate"));
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.SEGMENT_SIZE, "64k")
            .with(NodeSettings.POLICIES, policies.toString())
            .with(NodeSettings.USERS, users.toString())
            .with(LimitSettings.MAX_DESTINATIONS, Integer.toString(maxDestinations));
    node = new SteppedPartitions(1, settings, 3);
    node.pass(1);
  }

  private static Address queue(String name) {
    return new Address(Address.Kind.QUEUE, name);
  }

  private static SubscriptionSpec durable(String topic) {
    return new SubscriptionSpec(new Address(Address.Kind.TOPIC, topic), "", false, true, false);
  }

  private static void assertRefused(Reply reply, ErrorCode code, String reason) {
    assertThat(Reply.hasCode(reply, code)).as("%s is %s", reply, code).isTrue();
    assertThat(((Reply.Failed) reply).reason()).contains(reason);
  }

  private static void assertDone(Reply reply) {
    assertThat(reply).isEqualTo(Reply.DONE);
  }

  /** Claims the client id, and gives it up again. */
  private Reply claim(String user) {
    Line line = node.connect(0, user);
    Reply reply = line.call(CLAIM);
    line.call(new Request.Goodbye());
    return reply;
  }

  private void subscribeInPartitionOne(String user) {
    Line first = node.connect(0, user);
    assertDone(first.call(CLAIM));
    first.call(new Request.LocateSubscription("s", durable("p1.news")));
    Line other = node.connect(1, user);
    other.call(CLAIM);
    assertDone(
        other.call(
            new Request.Join(
                0, "s", durable("p1.news"), ConsumeMode.AT_LEAST_ONCE, ConsumerPreferences.NONE)));
    other.call(new Request.Goodbye());
    first.call(new Request.Goodbye());
  }

  /** Makes a queue, which exists until the returned line ends. */
  private Line consume(int partition, String name) {
    Line line = node.connect(partition, "alice");
    line.call(new Request.Locate(queue(name), false));
    assertDone(line.call(new Request.Consume(0, queue(name), "", ConsumeMode.AT_LEAST_ONCE)));
    return line;
  }

  private Reply bind(int partition, String user, String name) {
    Line line = node.connect(partition, user);
    line.call(new Request.Locate(queue(name), true));
    return line.call(new Request.Bind(0, queue(name)));
  }

  @Test
  void aClientIdBelongsToItsSubscriptionsUserUntilThatIsDeleted() throws IOException {
    start(0);
    subscribeInPartitionOne("alice");
    assertRefused(claim("bob"), ErrorCode.FORBIDDEN, "another user's subscription");
    assertDone(claim("alice"));

    Line owner = node.connect(1, "alice");
    owner.call(CLAIM);
    assertDone(owner.call(new Request.Unsubscribe("s")));
    subscribeInPartitionOne("bob");

    assertRefused(claim("alice"), ErrorCode.FORBIDDEN, "another user's subscription");
  }

  @Test
  void onlyItsUserGetsAClientIdWhileItsSubscriptionsPartitionIsDown() throws IOException {
    start(0);
    subscribeInPartitionOne("alice");
    node.restart(1);
    node.pass(10);
    node.restart(0);
    node.cutOff.add(1);

    assertRefused(claim("bob"), ErrorCode.UNAVAILABLE, "partition 1");
    assertDone(claim("alice"));
  }

  @Test
  void aClientIdThatTheFirstPartitionHasNotGrantedGetsNoSubscription() throws IOException {
    start(0);
    subscribeInPartitionOne("alice");
    Line line = node.connect(2, "bob");
    line.call(CLAIM);

    assertRefused(
        line.call(new Request.LocateSubscription("own", durable("p2.news"))),
        ErrorCode.UNAVAILABLE,
        "has not claimed");
  }

  @Test
  void aCompositesPartInAnotherPartitionNeedsCreateOnlyIfItIsNew() throws IOException {
    start(0);
    consume(1, "p1.a");
    assertRefused(bind(1, "sam", "p1.a,p2.b"), ErrorCode.FORBIDDEN, "create");
    Line consumer = consume(2, "p2.b");
    assertDone(bind(1, "sam", "p1.a,p2.b"));

    consumer.call(new Request.Goodbye());
    node.pass(2);

    assertRefused(bind(1, "sam", "p1.a,p2.b"), ErrorCode.FORBIDDEN, "create");
  }

  @Test
  void aCompositeWaitsOnlyForAPartitionThatMustVouchForItsPart() throws IOException {
    start(0);
    consume(1, "p1.a");
    consume(2, "p2.b");
    node.cutOff.add(0);
    assertDone(bind(1, "sam", "p1.a,p2.b"));

    node.cutOff.add(2);

    assertRefused(bind(1, "sam", "p1.a,p2.b"), ErrorCode.UNAVAILABLE, "does not answer");
    assertDone(bind(1, "alice", "p1.a,p2.b"));
  }

  @Test
  void maxDestinationsCountsAllPartitionsAndFreesWhatHasGoneWithinSeconds() throws IOException {
    start(3);
    Line line = node.connect(0, "alice");
    Line leaving = consume(1, "p1.a");
    consume(2, "p2.b");
    assertDone(
        line.call(new Request.CreateTemporary(new Address(Address.Kind.TEMPORARY_QUEUE, "t"))));

    for (Request more :
        List.of(
            new Request.Locate(queue("p1.more"), true),
            new Request.Bind(0, queue("p0.more")),
            new Request.CreateTemporary(new Address(Address.Kind.TEMPORARY_QUEUE, "more")),
            new Request.LocateSubscription(
                "s",
                new SubscriptionSpec(
                    new Address(Address.Kind.TOPIC, "#"), "", false, true, true)))) {
      assertRefused(line.call(more), ErrorCode.LIMIT, "maxDestinations");
    }
    assertDone(bind(2, "alice", "p2.b"));

    leaving.call(new Request.Goodbye());
    node.pass(6);
    consume(2, "p2.more");
  }

  @Test
  void deadLettersGetAPlaceAtMaxDestinations() throws IOException {
    start(1);
    consume(1, "p1.a");

    assertThat(node.connect(1).call(new Request.Locate(queue("DLQ"), true)))
        .isInstanceOf(Reply.Located.class);
  }
}
