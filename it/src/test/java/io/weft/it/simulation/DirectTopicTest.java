package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.Inbox;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.transport.PathSource;
import io.weft.it.simulation.Lockstep.Connection;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("computing")
class DirectTopicTest extends DirectFixture {
  private Connection slowClient;
  private Inbox quick;
  private Inbox slow;
  private Sender publisher;

  @BeforeEach
  void goDirect() throws Exception {
    start();
    slowClient = node.connect();
    slow = consume(slowClient, TOPIC);
    quick = consume(TOPIC);
    publisher = goDirect(TOPIC, slow, quick);
  }

  @Test
  void afterAFenceEachSubscriberGoesOnFromWhereItWas() throws Exception {
    long before = node.row(TOPIC).flow().in();
    publisher.send(3);
    assertThat(drain(quick)).containsExactly("1", "2", "3");
    slow.take(slow.peek(), null).acknowledge();
    node.passHalfASecond();
    assertThat(node.row(TOPIC).flow().depth()).isEqualTo(2);

    Inbox late = consume(TOPIC);
    publisher.send(1);

    assertThat(drain(quick)).containsExactly("4");
    assertThat(drain(slow)).containsExactly("2", "3", "4");
    assertThat(drain(late)).containsExactly("4");
    node.pass(1);
    assertThat(node.row(TOPIC).flow())
        .isEqualTo(new NodeSnapshot.Flow(0, 0, 0, 3, before + 4, 2 * (before + 4) + 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewDurableOrWildcardSubscriptionGetsAllThatFollows(boolean isDurable) throws Exception {
    publisher.send(1);
    Connection client = node.connect();
    Inbox added =
        isDurable
            ? client
                .engine
                .inboxes()
                .join(
                    "s",
                    new SubscriptionSpec(TOPIC, "", false, true, true),
                    ConsumeMode.AT_LEAST_ONCE)
            : consume(client, new Address(Address.Kind.TOPIC, "#"));
    publisher.client.deaf = true;
    node.settle();
    publisher.send(1);

    assertThat(drain(added)).containsExactly("2");
    assertThat(drain(quick)).containsExactly("1", "2");
  }

  @Test
  void aSecondPublisherBringsBothThroughTheNode() throws Exception {
    stream(8, List.of(publisher, new Sender(TOPIC)), slow, quick);

    assertThat(paths(TOPIC).whyNone()).contains("several publishers");
  }

  @Test
  void aSubscriberThatLosesItsLinkFindsTheRestInTheLog() throws Exception {
    publisher.send(2);
    slow.take(slow.peek(), null).acknowledge();
    slowClient.cut();
    stream(10, List.of(publisher), quick);

    slowClient.plugIn();

    assertThat(drain(slow)).hasSize(sent - 1).startsWith("2", "3").doesNotHaveDuplicates();
  }

  @Test
  void oneThatStaysAwayForOverAMinuteIsToldHowManyItMissed() throws Exception {
    slowClient.cut();
    node.pass(60);
    stream(4, List.of(publisher), quick);
    assertThat(paths(TOPIC).open()).isOne();

    slowClient.plugIn();
    publisher.send(1);

    assertThat(node.peek(slow).missed()).isEqualTo(sent - 1);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 5, 1L << 32, 1L << 20, -(1L << 20), -100})
  void aSubscriberThatScribblesOnItsReceiptsCostsTheOthersNothing(long change) throws Exception {
    publisher.send(3);
    quick.take(quick.peek(), null).acknowledge();
    ByteBuffer receipts = memories.get(0).receipts();
    receipts.putLong(0, receipts.getLong(0) + change);

    consume(TOPIC);
    publisher.send(1);

    assertThat(node.peek(quick).missed()).isZero();
    assertThat(drain(quick)).containsExactly("2", "3", "4");
  }

  @Test
  void messagesThatTheirPublisherHasDamagedAreReportedAsMissed() throws Exception {
    publisher.send(3);
    for (PathSource.Memory memory : memories) {
      memory.ring().put(256, new byte[memory.ring().capacity() - 256]);
    }
    assertThat(drain(quick)).isEmpty();

    publisher.send(1);

    assertThat(node.peek(quick).missed()).isEqualTo(3);
    assertThat(drain(quick)).containsExactly("4");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSubscriberMayGoWhileItsPathIsBeingMade(boolean isLost) throws Exception {
    node.pass(3);
    node.isDiskStuck = true;
    while (!paths(TOPIC).whyNone().contains("being opened")) {
      stream(1, List.of(publisher), slow, quick);
    }
    if (isLost) {
      slowClient.cut();
    } else {
      slow.close();
    }
    node.settle();

    node.isDiskStuck = false;
    node.pass(3);

    assertThat(slowClient.engine.isUp()).isEqualTo(!isLost);
    assertThat(node.paths().held).isZero();
  }

  @Test
  void aPublisherThatRewindsItsHeadHidesNoOtherPublishersMessages() throws Exception {
    ByteBuffer ring = memories.get(0).ring();
    long head = ring.getLong(0);
    publisher.send(3);
    assertThat(drain(quick)).hasSize(3);
    ring.putLong(0, head);
    publisher.client.cut();

    new Sender(TOPIC).send(2);

    assertThat(drain(quick)).containsExactly("4", "5");
  }
}
