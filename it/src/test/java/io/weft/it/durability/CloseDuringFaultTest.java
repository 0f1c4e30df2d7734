package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/**
 * Closing from another thread, and time-outs, while something is wrong with the link or the disk.
 */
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
}
