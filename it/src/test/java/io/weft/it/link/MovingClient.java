package io.weft.it.link;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.weft.core.protocol.BranchId;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.function.Executable;

/**
 * A connection that is busy all the time, and that holds all that a reconnect would disturb. It
 * checks that a move to another transport leaves no trace.
 */
public final class MovingClient implements AutoCloseable {
  private static final int IN_FLIGHT = 8;
  private static final int LARGE = 300_000;

  private final String name;
  private final XAConnection connection;
  private final List<JMSException> failures = new CopyOnWriteArrayList<>();
  private final List<Background<Void>> threads = new ArrayList<>();
  private final List<AtomicInteger> progress = new ArrayList<>();
  private final List<Executable> checksAfterMove = new ArrayList<>();
  private volatile boolean stopping;

  /** The seed chooses the messages' sizes, and names the destinations and the client id. */
  public MovingClient(WeftConnectionFactory factory, int seed) throws Exception {
    name = "moving-" + seed;
    connection = factory.createXAConnection();
    connection.setClientID(name);
    connection.setExceptionListener(failures::add);
    connection.start();
    holdTransaction();
    holdBranch();
    holdUnacknowledged();
    stream(queue(name + "-acknowledged"), Session.CLIENT_ACKNOWLEDGE, seed);
    stream(queue(name + "-transacted"), Session.SESSION_TRANSACTED, seed + 1);
    stream(topic(name), Session.AUTO_ACKNOWLEDGE, seed + 2);
  }

  public String transport() {
    return ((WeftConnection) connection).getTransport();
  }

  private void holdTransaction() throws JMSException {
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    Queue temporary = session.createTemporaryQueue();
    MessageProducer producer = session.createProducer(temporary);
    MessageConsumer consumer = session.createConsumer(temporary);
    producer.send(session.createTextMessage("before"));
    session.commit();
    assertThat(next(consumer).getBody(String.class)).isEqualTo("before");
    producer.send(session.createTextMessage("across"));
    checksAfterMove.add(
        () -> {
          session.commit();
          assertThat(next(consumer).getBody(String.class)).isEqualTo("across");
        });
  }

  private void holdBranch() throws Exception {
    XASession session = connection.createXASession();
    XAResource resource = session.getXAResource();
    Xid xid = new BranchId(1, HexFormat.of().formatHex(name.getBytes(StandardCharsets.UTF_8)), "");
    Queue queue = queue(name + "-xa");
    resource.start(xid, XAResource.TMNOFLAGS);
    session.createProducer(queue).send(session.createTextMessage("across"));
    checksAfterMove.add(
        () -> {
          resource.end(xid, XAResource.TMSUCCESS);
          resource.prepare(xid);
          resource.commit(xid, false);
          next(connection.createSession().createConsumer(queue));
        });
  }

  private void holdUnacknowledged() throws JMSException {
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = queue(name + "-held");
    MessageProducer producer = session.createProducer(queue);
    MessageConsumer consumer = session.createConsumer(queue);
    producer.send(session.createTextMessage("before"));
    Message held = next(consumer);
    checksAfterMove.add(
        () -> {
          held.acknowledge();
          producer.send(session.createTextMessage("after"));
          assertThat(next(consumer).getBody(String.class)).isEqualTo("after");
        });
  }

  private void stream(Destination destination, int mode, int seed) throws JMSException {
    Session sending = connection.createSession(mode);
    Session receiving = connection.createSession(mode);
    MessageProducer producer = sending.createProducer(destination);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    MessageConsumer consumer = receiving.createConsumer(destination);
    Semaphore room = new Semaphore(IN_FLIGHT);
    AtomicInteger received = new AtomicInteger();
    progress.add(received);
    threads.add(Background.start(() -> send(sending, producer, room, new Random(seed))));
    threads.add(
        Background.start(() -> receive(receiving, consumer, room, new Random(seed), received)));
  }

  private Void send(Session session, MessageProducer producer, Semaphore room, Random bodies)
      throws Exception {
    for (boolean last = false; !last; ) {
      room.acquire();
      last = stopping;
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(nextBody(bodies));
      message.setBooleanProperty("last", last);
      producer.send(message);
      if (session.getTransacted()) {
        session.commit();
      }
    }
    return null;
  }

  private static Void receive(
      Session session, MessageConsumer consumer, Semaphore room, Random bodies, AtomicInteger count)
      throws JMSException {
    for (boolean last = false; !last; ) {
      Message message = next(consumer);
      assertThat(Arrays.equals(message.getBody(byte[].class), nextBody(bodies)))
          .as("message %s is the next, and whole", count)
          .isTrue();
      last = message.getBooleanProperty("last");
      if (session.getTransacted()) {
        session.commit();
      } else if (count.get() % 3 == 0) {
        message.acknowledge();
      }
      count.incrementAndGet();
      room.release();
    }
    return null;
  }

  private static byte[] nextBody(Random random) {
    byte[] body = new byte[1 + random.nextInt(random.nextInt(16) == 0 ? LARGE : 2000)];
    for (int i = 0; i < body.length; i += 100) {
      body[i] = (byte) random.nextInt();
    }
    return body;
  }

  private static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).isNotNull();
    assertThat(message.getJMSRedelivered()).isFalse();
    assertThat(message.getIntProperty("JMSXDeliveryCount")).isOne();
    assertThat(message.propertyExists("JMS_WeftMissed")).isFalse();
    return message;
  }

  /** Waits until each stream has carried more than can have been under way. */
  public void awaitTraffic() {
    for (AtomicInteger received : progress) {
      int goal = received.get() + 2 * IN_FLIGHT;
      awaitUnlessFailed(() -> received.get() > goal);
    }
  }

  /** Waits for the move, and for traffic after it. Then it stops, and checks all. */
  public void assertMovesUnnoticedTo(String scheme) throws Exception {
    awaitUnlessFailed(() -> transport().equals(scheme));
    awaitTraffic();
    stopping = true;
    for (Background<Void> thread : threads) {
      thread.result();
    }
    assertAll(checksAfterMove);
    assertThat(failures).isEmpty();
    assertThat(transport()).isEqualTo(scheme);
  }

  private void awaitUnlessFailed(BooleanSupplier condition) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMillis(2 * PATIENCE_MILLIS))
        .until(
            () -> {
              for (Background<Void> thread : threads) {
                if (thread.isDone()) {
                  thread.result();
                }
              }
              return condition.getAsBoolean();
            });
  }

  @Override
  public void close() throws JMSException {
    threads.forEach(Background::interrupt);
    connection.close();
  }
}
