package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.Cable;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import io.weft.jms.session.JmsConnection;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Closing from another thread, and time-outs, while something is wrong with the link or the disk.
 */
@Tag("waiting")
class CloseDuringFaultTest extends DurableFixture {
  private static final String LARGE = "x".repeat(1 << 20);

  @Test
  void aCommitOfNothingDoesNotWaitForALink() throws Exception {
    start();
    Session session =
        connect(url(), "reconnectAttempts=-1").createSession(Session.SESSION_TRANSACTED);
    stop();

    assertThatCode(session::commit).doesNotThrowAnyException();
  }

  @Test
  void closingASessionEndsACommitThatWaitsForALink() throws Exception {
    start();
    Connection connection = connect(url(), "reconnectAttempts=-1");
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    // A plain subscriber's message is the only work that a lost link does not undo.
    MessageConsumer subscriber = session.createConsumer(TOPIC);
    send(TOPIC, "news");
    next(subscriber);
    stop();
    // A rollback returns only once the client has seen that the link is gone.
    session.rollback();
    next(subscriber);
    Background<Void> commit = blocked(session::commit);

    session.close();

    assertThat(commit.failure()).isInstanceOf(TransactionRolledBackException.class);
  }

  @Test
  void aCommitThatWaitsForTheDiskNeverCommitsTheSessionThatTookItsPlace() throws Exception {
    start("diskLimit=1m");
    Connection connection = connect(url(), "diskFullTimeout=" + TestNode.PATIENCE_MILLIS);
    Session first = connection.createSession(Session.SESSION_TRANSACTED);
    send(first, QUEUE, LARGE);
    Background<Void> commit = blocked(first::commit);

    first.close();
    send(connection.createSession(Session.SESSION_TRANSACTED), QUEUE, "uncommitted");

    assertThat(commit.failure()).isInstanceOf(TransactionRolledBackException.class);
    assertThat(drain(QUEUE)).isEmpty();
  }

  @Test
  void closingASessionOnAFullDiskStillEndsItsSendAtTheTimeOut() throws Exception {
    start("diskLimit=1m");
    Session session = connect(url(), "diskFullTimeout=1500").createSession();
    Background<Void> send =
        Background.blockedIn(
            "awaitConfirmation",
            () -> {
              send(session, QUEUE, LARGE);
              return null;
            });

    session.close();

    assertThat(send.failure()).isInstanceOf(ResourceAllocationException.class);
  }

