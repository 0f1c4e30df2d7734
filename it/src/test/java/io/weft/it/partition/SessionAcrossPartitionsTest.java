package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.client.Provider;
import io.weft.core.protocol.Request;
import io.weft.it.TestNode;
import io.weft.jms.spi.Containers;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One session whose destinations are in different partitions. */
class SessionAcrossPartitionsTest extends ProxiedPartitions {
  private static final Queue ALL = TestNode.queue("*.work");

  private static String[] numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(number -> prefix + number).toArray(String[]::new);
  }

  @Test
  void aConnectionLinksOnlyToWhatItUsesAndLocatesAnAddressOnce() throws Exception {
    Connection connection = connect();
    send(connection.createSession(), TWO, "a", "b");
    send(connection.createSession(), TWO, "c");

    assertThat(proxy.links()).containsExactly(0, 2);
    assertThat(proxy.count(Request.Locate.class)).isOne();
    assertThat(drain(TWO)).containsExactly("a", "b", "c");
  }

  @Test
  void listenersRunOneAtATimeAndEachQueueKeepsItsOrder() throws Exception {
    Session session = connect().createSession();
    List<String> seen = new CopyOnWriteArrayList<>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    for (Queue queue : List.of(ZERO, ONE, TWO)) {
      send(onlooker, queue, numbered(queue.getQueueName(), 30));
      session
          .createConsumer(queue)
          .setMessageListener(
              message -> {
                threads.add(Thread.currentThread());
                seen.add(textOf(message));
              });
    }

    eventually().until(() -> seen.size() == 90);
    assertThat(threads).hasSize(1);
    for (Queue queue : List.of(ZERO, ONE, TWO)) {
      String name = queue.getQueueName();
      assertThat(seen)
          .filteredOn(text -> text.startsWith(name))
          .containsExactly(numbered(name, 30));
    }
  }

  private static String textOf(Message message) {
    try {
      return message.getBody(String.class);
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aCompletionWaitsForAnEarlierSendToAPartitionThatIsOutOfReach() throws Exception {
    Session session = connect().createSession();
    MessageProducer producer = session.createProducer(null);
    List<String> completed = new CopyOnWriteArrayList<>();
    CompletionListener listener =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            completed.add(textOf(message));
          }

          @Override
          public void onException(Message message, Exception exception) {
            completed.add(exception.toString());
          }
        };
    send(session, ONE, "first");
    proxy.unplugAtNextSend(1);
    producer.send(ONE, session.createTextMessage("slow"), listener);
    producer.send(TWO, session.createTextMessage("quick"), listener);

    assertComes(TWO, "quick");
    assertThat(completed).isEmpty();
    proxy.mend();
    eventually().until(() -> completed.size() == 2);
    assertThat(completed).containsExactly("slow", "quick");
    assertThat(drain(ONE)).containsExactly("first", "slow");
  }

  @Test
  void aWildcardTakesFromEachPartitionAndOneAcknowledgementCoversAll() throws Exception {
    send(onlooker, ONE, numbered("a", 200));
    send(onlooker, TWO, "b");
    Session session = connect("blockOnAcknowledge=true").createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(ALL);
    List<String> texts = new ArrayList<>();
    Message last = null;
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      texts.add(textOf(next));
      last = next;
    }
    last.acknowledge();
    session.close();

    assertThat(texts).hasSize(201).containsSubsequence(numbered("a", 200)).contains("b");
    assertThat(drain(ALL)).isEmpty();
  }

  @Test
  void recoveringBringsBackWhatCameFromEachPartition() throws Exception {
    send(onlooker, ONE, "a");
    send(onlooker, TWO, "b");
    Session session = connect().createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(ALL);
    assertThat(List.of(receive(consumer), receive(consumer))).containsExactlyInAnyOrder("a", "b");

    session.recover();

    assertThat(List.of(receive(consumer), receive(consumer))).containsExactlyInAnyOrder("a", "b");
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aBrowserSeesEveryPartition() throws Exception {
    send(onlooker, ZERO, "a");
    send(onlooker, TWO, "b", "c");
    List<String> texts = new ArrayList<>();
    QueueBrowser browser = connect().createSession().createBrowser(ALL);
    for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
      texts.add(textOf((Message) all.nextElement()));
    }

    assertThat(texts).containsExactlyInAnyOrder("a", "b", "c").containsSubsequence("b", "c");
  }

  @Test
  void aClientIdNamesASubscriptionInEveryPartitionUntilItIsDeleted() throws Exception {
    Topic news = TestNode.topic("*.news");
    Session session = connect("clientID=reader").createSession();
    session.createDurableConsumer(news, "news").close();
    send(onlooker, TestNode.topic("p1.news"), "a");
    send(onlooker, TestNode.topic("p2.news"), "b");
    try (MessageConsumer consumer = session.createDurableConsumer(news, "news")) {
      assertThat(List.of(receive(consumer), receive(consumer))).containsExactlyInAnyOrder("a", "b");
    }
    send(onlooker, TestNode.topic("p2.news"), "unread");

    session.unsubscribe("news");

    assertThatThrownBy(() -> session.unsubscribe("news"))
        .isInstanceOf(InvalidDestinationException.class);
    assertThat(session.createDurableConsumer(news, "news").receiveNoWait()).isNull();
  }

  @Test
  void aPartitionOutOfReachHoldsUpOnlyWhatUsesIt() throws Exception {
    Connection connection = connect("sendTimeout=50");
    Session stuck = connection.createSession();
    MessageConsumer waiting = stuck.createConsumer(ONE);
    proxy.unplug(1);

    try (Session other = connection.createSession(Session.SESSION_TRANSACTED)) {
      send(other, TWO, "a");
      other.commit();
      assertThat(receive(other.createConsumer(TWO))).isEqualTo("a");
      other.commit();
    }
    eventually().until(() -> proxy.count(Request.Open.class) > 4);
    assertThatThrownBy(() -> send(stuck, ONE, "late"))
        .isInstanceOf(ResourceAllocationException.class);

    proxy.mend();
    send(onlooker, ONE, "b");
    assertThat(receive(waiting)).isEqualTo("b");
  }

  @Test
  void withoutALinkToTheFirstPartitionAnotherIsAsked() throws Exception {
    Session session = connect().createSession();
    proxy.unplug(0);

    send(session, TWO, "a");

    assertThat(drain(TWO)).containsExactly("a");
  }

  @Test
  void givingUpOnAPartitionFailsTheConnectionOnlyIfItHasSomethingThere() throws Exception {
    Connection connection = connect("reconnectAttempts=1");
    List<JMSException> failures = new CopyOnWriteArrayList<>();
    connection.setExceptionListener(failures::add);
    Session session = connection.createSession();
    proxy.unplug(1);

    assertThatThrownBy(() -> send(session, ONE, "lost")).hasMessageContaining("partition 1");
    send(session, TWO, "a");
    proxy.mend();
    send(session, ONE, "b");
    assertThat(receive(session.createConsumer(ONE))).isEqualTo("b");
    assertThat(failures).isEmpty();

    proxy.unplug(1);
    eventually().until(() -> failures.size() == 1);
    assertThatThrownBy(() -> send(session, TWO, "c")).hasMessageContaining("partition 1");
  }

  @Test
  void consumersFollowTheirDestinationsToOtherPartitions() throws Exception {
    Topic topic = TestNode.topic("p1.news");
    Session session = connect().createSession();
    MessageConsumer ofQueue = session.createConsumer(ONE);
    MessageConsumer ofTopic = session.createConsumer(topic);

    replaceNode(3, "[p1.#]\npartition = 2\n");

    send(onlooker, ONE, "a");
    assertThat(receive(ofQueue)).isEqualTo("a");
    eventually()
        .until(
            () -> {
              send(onlooker, topic, "b");
              return ofTopic.receiveNoWait() != null;
            });
    assertThat(proxy.links()).contains(2);
  }

  @Test
  void aWildcardFindsPartitionsThatTheNodeDidNotHave() throws Exception {
    replaceNode(1, "[#]\nmaxDeliveryAttempts = 5\n");
    MessageConsumer consumer = connect().createSession().createConsumer(ALL);
    assertThat(proxy.count(Request.Locate.class)).isZero();

    replaceNode(3, "[p2.#]\npartition = 2\n");

    send(onlooker, TWO, "a");
    assertThat(receive(consumer)).isEqualTo("a");
  }

  @Test
  void aSendThatWasRepeatedIntoATransitQueueIsNotOvertakenAfterAFailover() throws Exception {
    replaceNode(1, "[#]\nmaxDeliveryAttempts = 5\n");
    Session session = connect("sendTimeout=" + TestNode.PATIENCE_MILLIS).createSession();
    MessageProducer producer = session.createProducer(TWO);
    CompletableFuture<Message> confirmed = new CompletableFuture<>();
    send(session, TWO, "to the old node");
    proxy.unplugAtNextSend(0);
    producer.send(session.createTextMessage("a"), completing(confirmed));
    // The full queue keeps the repeated send in transit.
    replaceNode(3, "[p2.#]\npartition = 2\nmaxMessages = 2\n");
    send(onlooker, TWO, "x", "y");
    proxy.mend();
    confirmed.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    awaitRedialAfter(() -> proxy.cut(0));

    producer.send(session.createTextMessage("b"));

    assertComes(TWO, "x", "y", "a", "b");
  }

  private static CompletionListener completing(CompletableFuture<Message> outcome) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        outcome.complete(message);
      }

      @Override
      public void onException(Message message, Exception exception) {
        outcome.completeExceptionally(exception);
      }
    };
  }

  private void awaitRedialAfter(Runnable fault) {
    long before = proxy.count(Request.Open.class);
    fault.run();
    eventually().until(() -> proxy.count(Request.Open.class) > before);
  }

  @Test
  void noLocalHidesWhatReachesATopicThroughAnotherPartition() throws Exception {
    Topic news = TestNode.topic("p2.news");
    Queue both = TestNode.queue("p1.work,topic://p2.news");
    String large = "x".repeat(300_000);
    Connection connection = closing(node.factory("clientID=me").createConnection());
    connection.start();
    Session session = connection.createSession();
    List<MessageConsumer> choosy =
        List.of(
            session.createConsumer(news, null, true),
            session.createDurableConsumer(news, "s", null, true));
    MessageConsumer ofAll = session.createConsumer(news);
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);

    send(session, both, "persistent", large);
    session
        .createProducer(both)
        .send(session.createTextMessage("passing"), DeliveryMode.NON_PERSISTENT, 4, 0);
    send(transacted, both, "committed");
    transacted.commit();
    assertThat(List.of(receive(ofAll), receive(ofAll), receive(ofAll), receive(ofAll)))
        .containsExactly("persistent", large, "passing", "committed");
    send(onlooker, both, "foreign");

    for (MessageConsumer each : choosy) {
      assertThat(receive(each)).isEqualTo("foreign");
    }
    assertComes(ONE, "persistent", large, "passing", "committed", "foreign");
  }

  @Test
  void aCompositeGivesItsPartsInOtherPartitionsTheirTopicsAndFilters() throws Exception {
    send(onlooker, TestNode.queue("p1.work,topic://p2.news::p2.copy"), "sent");
    assertComes(TestNode.queue("p2.copy"), "sent");
    send(onlooker, TestNode.topic("p2.news"), "published");
    assertComes(TestNode.queue("p2.copy"), "published");

    MessageProducer producer =
        onlooker.createProducer(TestNode.queue("p0.work,p2.work?filter-string=JMSPriority%3D4"));
    producer.send(onlooker.createTextMessage("filtered"), DeliveryMode.PERSISTENT, 5, 0);
    producer.send(onlooker.createTextMessage("taken"));
    assertComes(TWO, "taken");

    assertThatThrownBy(() -> send(onlooker, TestNode.queue("p1.work,p2.work?exclusive=true"), "no"))
        .hasMessageContaining("several partitions");
  }

  @Test
  void closingASessionDoesNotWaitForASilentPartitionInWhichItHasNothingLeft() throws Exception {
    Session session = connect().createSession();
    send(session, ONE, "a");
    send(session, TWO, "b");
    proxy.silence(1);

    long began = System.nanoTime();
    session.close();
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    proxy.mend();

    assertThat(took).isLessThan(Duration.ofMillis(Provider.PATIENCE_MILLIS));
  }

  @Test
  void aConnectionIsDownOnlyForWantOfAPartitionThatItIsUsing() throws Exception {
    Connection connection = connect();
    connection.setExceptionListener(expected -> {});
    Session session = connection.createSession();
    send(session, ONE, "a");
    session.createConsumer(TWO);

    awaitRedialAfter(() -> proxy.unplug(1));
    assertThat(Containers.failIfDown(connection, "down")).isFalse();

    proxy.unplug(2);
    eventually().until(() -> Containers.failIfDown(connection, "down"));
  }

  @Test
  void aConnectionIsDownWhileASendWaitsForAPartition() throws Exception {
    Connection connection = connect();
    connection.setExceptionListener(expected -> {});
    Session session = connection.createSession();
    send(session, ONE, "a");
    awaitRedialAfter(() -> proxy.unplug(1));

    CompletableFuture<Throwable> sending =
        CompletableFuture.supplyAsync(() -> catchThrowable(() -> send(session, ONE, "b")));
    eventually().until(() -> Containers.failIfDown(connection, "given up"));

    assertThat(sending.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .hasMessageContaining("given up");
  }
}
