package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The facilities for application servers. */
class ConnectionConsumerTest extends OverEveryScheme {
  private final Inbox<String> heard = new Inbox<>();

  /** What a pool's sessions do with a message. */
  private interface Work {
    void handle(Session in, Message message) throws Exception;
  }

  @OnQueueAndTopic
  void aPoolsSessionsGetEachSelectedMessageOnce(Destination destination) throws Exception {
    Connection server = connect();
    ServerSessionPool pool = pool(server, 3, Session.AUTO_ACKNOWLEDGE, (in, message) -> {});
    ConnectionConsumer consumer =
        server.createConnectionConsumer(destination, "unwanted IS NULL", pool, 5);

    sender.send(destination, message("left", "unwanted", true));
    send(destination, numbers(60));

    assertThat(consumer.getServerSessionPool()).isSameAs(pool);
    assertThat(heard.next(60))
        .containsExactlyInAnyOrderElementsOf(numbers(60).stream().map(n -> n + "#1").toList());
    server.close();
    assertThat(heard.rest()).isEmpty();
    assertThat(drain(QUEUE)).isEqualTo(destination == QUEUE ? List.of("left") : List.of());
  }

  @OnQueueAndTopic
  void aTransactedSessionCommitsOrRollsBackWhatItWasGiven(Destination destination)
      throws Exception {
    Queue out = session.createQueue("out");
    Connection server = connect();
    Work work =
        (in, message) -> {
          in.createProducer(out).send(in.createTextMessage(delivery(message)));
          if (message.getJMSRedelivered()) {
            in.commit();
          } else {
            in.rollback();
          }
        };
    server.createConnectionConsumer(
        destination, null, pool(server, 2, Session.SESSION_TRANSACTED, work), 1);

    send(destination, "a", "b");

    assertThat(heard.next(4)).containsExactlyInAnyOrder("a#1", "a#2", "b#1", "b#2");
    server.close();
    assertThat(drain(out)).containsExactlyInAnyOrder("a#2", "b#2");
    assertThat(drain(QUEUE)).isEmpty();
  }

  @Test
  @NodeWith("maxDeliveryAttempts=2")
  void aListenerThatThrowsGetsTheMessageAgainUpToTheLimit() throws Exception {
    Work work =
        (in, message) -> {
          throw new IllegalArgumentException("thrown on purpose");
        };
    connection.createConnectionConsumer(
        QUEUE, null, pool(connection, 1, Session.AUTO_ACKNOWLEDGE, work), 1);

    send(QUEUE, "a");

    assertThat(heard.next(2)).containsExactly("a#1", "a#2");
    assertThat(receive(session.createConsumer(DLQ), 1)).containsExactly("a");
  }

  @Test
  void sessionsOfAPoolWorkAtTheSameTime() throws Exception {
    CyclicBarrier both = new CyclicBarrier(2);
    Work work = (in, message) -> both.await(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    connection.createConnectionConsumer(
        QUEUE, null, pool(connection, 2, Session.AUTO_ACKNOWLEDGE, work), 1);

    send(QUEUE, "a", "b");

    assertThat(heard.next(2)).containsExactlyInAnyOrder("a#1", "b#1");
  }

  @Test
  void aClosedConnectionConsumerTakesNoMore() throws Exception {
    ServerSessionPool pool = pool(connection, 1, Session.AUTO_ACKNOWLEDGE, (in, message) -> {});
    ConnectionConsumer consumer = connection.createConnectionConsumer(QUEUE, null, pool, 1);
    send(QUEUE, "a");
    assertThat(heard.next()).isEqualTo("a#1");
    // The session is free again once it has acknowledged.
    pool.getServerSession();

    consumer.close();
    send(QUEUE, "b");

    assertThat(drain(QUEUE)).containsExactly("b");
  }

  @Test
  void eachKindOfNamedSubscriptionFeedsAPool() throws Exception {
    Connection server = connect("clientID=server");
    Session own = server.createSession();
    own.createDurableConsumer(TOPIC, "durable").close();
    own.createSharedDurableConsumer(TOPIC, "both").close();
    send(TOPIC, "early");
    ServerSessionPool pool = pool(server, 2, Session.AUTO_ACKNOWLEDGE, (in, message) -> {});

    server.createDurableConnectionConsumer(TOPIC, "durable", null, pool, 1);
    server.createSharedDurableConnectionConsumer(TOPIC, "both", null, pool, 1);
    server.createSharedConnectionConsumer(TOPIC, "shared", null, pool, 1);
    send(TOPIC, "late");

    assertThat(heard.next(5))
        .containsExactlyInAnyOrder("early#1", "early#1", "late#1", "late#1", "late#1");
  }

  /** A pool that waits for a free session, and runs each on a new thread. */
  private ServerSessionPool pool(Connection on, int size, int mode, Work work) throws JMSException {
    BlockingQueue<ServerSession> free = new LinkedBlockingQueue<>();
    for (int i = 0; i < size; i++) {
      Session pooled = on.createSession(mode);
      pooled.setMessageListener(
          listener(
              message -> {
                try {
                  work.handle(pooled, message);
                } finally {
                  heard.add(delivery(message));
                }
              }));
      free.add(new PooledSession(pooled, free));
    }
    return () -> {
      try {
        return free.take();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new JMSException("Interrupted while waiting for a session");
      }
    };
  }

  private record PooledSession(Session getSession, BlockingQueue<ServerSession> free)
      implements ServerSession {
    @Override
    public void start() {
      Background.start(
          () -> {
            getSession.run();
            return free.add(this);
          });
    }
  }
}
