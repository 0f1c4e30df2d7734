package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.Enumeration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ann has limits, and Bob has none. */
@Tag("patient")
class UserLimitsTest extends AccessFixture {
  private static String[] users(String limits) {
    return new String[] {user("ann", "messaging"), user("bob", "admin"), "limit ann " + limits};
  }

  @Test
  void aUsersConnectionsAreLimitedByTheFileAsItIsNow() throws Exception {
    start(users("maxConnections=2"));
    connect("ann", "");
    Connection second = connect("ann", "");

    assertThatThrownBy(() -> as("ann"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("2 connections", "ann", "maxConnections");
    as("bob");
    second.close();
    as("ann");

    TestUsers.write(folder, users("maxConnections=3"));
    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .ignoreExceptions()
        .until(() -> as("ann") != null);

    stop();
    assertThat(folder.resolve("data/audit/refusals.jsonl"))
        .content()
        .contains("\"event\":\"connect\",\"outcome\":\"refused\",\"user\":\"ann\"");
    assertThat(folder.resolve("data/audit/changes.jsonl"))
        .content()
        .contains("\"limits changed\",\"name\":\"ann\",\"limits\":\"maxConnections=3\"");
  }

  private static final String LARGE = "x".repeat(100_000);

  private static void assertAtLimit(Session session) {
    assertThatThrownBy(() -> send(session, queue("other"), "one more"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("ann", "maxStoredBytes");
  }

  @Test
  void aUsersWaitingMessagesCountUntilTheyAreConsumedAndAcrossARestartFromIndexes()
      throws Exception {
    String[] settings = {
      "data=" + folder.resolve("data"),
      "segmentSize=256k",
      TestUsers.write(folder, users("maxStoredBytes=950000"))
    };
    node = TestNode.start("tcp", settings);
    Session ann = as("ann");
    Session bob = as("bob");
    for (int i = 0; i < 10; i++) {
      send(ann, queue("q"), LARGE);
      send(bob, queue("q"), LARGE);
    }
    assertAtLimit(ann);
    send(ann, topic("unheld"), "no queue holds this");
    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .until(() -> Files.exists(folder.resolve("data/journal-000000000002.index")));

    stop();
    node = TestNode.start("tcp", settings);
    ann = as("ann");
    assertAtLimit(ann);

    Session taking = connect("bob", "").createSession(Session.SESSION_TRANSACTED);
    next(taking.createConsumer(queue("q")));
    taking.commit();
    send(ann, queue("q"), LARGE);
    assertAtLimit(ann);
  }

  @Test
  void aTransactionPastTheLimitRollsBackAndEachSubscriptionCounts() throws Exception {
    start(users("maxStoredBytes=150000"));
    Session bob = as("bob");
    bob.createSharedDurableConsumer(topic("t"), "one").close();
    bob.createSharedDurableConsumer(topic("t"), "two").close();
    Session ann = connect("ann", "").createSession(Session.SESSION_TRANSACTED);

    send(ann, topic("t"), LARGE);
    send(ann, topic("t"), "too many");
    assertThatThrownBy(ann::commit).hasMessageContaining("maxStoredBytes");
    send(ann, topic("t"), LARGE);
    ann.commit();

    assertAtLimit(as("ann"));
    bob.unsubscribe("one");
    send(as("ann"), queue("other"), "there is room");
  }

  @Test
  void aWorkerAtItsLimitMayForwardWhatItConsumes() throws Exception {
    start(users("maxStoredBytes=1MiB"));
    for (int i = 0; i < 5; i++) {
      send(as("ann"), queue("in"), LARGE);
    }
    start(users("maxStoredBytes=1000"));
    Session worker = connect("ann", "").createSession(Session.SESSION_TRANSACTED);
    MessageConsumer input = worker.createConsumer(queue("in"));

    for (int i = 0; i < 5; i++) {
      next(input);
      send(worker, queue("out"), "done");
      worker.commit();
    }

    send(as("ann"), queue("other"), "there is room");
  }

  @Test
  void aRepeatingMessageThatIsLargerThanTheLimitIsStillDelivered() throws Exception {
    start(users("maxStoredBytes=1000"));
    Session ann = as("ann");
    Message job = ann.createTextMessage(LARGE);
    job.setIntProperty("AMQ_SCHEDULED_REPEAT", 1);
    job.setLongProperty("AMQ_SCHEDULED_PERIOD", 10);
    MessageConsumer consumer = as("bob").createConsumer(queue("q"));

    ann.createProducer(queue("q")).send(job);

    assertThat(next(consumer)).isEqualTo(LARGE);
    assertThat(next(consumer)).isEqualTo(LARGE);
  }

  @Test
  void nonPersistentSendsWaitAtTheLimitAndNoneIsLost() throws Exception {
    start(users("maxStoredBytes=150000"));
    Session ann = as("ann");
    MessageProducer producer = ann.createProducer(queue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int i = 0; i < 4; i++) {
      producer.send(ann.createTextMessage(i + LARGE));
    }
    Session bob = as("bob");
    Callable<Integer> depth =
        () ->
            Collections.list((Enumeration<?>) bob.createBrowser(queue("q")).getEnumeration())
                .size();
    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .pollInSameThread()
        .until(depth, count -> count >= 2);
    assertAtLimit(as("ann"));
    assertThat(depth.call()).isEqualTo(2);

    MessageConsumer consumer = bob.createConsumer(queue("q"));
    for (int i = 0; i < 4; i++) {
      assertThat(next(consumer)).startsWith(i + "x");
    }
  }
}
