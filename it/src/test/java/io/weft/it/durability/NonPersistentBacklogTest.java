package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import io.weft.it.link.HelloLog;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

/** Non-persistent backlogs of many times the node's {@code memoryLimit}. */
class NonPersistentBacklogTest extends DurableFixture {
  private static final String SMALL = "memoryLimit=256k";
  private static final int COUNT = 3000;

  private static String body(int number) {
    return number + " " + "x".repeat(number % 100 == 0 ? 300_000 : number % 2000);
  }

  private static MessageProducer producer(Session session, Destination to) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    return producer;
  }

  private static void sendAll(Session session, MessageProducer producer) throws JMSException {
    for (int i = 0; i < COUNT; i++) {
      producer.send(session.createTextMessage(body(i)));
    }
  }

  private static void receiveAll(MessageConsumer consumer) throws JMSException {
    for (int i = 0; i < COUNT; i++) {
      assertThat(text(next(consumer)).equals(body(i)))
          .as("message %d is the next, and whole", i)
          .isTrue();
    }
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void absentSubscribersDoNotBlockThePublisher() throws Exception {
    start(SMALL);
    Session session = session();
    session.createSharedDurableConsumer(TOPIC, "a").close();
    session.createSharedDurableConsumer(TOPIC, "b").close();

    sendAll(session, producer(session, TOPIC));

    receiveAll(session.createSharedDurableConsumer(TOPIC, "a"));
    receiveAll(session.createSharedDurableConsumer(TOPIC, "b"));
  }

  @Test
  void itKeepsItsOrderAmongPersistentMessages() throws Exception {
    start(SMALL);
    Session session = connect(url()).createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(QUEUE);
    for (int i = 0; i < COUNT; i++) {
      producer.setDeliveryMode(i % 7 < 3 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
      producer.send(session.createTextMessage(body(i)));
      if (i % 100 == 99) {
        session.commit();
      }
    }

    assertThat(browse(QUEUE, null)).hasSize(COUNT);
    receiveAll(session().createConsumer(QUEUE));
  }

  @Test
  void poisonMessagesAllReachDlqAndBlockNoOtherQueue() throws Exception {
    start(SMALL, "maxDeliveryAttempts=1");
    Session session = session();
    sendAll(session, producer(session, QUEUE));
    Session failing = connect(url()).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = failing.createConsumer(QUEUE);
    for (int i = 0; i < COUNT; i++) {
      next(consumer);
    }
    failing.rollback();

    sendAll(session, producer(session, queue("other")));
    receiveAll(session.createConsumer(queue("other")));
    receiveAll(session.createConsumer(queue("DLQ")));
  }

  @Test
  void expiredOnesAllReachExpiryQueue() throws Exception {
    start(SMALL);
    Session session = session();
    MessageProducer producer = producer(session, QUEUE);
    producer.setTimeToLive(1);

    sendAll(session, producer);

    receiveAll(session.createConsumer(queue("ExpiryQueue")));
  }

  @Test
  void aQueueIsFullAtSpillLimitAndTheLogSaysSoOnce() throws Exception {
    start(SMALL, "spillLimit=1m");
    try (HelloLog log = new HelloLog("io.weft.node")) {
      Session session = connect(url(), "sendTimeout=6000").createSession();

      assertThatThrownBy(() -> sendAll(session, producer(session, QUEUE)))
          .isInstanceOf(ResourceAllocationException.class);

      eventually().until(() -> !log.lines().isEmpty());
      assertThat(log.lines())
          .singleElement()
          .asString()
          .contains("WARNING Senders wait", "queue \"q\"", "spillLimit");
      sendAll(session, producer(session, session.createTopic("unheard")));
    }
  }

  @Test
  void withoutAFolderDeadLettersWaitInTheirQueueUntilDlqHasRoom() throws Exception {
    try (TestNode node = TestNode.start("tcp", SMALL, "maxDeliveryAttempts=1")) {
      Connection connection = connect(node.factory());
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      Session sending = connection.createSession();
      MessageConsumer consumer = session.createConsumer(QUEUE);
      int count = 20;
      for (int i = 0; i < count; i++) {
        producer(sending, QUEUE).send(sending.createTextMessage(i + " ".repeat(10_000)));
        next(consumer);
        session.rollback();
      }

      MessageConsumer other = sending.createConsumer(queue("other"));
      for (int i = 0; i < 100; i++) {
        producer(sending, queue("other")).send(sending.createTextMessage(" ".repeat(10_000)));
        next(other);
      }
      assertThat(consumer.receiveNoWait()).isNull();
      MessageConsumer dead = sending.createConsumer(queue("DLQ"));
      for (int i = 0; i < count; i++) {
        assertThat(text(next(dead)).strip()).isEqualTo("" + i);
      }
    }
  }

  @Test
  void deadLettersEvictNoneOfTheApplicationsDuplicateIds() throws Exception {
    start("idCacheSize=2", "maxDeliveryAttempts=1");
    Session session = session();
    sendWith(session, QUEUE, "first", "_AMQ_DUPL_ID", "once");
    Session failing = connect(url()).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer subscriber = failing.createConsumer(TOPIC);
    MessageConsumer dead = session.createConsumer(queue("DLQ"));
    for (int i = 0; i < 5; i++) {
      send(session, TOPIC, "poison");
      next(subscriber);
      failing.rollback();
      next(dead);
    }
    restart();

    sendWith(session(), QUEUE, "again", "_AMQ_DUPL_ID", "once");

    assertThat(drain(QUEUE)).containsExactly("first");
  }
}
