package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.cli.Weft;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.it.xa.Party;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.metric.NodeMetric;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("waiting")
class FailoverTest extends GroupFixture {
  private static final Topic TOPIC = TestNode.topic("t");

  @Test
  void aLeaderAsksItsGroupForAPersistentSendThatNoStoreKeepsButNotForAConnection()
      throws Exception {
    group.form();
    String leader = group.awaitLevel();
    long before = group.look(leader).metric(NodeMetric.JOURNAL_SYNCS);
    send(group.url("abc"), TOPIC, "one", "two", "three");

    assertThat(group.look(leader).metric(NodeMetric.JOURNAL_SYNCS) - before)
        .isGreaterThanOrEqualTo(3);

    before = group.look(leader).metric(NodeMetric.JOURNAL_SYNCS);
    for (int i = 0; i < 5; i++) {
      try (JMSContext context = new WeftConnectionFactory(group.url("abc")).createContext()) {
        context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(TOPIC, "more");
      }
    }
    // The first connection may have left one change under way, and one gathering.
    assertThat(group.look(leader).metric(NodeMetric.JOURNAL_SYNCS) - before).isLessThan(3);
  }

  @Test
  void whatIsDurableCarriesOverToTheNextLeaderAndTheRestDoesNot() throws Exception {
    group.form();
    String url = group.url("abc");
    BranchId xid = new BranchId(7, "01", "02");
    Queue later = TestNode.queue("later");
    Queue staged = TestNode.queue("staged");
    String large = "x".repeat(3 << 20);
    try (JMSContext context = new WeftConnectionFactory(url + "&clientID=me").createContext()) {
      context.createDurableConsumer(TOPIC, "kept").close();
      context.createProducer().send(TOPIC, "published").send(QUEUE, "one").send(QUEUE, large);
      context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(QUEUE, "lost");
      context.createProducer().setDeliveryDelay(3_600_000).send(later, "in an hour");
      context.createProducer().setDeliveryDelay(600).send(later, "in a second");
    }
    Party party = new Party(own(new WeftConnectionFactory(url).createXAConnection()));
    party.start(xid);
    party.send(staged, "prepared");
    party.endAndPrepare(xid);

    group.stop(group.awaitLevel());

    assertThat(drain(url)).containsExactly("one", large);
    Session session = connect(url + "&clientID=me").createSession();
    assertThat(drain(session.createDurableConsumer(TOPIC, "kept"))).containsExactly("published");
    MessageConsumer delayed = session.createConsumer(later);
    assertThat(delayed.receive(TestNode.PATIENCE_MILLIS).getBody(String.class))
        .isEqualTo("in a second");
    assertThat(drain(delayed)).isEmpty();
    assertThat(group.look(group.awaitLevel()).destinations())
        .anyMatch(each -> each.address().name().equals("later") && each.flow().depth() == 1);
    Party recovery = new Party(own(new WeftConnectionFactory(url).createXAConnection()));
    assertThat(recovery.inDoubt()).containsExactly(xid);
    assertThat(recovery.drain(staged)).isEmpty();
    recovery.xa.commit(xid, false);
    assertThat(recovery.drain(staged)).containsExactly("prepared#1");
  }

  /** The damage stands for any message's bytes: a leader that read them would not start. */
  @Test
  void aNewLeaderReadsNoMessageOfAnIndexedBacklogUntilItIsWanted() throws Exception {
    group.form();
    String url = group.url("abc");
    Queue unread = TestNode.queue("unread");
    send(url, unread, "x".repeat(300_000));
    String leader = group.awaitLevel();
    for (String name : group.others(leader).split("")) {
      Path index = group.data(name).resolve("journal-000000000001.index");
      // Its last records are written only once the whole segment has been checked.
      Cluster.eventually().until(() -> index.toFile().length() > 120);
      try (RandomAccessFile segment =
          new RandomAccessFile(index.resolveSibling("journal-000000000001.log").toFile(), "rw")) {
        segment.seek(100_000);
        segment.write('y');
      }
    }

    group.stop(leader);
    send(url, QUEUE, "later");
    assertThat(drain(url)).containsExactly("later");

    String next = group.awaitLeader();
    List<Message> received = new CopyOnWriteArrayList<>();
    Connection connection = connect(group.url(next, "reconnectTimeout=300"));
    connection.createSession().createConsumer(unread).setMessageListener(received::add);
    assertThat(group.awaitEnd(next)).hasMessageContaining("journal-000000000001.log");
    assertThat(received).isEmpty();
  }

  @Test
  void aProducerAndAConsumerGoOnThroughOneLeaderAfterAnother() throws Exception {
    group.form();
    Connection connection = connect(group.url("abc"));
    Session sending = connection.createSession();
    MessageProducer producer = sending.createProducer(QUEUE);
    List<String> received = new CopyOnWriteArrayList<>();
    connection
        .createSession()
        .createConsumer(QUEUE)
        .setMessageListener(message -> received.add(textOf(message)));
    AtomicBoolean isOver = new AtomicBoolean();
    List<String> sent = new ArrayList<>();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(() -> sendUntil(isOver, sending, producer, sent));

    for (int round = 0; round < 3; round++) {
      String leader = group.awaitLeader();
      group.stop(leader);
      int before = received.size();
      Cluster.eventually().until(() -> load.isDone() || received.size() > before + 50);
      group.start(leader);
    }
    isOver.set(true);
    load.get();

    Cluster.eventually().until(() -> received.size() >= sent.size());
    assertThat(received).isEqualTo(sent);
  }

