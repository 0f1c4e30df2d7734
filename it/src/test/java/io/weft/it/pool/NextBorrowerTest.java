package io.weft.it.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnection;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueConnection;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TopicConnection;
import jakarta.jms.XAConnection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What one borrower leaves behind, the next must not find. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
class NextBorrowerTest extends PoolFixture {
  @Parameter String scheme;

  @Override
  String scheme() {
    return scheme;
  }

  private void giveBack(Connection connection) throws JMSException {
    Set<Thread> link = links();
    connection.close();
    assertThat(pool.getIdleConnections()).isOne();
    assertThat(links()).hasSize(1).isEqualTo(link);
  }

  @Test
  void aSendOnEachOfManyLoansUsesOneLinkAndKeepsItsOrder() throws Exception {
    pool.createConnection().close();
    Set<Thread> link = links();
    for (int i = 0; i < 200; i++) {
      try (Connection connection = pool.createConnection();
          Session session = connection.createSession();
          MessageProducer producer = session.createProducer(QUEUE)) {
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        producer.send(session.createTextMessage("m" + i));
      }
    }

    for (int i = 0; i < 200; i++) {
      assertThat(receive()).isEqualTo("m" + i);
    }
    assertThat(links()).hasSize(1).isEqualTo(link);
  }

  @Test
  void aConsumerAndAListenerThatWereLeftOpenTakeNothingMore() throws Exception {
    List<Message> heard = new CopyOnWriteArrayList<>();
    Connection first = pool.createConnection();
    first.createSession().createConsumer(QUEUE);
    first.createSession().createConsumer(QUEUE).setMessageListener(heard::add);
    first.start();
    giveBack(first);

    send("a");
    send("b");

    assertThat(List.of(receive(), receive())).containsExactly("a", "b");
    assertThat(heard).isEmpty();
  }

  @Test
  void anUnacknowledgedMessageComesAgain() throws Exception {
    send("a");
    Connection first = pool.createConnection();
    first.start();
    Message message =
        first
            .createSession(Session.CLIENT_ACKNOWLEDGE)
            .createConsumer(QUEUE)
            .receive(PATIENCE.toMillis());
    giveBack(first);

    assertThatThrownBy(message::acknowledge).isInstanceOf(IllegalStateException.class);
    try (JMSContext next = pool.createContext()) {
      assertThat(next.createConsumer(QUEUE).receive(PATIENCE.toMillis()).getJMSRedelivered())
          .isTrue();
    }
  }

  @Test
  void anOpenTransactionIsRolledBack() throws Exception {
    send("received");
    Connection first = pool.createConnection();
    first.start();
    Session session = first.createSession(Session.SESSION_TRANSACTED);
    assertThat(session.createConsumer(QUEUE).receive(PATIENCE.toMillis())).isNotNull();
    session.createProducer(QUEUE).send(session.createTextMessage("uncommitted"));
    giveBack(first);

    try (JMSContext next = pool.createContext(JMSContext.SESSION_TRANSACTED)) {
      next.createProducer().send(QUEUE, "committed");
      next.commit();
    }

    assertThat(List.of(receive(), receive())).containsExactly("received", "committed");
  }

  @Test
  void temporaryDestinationsAreDeletedEvenWithConsumersAndMessages() throws Exception {
    Connection first = pool.createConnection();
    Session session = first.createSession();
    TemporaryQueue queue = session.createTemporaryQueue();
    TemporaryTopic topic = session.createTemporaryTopic();
    for (Destination each : List.of(queue, topic)) {
      session.createConsumer(each);
      session.createProducer(each).send(session.createMessage());
    }
    giveBack(first);

    try (Connection next = pool.createConnection()) {
      Session fresh = next.createSession();
      for (Destination each : List.of(queue, topic)) {
        assertThatThrownBy(() -> fresh.createConsumer(each))
            .isInstanceOf(InvalidDestinationException.class);
        assertThatThrownBy(() -> fresh.createProducer(each).send(fresh.createMessage()))
            .isInstanceOf(InvalidDestinationException.class);
      }
    }
  }