  @Test
  void anAsynchronousSendIsStillReportedWhileItsConnectionWaitsForAListener() throws Exception {
    start();
    Connection connection = connect(url());
    Session sending = connection.createSession();
    MessageProducer producer = sending.createProducer(TOPIC);
    CountDownLatch inside = new CountDownLatch(1);
    CompletableFuture<Void> leave = new CompletableFuture<>();
    connection
        .createSession()
        .createConsumer(QUEUE)
        .setMessageListener(
            message -> {
              inside.countDown();
              leave.join();
            });
    send(QUEUE, "holds the listener");
    inside.await();
    Background<Void> close = blocked(connection::close);
    CompletableFuture<Message> completed = new CompletableFuture<>();
    producer.send(
        sending.createMessage(),
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            completed.complete(message);
          }

          @Override
          public void onException(Message message, Exception exception) {
            completed.completeExceptionally(exception);
          }
        });
    leave.complete(null);
    close.result();

    assertThat(completed).isCompleted();
  }

  private static void sendUnconfirmed(Connection connection, Cable cable) throws Exception {
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(QUEUE);
    producer.send(session.createTextMessage("confirmed"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    cable.freezeAll();
    for (int i = 0; i < 20; i++) {
      producer.send(session.createMessage());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closeReleasesEverythingAndThenTellsOfTheSendsThatItDropped(boolean pooled) throws Exception {
    start();
    Cable cable = cable();
    WeftConnectionFactory factory = factory(cable.url());
    Connection connection =
        connect(pooled ? own(new WeftPooledConnectionFactory(factory)) : factory);
    sendUnconfirmed(connection, cable);
    cable.unplug();

    assertThatThrownBy(connection::close)
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("not confirmed 20 of");
    assertThat(((JmsConnection) connection).provider().counters().hasEnded()).isTrue();
    assertThatCode(connection::close).doesNotThrowAnyException();
  }

  @Test
  void closeDoesNotThrowAtAnApplicationThatHasHeardOfTheFailure() throws Exception {
    start();
    Cable cable = cable();
    Connection connection = connect(cable.url(), "reconnectAttempts=0");
    sendUnconfirmed(connection, cable);
    cable.unplug();
    reported.take();

    assertThatCode(connection::close).doesNotThrowAnyException();
  }

  /** Has no exception listener, and fails for good with its first link. */
  private XAConnection connectUnheard(Cable cable) throws JMSException {
    XAConnection connection = own(factory(cable.url(), "reconnectAttempts=0").createXAConnection());
    connection.start();
    return connection;
  }

  private static void failWithUnconfirmed(Connection connection, Cable cable) throws Exception {
    sendUnconfirmed(connection, cable);
    cable.unplug();
    eventually().until(() -> !((JmsConnection) connection).isUsable());
  }

  @Test
  void closeDoesNotThrowAtAnApplicationWhoseCallHasFailed() throws Exception {
    start();
    Cable cable = cable();
    Connection connection = connectUnheard(cable);
    failWithUnconfirmed(connection, cable);
    assertThatThrownBy(connection::createSession).isInstanceOf(JMSException.class);

    assertThatCode(connection::close).doesNotThrowAnyException();
  }

  @Test
  void closeThrowsIfOnlyAConnectionConsumersThreadHasSeenTheFailure() throws Exception {
    start();
    Cable cable = cable();
    Connection connection = connectUnheard(cable);
    connection.createConnectionConsumer(
        TOPIC,
        null,
        () -> {
          throw new JMSException("No message is expected");
        },
        1);
    failWithUnconfirmed(connection, cable);
    eventually()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("weft-connection-consumer")));

    assertThatThrownBy(connection::close).hasMessageContaining("not confirmed 20 of");
  }

  @Test
  void closeThrowsIfOnlyATransactionManagerHasSeenTheFailure() throws Exception {
    start();
    Cable cable = cable();
    XAConnection connection = connectUnheard(cable);
    XAResource xa = connection.createXASession().getXAResource();
    failWithUnconfirmed(connection, cable);
    assertThatThrownBy(() -> xa.recover(XAResource.TMSTARTRSCAN)).isInstanceOf(XAException.class);

    assertThatThrownBy(connection::close).hasMessageContaining("not confirmed 20 of");
  }

  @Test
  void closeThrowsThoughItEndsAnotherThreadsCallWithAnException() throws Exception {
    start();
    Cable cable = cable();
    Connection connection = connect(cable.url(), "reconnectAttempts=-1");
    Session other = connection.createSession();
    sendUnconfirmed(connection, cable);
    cable.unplug();
    Background<Void> call = blocked(other::createTemporaryQueue);

    assertThatThrownBy(connection::close).hasMessageContaining("not confirmed 20 of");
    assertThat(call.failure()).hasMessageContaining("closed");
  }

  @Test
  void aSendThatWaitsLongIsLoggedWithItsCause() throws Exception {
    start("diskLimit=1m");
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    Logger log = Logger.getLogger("io.weft.jms");
    log.setFilter(
        line -> !line.getMessage().contains("long-wait") || !lines.add(line.getMessage()));
    own(() -> log.setFilter(null));
    Session session = connect(url(), "diskFullTimeout=6000").createSession();

    assertThatThrownBy(() -> send(session, TestNode.queue("long-wait"), LARGE))
        .isInstanceOf(ResourceAllocationException.class);
    assertThat(lines).singleElement().asString().contains("has waited", "diskLimit");
  }
}
