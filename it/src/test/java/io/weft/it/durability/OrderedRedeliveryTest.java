package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedRedeliveryTest extends DurableFixture {
  private static final String DELAY = "redeliveryDelay=100";

  /** Rolls back the first message, commits each other, and returns what was committed. */
  private static List<String> commitAfterOneRollback(
      Session session, MessageConsumer consumer, int count) throws JMSException {
    failNext(session, consumer);
    List<String> committed = new ArrayList<>();
    while (committed.size() < count) {
      committed.add(text(next(consumer)));
      session.commit();
    }
    return committed;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      q                          |                          |
      q?consumer.exclusive=true  |                          |
      q?exclusive=true           |                          |
      q                          | exclusive = true         |
      q                          | orderedRedelivery = true |
      q                          |                          | jms.redeliveryPolicy.initialRedeliveryDelay=100
      topic://t                  |                          |
      topic://t                  | orderedRedelivery = true |
      topic://t                  |                          | jms.redeliveryPolicy.initialRedeliveryDelay=100
      """)
  void laterMessagesWaitForADelayedRedelivery(String name, String policy, String option)
      throws Exception {
    start(DELAY, policies("[#]\n" + Objects.toString(policy, "")));
    boolean grouped = policy == null && option == null && !name.contains("?");
    Destination destination = name.startsWith("topic") ? topic(name) : queue(name);
    Session session =
        connect(url(), Objects.toString(option, "")).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(destination);
    Session sender = session();
    for (String text : List.of("open", "credit", "debit")) {
      sendWith(sender, destination, text, grouped ? "JMSXGroupID" : "account", "7");
    }
    long start = System.currentTimeMillis();

    assertThat(commitAfterOneRollback(session, consumer, 3))
        .containsExactly("open", "credit", "debit");
    assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(99);
  }

  @Test
  void aHeldGroupStopsNoOtherAndStaysHeldForTheNextConsumer() throws Exception {
    start("redeliveryDelay=60000");
    Session sender = session();
    for (String text : List.of("a1", "a2", "b1")) {
      sendWith(sender, QUEUE, text, "JMSXGroupID", text.substring(0, 1));
    }
    try (Session failing = connect(url()).createSession(Session.SESSION_TRANSACTED)) {
      failNext(failing, failing.createConsumer(QUEUE));
    }

    assertThat(drain(QUEUE)).containsExactly("b1");
    assertThat(browse(QUEUE, null)).containsExactly("a1", "a2");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyGroupIsCommittedInOrderWhateverIsRolledBack(long seed) throws Exception {
    start("redeliveryDelay=2", "maxRedeliveryDelay=8", "maxDeliveryAttempts=-1");
    Random random = new Random(seed);
    Map<String, List<String>> sent = new TreeMap<>();
    Session sender = connect(url()).createSession(Session.SESSION_TRANSACTED);
    for (int i = 0; i < 300; i++) {
      String group = "g" + random.nextInt(7);
      sent.computeIfAbsent(group, key -> new ArrayList<>()).add("" + i);
      sendWith(sender, QUEUE, "" + i, "JMSXGroupID", group);
    }
    sender.commit();
    List<Session> sessions = new ArrayList<>();
    List<MessageConsumer> consumers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      sessions.add(connect(url()).createSession(Session.SESSION_TRANSACTED));
      consumers.add(sessions.get(i).createConsumer(QUEUE));
    }

    Map<String, List<String>> committed = new TreeMap<>();
    for (int left = 300; left > 0; ) {
      int who = random.nextInt(3);
      List<Message> batch = new ArrayList<>();
      for (Message each;
          batch.size() <= random.nextInt(4)
              && (each = consumers.get(who).receiveNoWait()) != null; ) {
        batch.add(each);
      }
      if (random.nextInt(4) == 0) {
        sessions.get(who).rollback();
      } else {
        sessions.get(who).commit();
        for (Message each : batch) {
          committed
              .computeIfAbsent(each.getStringProperty("JMSXGroupID"), key -> new ArrayList<>())
              .add(text(each));
        }
        left -= batch.size();
      }
      if (random.nextInt(20) == 0) {
        consumers.get(who).close();
        consumers.set(who, sessions.get(who).createConsumer(QUEUE));
      }
    }

    assertThat(committed).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JMSXGroupID", "account"})
  void nothingWaitsForAMessageThatHasBeenTakenAway(String property) throws Exception {
    start(
        "redeliveryDelay=60000",
        policies(property.equals("account") ? "[q]\norderedRedelivery = true" : ""));
    Session failing = connect(url()).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = failing.createConsumer(QUEUE);
    sendWith(session(), QUEUE, "poison", property, "7");
    sendWith(session(), QUEUE, "next", property, "7");
    failNext(failing, consumer);
    assertThat(drain(consumer)).isEmpty();

    weft("purge", "q", "--count", "1").success();

    assertThat(drain(consumer)).containsExactly("next");
  }

  @Test
  void aHigherExclusiveConsumerWaitsForWhatTheLowerHolds() throws Exception {
    start();
    send(QUEUE, "1", "2", "3");
    Session low = connect(url()).createSession(Session.SESSION_TRANSACTED);
    next(low.createConsumer(queue("q?consumer.exclusive=true&consumer.priority=1")));
    MessageConsumer high =
        session().createConsumer(queue("q?consumer.exclusive=true&consumer.priority=5"));

    assertThat(drain(high)).isEmpty();
    low.commit();

    assertThat(List.of(text(next(high)), text(next(high)))).containsExactly("2", "3");
  }
}
