package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.Delivery;
import io.weft.client.engine.Inbox;
import io.weft.core.message.Address;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic's direct paths between hosts. */
@Tag("computing")
class LinkedTopicTest extends DirectFixture {
  private SimulatedPeers peers;
  private Connection slowClient;
  private Inbox quick;
  private Inbox slow;
  private Sender publisher;

  @BeforeEach
  void subscribe() throws Exception {
    start();
    peers = node.linkClients();
    slowClient = node.connect();
    slow = consume(slowClient, TOPIC);
    quick = consume(TOPIC);
  }

  private void goDirect() throws Exception {
    publisher = goDirect(TOPIC, slow, quick);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterAFenceEachSubscriberGoesOnFromWhereItWas(boolean canMulticast) throws Exception {
    peers.canMulticast = canMulticast;
    goDirect();
    long before = node.row(TOPIC).flow().in();
    publisher.send(3);
    assertThat(drain(quick)).containsExactly("1", "2", "3");
    slow.take(slow.peek(), null).acknowledge();
    node.passHalfASecond();
    assertThat(node.row(TOPIC).flow().depth()).isEqualTo(2);

    Inbox late = consume(TOPIC);
    publisher.send(1);

    assertThat(node.peek(quick).missed()).isZero();
    assertThat(drain(quick)).containsExactly("4");
    assertThat(drain(slow)).containsExactly("2", "3", "4");
    assertThat(node.peek(late).missed()).isZero();
    assertThat(drain(late)).containsExactly("4");
    node.pass(1);
    assertThat(node.row(TOPIC).flow())
        .isEqualTo(new Flow(0, 0, 0, 3, before + 4, 2 * (before + 4) + 1));
  }

  @Test
  void aFalseNoticeDoesNotBringBackARecordOfTheRingsLastLap() throws Exception {
    int recordSize = 1024;
    publisher = new Sender(TOPIC);
    publisher.length = recordSize - PathRing.HEADER;
    stream(4, List.of(publisher), slow, quick);

    peers.forgeNotices(recordSize);

    assertThat(drain(quick)).isEmpty();
    publisher.send(1);
    assertThat(drain(quick)).containsExactly("" + sent);
    assertThat(paths(TOPIC).open()).isEqualTo(2);
  }

  @Test
  void whenNoticesStopArrivingTheLinksTakeOver() throws Exception {
    goDirect();
    peers.losesNotices = true;

    publisher.send(1);
    assertThat(drain(quick)).isEmpty();
    node.passHalfASecond();
    assertThat(drain(quick)).containsExactly("1");
    node.passHalfASecond();

    publisher.send(1);
    assertThat(drain(quick)).containsExactly("2");
    assertThat(paths(TOPIC).open()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "durable", "wildcard"})
  void aNewSubscriptionIsAnsweredOnlyOnceADeafPublisherCannotBypassIt(String kind)
      throws Exception {
    goDirect();
    publisher.client.deaf = true;
    publisher.client.frozen = true;

    Connection client = node.connect();
    Inbox added =
        kind.equals("durable")
            ? client
                .engine
                .inboxes()
                .join(
                    "s",
                    new SubscriptionSpec(TOPIC, "", false, true, true),
                    ConsumeMode.AT_LEAST_ONCE)
            : consume(client, kind.equals("plain") ? TOPIC : new Address(Address.Kind.TOPIC, "#"));
    assertThat(node.reaches(added.opening()::isDone)).isFalse();
    assertThat(consume(Lockstep.QUEUE).opening().isDone()).as("an unrelated consumer").isTrue();
    publisher.send(1);
    node.pass(3);
    assertThat(added.opening().isDone()).isTrue();
    publisher.client.frozen = false;
    publisher.send(1);

    assertThat(drain(added)).containsExactly("2");
    assertThat(drain(quick)).containsExactly("1", "2");
  }

  @Test
  void aSecondPublishersMessageFollowsTheFirstsForAllSubscribers() throws Exception {
    goDirect();
    Sender second = new Sender(TOPIC);
    slowClient.frozen = true;
    publisher.send(2);
    assertThat(drain(quick)).containsExactly("1", "2");
    publisher.client.frozen = true;
    slowClient.cut();

    second.send(1);
    assertThat(drain(quick)).isEmpty();
    publisher.client.frozen = false;
    slowClient.frozen = false;
    slowClient.plugIn();

    assertThat(drain(quick)).containsExactly("3");
    assertThat(drain(slow)).containsExactly("1", "2", "3");
  }

  @Test
  void aLateHandOverRepeatsNothingAndLosesNothing() throws Exception {
    goDirect();
    Sender second = new Sender(TOPIC);
    publisher.send(1);
    assertThat(drain(quick)).containsExactly("1");
    publisher.client.frozen = true;
    slow.close();
    node.settle();
    publisher.client.deaf = true;
    publisher.pack(1);
    publisher.client.engine.flush();

    second.send(1);
    node.settle();
    node.pass(3);
    assertThat(drain(quick)).containsExactly("3");
    publisher.client.deaf = false;
    publisher.client.frozen = false;

    assertThat(node.peek(quick).missed()).isZero();
    assertThat(drain(quick)).containsExactly("2");
  }

  @Test
  void aKilledPublishersMessagesStayWithTheSubscribersThatHaveThem() throws Exception {
    goDirect();
    publisher.send(3);
    node.settle();

    publisher.client.kill();
    node.pass(62);

    assertThat(node.peek(slow).missed()).isZero();
    assertThat(drain(slow)).containsExactly("1", "2", "3");
  }

  @Test
  void aSubscriberThatLacksAKilledPublishersMessagesIsToldHowMany() throws Exception {
    goDirect();
    slowClient.frozen = true;
    publisher.send(3);
    assertThat(drain(quick)).hasSize(3);

    publisher.client.kill();
    slowClient.frozen = false;
    node.pass(62);
    new Sender(TOPIC).send(1);

    assertThat(node.peek(quick).missed()).isZero();
    assertThat(node.peek(slow).missed()).isEqualTo(3);
    assertThat(drain(slow)).containsExactly("4");
  }

  @Test
  void oneThatStaysAwayForOverAMinuteIsToldHowManyItMissed() throws Exception {
    slowClient.cut();
    node.pass(60);
    publisher = new Sender(TOPIC);
    stream(4, List.of(publisher), quick);
    assertThat(paths(TOPIC).open()).isOne();

    slowClient.plugIn();
    publisher.send(1);

    long had = 0;
    long missed = 0;
    for (Delivery next = node.peek(slow); next != null; next = node.peek(slow)) {
      had++;
      missed += next.missed();
      slow.take(next, null).acknowledge();
    }
    assertThat(missed).isPositive().isEqualTo(sent - had);
  }
}
