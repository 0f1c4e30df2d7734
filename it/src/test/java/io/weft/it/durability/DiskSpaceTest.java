package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.jms.Background;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskSpaceTest extends DurableFixture {
  private static final String LARGE = "x".repeat(10_000);
  private static final long QUOTA = 2 << 20;

  @Test
  void spaceIsReclaimedAroundMessagesThatStay() throws Exception {
    start();
    Session session = session();
    MessageConsumer consumer = session.createConsumer(QUEUE);
    List<String> staying = new ArrayList<>();
    for (int round = 0; round < 100; round++) {
      staying.add("old " + round);
      send(session, queue("old"), "old " + round);
      send(session, QUEUE, LARGE.repeat(10));
      next(consumer);
    }

    eventually().untilAsserted(() -> assertThat(Folders.journalSize(data())).isLessThan(1 << 20));
    restart();
    assertThat(drain(queue("old"))).isEqualTo(staying);
  }

  /** Starts a node and fills its quota. Returns how many messages it took. */
  private int fillUp() throws Exception {
    start("diskLimit=" + QUOTA);
    Session session = connect(url(), "diskFullTimeout=0").createSession();
    for (int taken = 0; taken < QUOTA / LARGE.length(); taken++) {
      try {
        send(session, QUEUE, LARGE);
      } catch (ResourceAllocationException full) {
        assertThat(taken * LARGE.length()).isGreaterThan((int) QUOTA / 2);
        return taken;
      }
    }
    throw new AssertionError("The node took more than its diskLimit");
  }

  @Test
  void aSendWaitsThenFailsClearlyAndIsNotDelivered() throws Exception {
    int taken = fillUp();
    Session session = connect(url(), "diskFullTimeout=1000").createSession();

    Background<Void> send = blocked(() -> send(session, QUEUE, LARGE.repeat(20)));

    assertThat(send.failure())
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("diskLimit");
    assertThat(Folders.size(data())).isLessThanOrEqualTo(QUOTA);
    assertThat(drain(QUEUE)).hasSize(taken);
    send(session, QUEUE, "room again");
    assertThat(drain(QUEUE)).containsExactly("room again");
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aWaitingSendOrCommitGoesThroughOnceConsumersHaveMadeRoom(int mode) throws Exception {
    int taken = fillUp();
    Session session = connect(url(), "diskFullTimeout=" + PATIENCE_MILLIS).createSession(mode);
    Background<Void> send =
        blocked(
            () -> {
              send(session, queue("other"), LARGE.repeat(20));
              if (session.getTransacted()) {
                session.commit();
              }
            });

    assertThat(browse(queue("other"), null)).isEmpty();
    assertThat(drain(QUEUE)).hasSize(taken);

    send.result();
    assertThat(drain(queue("other"))).hasSize(1);
  }

  @Test
  void aCommitThatFindsNoRoomFailsClearlyAndChangesNothing() throws Exception {
    int taken = fillUp();
    Session session =
        connect(url(), "diskFullTimeout=300").createSession(Session.SESSION_TRANSACTED);
    try (MessageConsumer consumer = session.createConsumer(QUEUE)) {
      next(consumer);
    }
    send(session, queue("other"), LARGE.repeat(20));

    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("diskLimit");

    assertThat(drain(QUEUE)).hasSize(taken);
    session.commit();
    assertThat(drain(queue("other"))).isEmpty();
  }

  @Test
  void aFullNodeRestartsCarriesNonPersistentMessagesAndLetsConsumersCommit() throws Exception {
    int taken = fillUp();
    restart();

    Session session = connect(url()).createSession(Session.SESSION_TRANSACTED);
    session
        .createProducer(queue("other"))
        .send(session.createTextMessage("light"), DeliveryMode.NON_PERSISTENT, 4, 0);
    session.commit();
    assertThat(drain(queue("other"))).containsExactly("light");
    assertThat(drain(session.createConsumer(QUEUE))).hasSize(taken);
    session.commit();

    send(QUEUE, LARGE.repeat(20));
    assertThat(drain(QUEUE)).hasSize(1);
  }
}
