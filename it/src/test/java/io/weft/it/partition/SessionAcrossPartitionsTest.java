package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.Request;
import io.weft.it.TestNode;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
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
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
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
}
