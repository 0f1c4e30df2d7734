package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.DLQ;
import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Inbox;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a lost link does to consumers and their messages. */
class LinkResetTest {
  private static final SubscriptionSpec SHARED =
      new SubscriptionSpec(TOPIC, "", false, false, true);

  private final Lockstep node = new Lockstep();

  private static Inbox consume(Connection client) throws ClientException {
    return client.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE);
  }

  private Inbox share(Connection client) throws ClientException {
    Inbox inbox = client.engine.inboxes().join("s", SHARED, ConsumeMode.AT_LEAST_ONCE);
    node.settle();
    return inbox;
  }

  private List<Long> deadLetters() throws ClientException {
    return node.drain(node.connect().engine.inboxes().consume(DLQ, "", ConsumeMode.AT_LEAST_ONCE));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aMessageThatNobodySawIsNeverADeadLetter(int attempts) throws Exception {
    node.start(true, "maxDeliveryAttempts=" + attempts);
    Connection client = node.connect();
    client.send(QUEUE, 10);
    Inbox inbox = consume(client);
    for (int i = 0; i < 12; i++) {
      assertThat(node.peek(inbox)).isNotNull();
      client.reset();
    }

    assertThat(node.peek(inbox).count()).isEqualTo(2);
    assertThat(deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aMessageThatKillsItsConsumersIsOne(int attempts) throws Exception {
    node.start(true, "maxDeliveryAttempts=" + attempts);
    node.connect().send(QUEUE, 10, 10);
    for (int count = 1; count <= attempts; count++) {
      Connection victim = node.connect();
      Inbox inbox = consume(victim);
      Delivery poison = node.peek(inbox);
      assertThat(poison.count()).isEqualTo(count);
      inbox.take(poison, null);
      node.settle();
      victim.cut();
      node.settle();
    }

    assertThat(deadLetters()).containsExactly(1L);
    assertThat(node.drain(consume(node.connect()))).containsExactly(2L);
  }

  @Test
  void aSharedSubscriptionOutlivesAReconnectAndItsOtherConsumer() throws Exception {
    node.start(false);
    Connection client = node.connect();
    Inbox inbox = share(client);
    Inbox other = share(node.connect());
    Connection publisher = node.connect();
    publisher.send(TOPIC, 10, 10);

    client.cut();
    node.settle();
    other.close();
    node.pass(50);
    publisher.send(TOPIC, 10);
    client.plugIn();
    node.pass(50);

    assertThat(node.drain(inbox)).containsExactly(1L, 2L, 1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSharedSubscriptionEndsWithItsLastConsumer(boolean comesBack) throws Exception {
    node.start(false);
    Connection client = node.connect();
    Inbox inbox = share(client);
    node.connect().send(TOPIC, 10);

    client.cut();
    if (comesBack) {
      client.plugIn();
      inbox.close();
      node.settle();
    } else {
      node.pass(63);
    }

    assertThat(node.drain(share(node.connect()))).isEmpty();
  }

  @Test
  void aSubscriberGetsTheMessagesOfANodeWhoseClockLags() throws Exception {
    node.start(true);
    Connection client = node.connect();
    Inbox inbox = client.engine.inboxes().subscribe(TOPIC, null, false);
    node.settle();

    node.skewMillis = -60_000;
    node.restart();
    client.plugIn();
    client.send(TOPIC, 10);

    assertThat(node.drain(inbox)).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1500, -900, 0, 900, 1500})
  void aClockThatIsOffByMoreThanASecondIsNoticed(int skew) throws Exception {
    node.start(false);
    List<Long> noticed = new ArrayList<>();
    node.connect().engine.onClockSkew(noticed::add);
    node.skewMillis = skew;
    node.pass(6);

    assertThat(noticed).isEqualTo(Math.abs(skew) > 1000 ? List.of((long) skew) : List.of());
  }
}
