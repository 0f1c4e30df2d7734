package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.Cable;
import io.weft.it.Cable.Way;
import io.weft.it.jms.Background;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links that break at awkward moments, to a node that stays up. */
class CutLinkTest extends DurableFixture {
  private Cable cable;

  @BeforeEach
  void startBehindACable() throws IOException {
    start("maxDeliveryAttempts=-1");
    cable = cable();
  }

  private void cutAndAwaitReturn(Connection connection) throws JMSException {
    cable.cut();
    try (Session session = connection.createSession()) {
      send(session, queue("probe"), "returns once the client is back");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aStreamThatIsCutAgainAndAgainArrivesOnceAndInOrder(int mode) throws Exception {
    int count = mode == DeliveryMode.PERSISTENT ? 600 : 6000;
    Session sender = connect(cable.url()).createSession();
    Session receiver = connect(cable.url()).createSession();
    MessageConsumer consumer = receiver.createConsumer(QUEUE);
    Background<Void> sending =
        Background.start(
            () -> {
              MessageProducer producer = sender.createProducer(QUEUE);
              for (int number = 0; number < count; number++) {
                producer.send(Flow.message(sender, number), mode, 4, 0);
                if (number % (count / 10) == 7) {
                  cable.cut();
                }
              }
              return null;
            });

    Flow flow = new Flow("q");
    while (flow.settled() < count) {
      flow.settle(flow.see(next(consumer)));
      if (flow.settled() % (count / 10) == 31) {
        cable.cut();
      }
    }

    sending.result();
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(reported).isEmpty();
  }

  @ParameterizedTest
  @org.junit.jupiter.params.provider.EnumSource(Way.class)
  void aSendArrivesOnceWhetherItOrItsConfirmationWasLost(Way lost) throws Exception {
    Session session = connect(cable.url()).createSession();
    send(session, QUEUE, "a");
    cable.freeze(lost);
    Background<Void> send = blocked(() -> send(session, QUEUE, "b"));
    eventually()
        .until(
            () -> cable.isHolding() && browse(QUEUE, null).size() == (lost == Way.TO_NODE ? 1 : 2));

    cable.cut();

    send.result();
    assertThat(drain(QUEUE)).containsExactly("a", "b");
  }

  /** A transaction that has moved a message from {@link #QUEUE} to "out", and is not committed. */
  private Session forward() throws JMSException {
    send(QUEUE, "order");
    Session session = connect(cable.url()).createSession(Session.SESSION_TRANSACTED);
    try (MessageConsumer consumer = session.createConsumer(QUEUE)) {
      send(session, queue("out"), text(next(consumer)));
    }
    return session;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWhoseAnswerWasLostSucceeds(boolean restarted) throws Exception {
    Session session = forward();
    cable.freeze(Way.TO_CLIENT);
    Background<Void> commit = blocked(session::commit);
    eventually().until(() -> !browse(queue("out"), null).isEmpty());

    cable.unplug();
    if (restarted) {
      restart();
    }
    cable.mend();

    commit.result();
    assertThat(drain(queue("out"))).containsExactly("order");
    assertThat(drain(QUEUE)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatNeverArrivedIsRolledBack(boolean restarted) throws Exception {
    Session session = forward();
    cable.freeze(Way.TO_NODE);
    Background<Void> commit = blocked(session::commit);
    eventually().until(cable::isHolding);

    cable.unplug();
    if (restarted) {
      restart();
    }
    cable.mend();

    assertThat(commit.failure()).isInstanceOf(TransactionRolledBackException.class);
    assertThat(drain(queue("out"))).isEmpty();
    assertThat(drain(QUEUE)).containsExactly("order*");
  }

  @Test
  void aTransactionThatSpansAReconnectIsRolledBackWholeAndTheNextWorks() throws Exception {
    Connection connection = connect(cable.url());
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    send(session, QUEUE, "before");
    cutAndAwaitReturn(connection);
    send(session, QUEUE, "after");

    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
    send(session, QUEUE, "next");
    session.commit();

    assertThat(drain(QUEUE)).containsExactly("next");
  }

  @Test
  void anAcknowledgementFromBeforeAReconnectSettlesNoOtherMessage() throws Exception {
    send(QUEUE, "old");
    Connection connection = connect(cable.url(), "consumerWindowSize=0");
    MessageConsumer consumer = connection.createSession(101).createConsumer(QUEUE);
    Message old = next(consumer);
    cutAndAwaitReturn(connection);
    assertThat(drain(QUEUE)).containsExactly("old*");
    send(QUEUE, "new");
    assertThat(text(next(consumer))).isEqualTo("new");

    old.acknowledge();
    connection.close();

    assertThat(drain(QUEUE)).containsExactly("new*");
  }

  @Test
  void aMessageThatIsAcknowledgedAfterAReconnectIsNotSeenAgain() throws Exception {
    send(QUEUE, "a", "b");
    Connection connection = connect(cable.url());
    MessageConsumer consumer =
        connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE);
    Message first = next(consumer);
    cutAndAwaitReturn(connection);

    first.acknowledge();

    assertThat(text(next(consumer))).isEqualTo("b");
    connection.close();
    assertThat(drain(QUEUE)).containsExactly("b*");
  }

  @Test
  void aBlockingAcknowledgementWaitsForTheNodeAndTellsIfItWasLost() throws Exception {
    send(QUEUE, "a");
    Message message =
        next(
            connect(cable.url(), "blockOnAcknowledge=true")
                .createSession(Session.CLIENT_ACKNOWLEDGE)
                .createConsumer(QUEUE));
    cable.freeze(Way.TO_NODE);
    Background<Void> acknowledge = blocked(message::acknowledge);

    cable.unplug();

    assertThat(acknowledge.failure())
        .isInstanceOf(jakarta.jms.IllegalStateException.class)
        .hasMessageContaining("may come again");
    assertThat(text(next(session().createConsumer(QUEUE)))).isEqualTo("a");
  }

  @Test
  void aTemporaryQueueKeepsItsMessagesThroughAnOutage() throws Exception {
    Session session = connect(cable.url()).createSession();
    TemporaryQueue replies = session.createTemporaryQueue();

    cable.unplug();
    send(replies, "meanwhile");
    cable.mend();

    assertThat(text(next(session.createConsumer(replies)))).isEqualTo("meanwhile");
  }
}