  @Test
  void theNextConnectionIsStoppedAndHasNoExceptionListener() throws Exception {
    send("a");
    Connection first = pool.createConnection();
    first.setExceptionListener(failure -> {});
    first.start();
    giveBack(first);

    try (Connection next = pool.createConnection()) {
      assertThat(next.getExceptionListener()).isNull();
      MessageConsumer consumer = next.createSession().createConsumer(QUEUE);
      assertThat(consumer.receiveNoWait()).isNull();
      next.start();
      assertThat(consumer.receive(PATIENCE.toMillis())).isNotNull();
    }
  }

  @Test
  void aBorrowerMaySetAClientIdWhichEndsWithItsLoan() throws Exception {
    send("so that the link has been used");
    for (int i = 0; i < 2; i++) {
      try (Connection connection = pool.createConnection()) {
        assertThat(connection.getClientID()).isNull();
        connection.setClientID("billing");
        connection.createSession().createDurableConsumer(TestNode.topic("prices"), "all");
      }
    }

    try (Connection elsewhere = node.factory().createConnection()) {
      elsewhere.setClientID("billing");
    }
  }

  @Test
  void theClientIdOfTheUrlStaysWithTheLink() throws Exception {
    pool.setConnectionFactory(node.factory("clientID=billing"));
    giveBack(pool.createConnection());

    try (Connection next = pool.createConnection()) {
      assertThat(next.getClientID()).isEqualTo("billing");
    }
  }

  @Test
  void anXaSessionIsRefusedSinceItsBranchCouldOutliveTheLoan() throws Exception {
    try (XAConnection connection = (XAConnection) pool.createConnection()) {
      assertThatThrownBy(connection::createXASession).hasMessageContaining("no XA sessions");
    }
  }

  @Test
  void aClosedConnectionAndAllThatItMadeAreDeadWhileAnotherHasTheLink() throws Exception {
    WeftConnection old = (WeftConnection) pool.createConnection();
    Session session = old.createSession(Session.SESSION_TRANSACTED);
    Message message = session.createMessage();
    MessageProducer producer = session.createProducer(QUEUE);
    MessageConsumer consumer = session.createConsumer(QUEUE);
    QueueBrowser browser = session.createBrowser(QUEUE);
    TemporaryQueue temporary = session.createTemporaryQueue();
    giveBack(old);

    try (WeftConnection next = (WeftConnection) pool.createConnection()) {
      for (ThrowingCallable use :
          List.<ThrowingCallable>of(
              old::createSession,
              old::start,
              old::stop,
              () -> old.setClientID("late"),
              () -> old.setExceptionListener(failure -> {}),
              session::commit,
              () -> producer.send(message),
              consumer::receiveNoWait,
              browser::getEnumeration,
              temporary::delete)) {
        assertThatThrownBy(use).isInstanceOf(IllegalStateException.class);
      }
      consumer.close();
      session.close();
      old.close();

      assertThat(old.isUsable()).isFalse();
      assertThat(next.isUsable()).isTrue();
      assertThat(next.getTransport()).isEqualTo(scheme);
      assertThat(pool.getActiveConnections()).isOne();
      assertThat(pool.getIdleConnections()).isZero();
    }
  }

  @Test
  void oneLinkServesQueueAndTopicConnectionsInTurn() throws Exception {
    QueueConnection queues = pool.createQueueConnection();
    assertThatThrownBy(
            () -> queues.createDurableConnectionConsumer(TestNode.topic("t"), "s", null, null, 1))
        .isInstanceOf(IllegalStateException.class);
    giveBack(queues);

    TopicConnection topics = pool.createTopicConnection();
    assertThat(topics.createTopicSession(false, Session.AUTO_ACKNOWLEDGE).createTopic("t"))
        .isNotNull();
    giveBack(topics);
  }

  @Test
  void aLinkComesBackWithTheLastContextThatSharesIt() {
    JMSContext first = pool.createContext();
    JMSContext second = first.createContext(JMSContext.CLIENT_ACKNOWLEDGE);

    first.close();
    assertThat(pool.getActiveConnections()).isOne();
    second.close();
    assertThat(pool.getIdleConnections()).isOne();
  }
}