  private static String textOf(Message message) {
    return assertDoesNotThrow(() -> message.getBody(String.class));
  }

  private static void sendUntil(
      AtomicBoolean isOver, Session session, MessageProducer producer, List<String> sent) {
    while (!isOver.get()) {
      String text = "" + sent.size();
      assertDoesNotThrow(() -> producer.send(session.createTextMessage(text)));
      sent.add(text);
    }
  }

  @Test
  void withoutAMajorityALeaderConfirmsNothingAndCallsFailWithTheReason() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    Connection impatient = connect(group.url("abc", "reconnectTimeout=1000"));
    CompletableFuture<JMSException> reported = new CompletableFuture<>();
    impatient.setExceptionListener(reported::complete);
    Session session = impatient.createSession();
    MessageProducer producer = session.createProducer(TestNode.queue("in doubt"));
    Session patient = connect(group.url("abc", "reconnectAttempts=-1")).createSession();
    MessageProducer waiting = patient.createProducer(QUEUE);

    group.stop(group.others(leader));
    Background<Void> blocked =
        Background.blocked(
            () -> {
              waiting.send(patient.createTextMessage("waited"));
              return null;
            });

    assertThatThrownBy(() -> producer.send(session.createTextMessage("never confirmed")))
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("a majority of the replicas must be up");
    assertThat(reported.get()).hasMessageContaining("Gave up");
    assertThatThrownBy(() -> connect(group.url("abc", "reconnectTimeout=300")))
        .hasMessageContaining("a majority of the replicas must be up");
    assertThat(group.look(leader).connections()).hasSize(1);
    assertThat(new Weft().run("stat", "--url", group.url("abc")).success()).contains("no leader");

    group.start(group.others(leader));
    blocked.result();
    assertThat(drain(group.url("abc"))).containsExactly("waited");
  }

  @Test
  void aFollowerSendsClientsOnAndGivesOnlyFigures() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String follower = group.others(leader).substring(0, 1);

    Connection connection = connect(group.url(group.others(leader) + leader, "randomize=false"));
    assertThat(group.look(leader).connections()).allMatch(each -> each.transport().equals("shm"));
    connection.close();
    assertThatThrownBy(() -> connect(group.url(follower, "followLeader=false")))
        .hasMessageContaining("the replica " + follower + ", which follows " + leader);

    EngineDriver visitor =
        ThreadedDriver.connectForStats(
            ConnectionUrl.parse(group.url(follower, "followLeader=false")));
    own(visitor::close);
    visitor.lock();
    try {
      assertThatThrownBy(() -> visitor.await(visitor.engine().call(new Request.OpenSession(0, 1))))
          .hasMessageContaining("serves only statistics");
    } finally {
      visitor.unlock();
    }
  }

  @Test
  void theLeaderShowsHowFarAFollowerIsBehindAndNonPersistentMessagesAddNothingToIt()
      throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String absent = group.others(leader).substring(0, 1);
    group.stop(absent);
    Session session = connect(group.url("abc")).createSession();
    MessageProducer producer = session.createProducer(QUEUE);
    for (int i = 0; i < 100; i++) {
      producer.send(session.createTextMessage("persistent"));
    }
    long behind = lagOf(absent, leader);
    assertThat(behind).isGreaterThanOrEqualTo(100);

    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int i = 0; i < 10_000; i++) {
      producer.send(session.createTextMessage("non-persistent"));
    }
    assertThat(session.createBrowser(QUEUE).getEnumeration().hasMoreElements()).isTrue();

    assertThat(lagOf(absent, leader)).isLessThan(behind + 100);
    group.start(absent);
    group.awaitLevel();
  }

  private long lagOf(String name, String leader) throws JMSException {
    return group.look(leader).replicas().stream()
        .filter(each -> each.name().equals(name))
        .mapToLong(NodeSnapshot.Replica::lag)
        .sum();
  }

  /** Another may lead by then, and would deliver it again without its flag. */
  @Test
  void aLeaderThatHearsNoMajorityDoesNotDeliverAMessageThatFallsDue() throws Exception {
    group.form();
    String followers = group.others(group.awaitLevel());
    Session session = connect(group.url("abc")).createSession();
    MessageConsumer consumer = session.createConsumer(QUEUE);
    MessageProducer producer = session.createProducer(QUEUE);
    producer.send(session.createTextMessage("at once"));
    assertThat(consumer.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
    producer.setDeliveryDelay(1000);
    Message delayed = session.createTextMessage("delayed");
    producer.send(delayed);

    // Each drops its links at once, and takes a second more to stop.
    List<Thread> stopping =
        Stream.of(followers.split("")).map(name -> new Thread(() -> group.stop(name))).toList();
    stopping.forEach(Thread::start);
    for (String name : followers.split("")) {
      awaitLogged("No answer from the replica " + name, "is lost");
    }
    boolean isInTime = System.currentTimeMillis() < delayed.getJMSDeliveryTime();
    Message received = consumer.receive(1200);
    assertThat(received == null || !isInTime).as("it waits for a majority").isTrue();
    for (Thread each : stopping) {
      each.join();
    }
    group.start(followers);
    received = received == null ? consumer.receive(TestNode.PATIENCE_MILLIS) : received;
    assertThat(received.getBody(String.class)).isEqualTo("delayed");
  }
}
