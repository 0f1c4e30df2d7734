package io.weft.it.migration.differential;

import static io.weft.it.migration.differential.Application.END;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.FixedCountSubscriptionRecoveryPolicy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Classic's options in names and URLs, and its message properties, on Classic and on Weft. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClassicOptionsTest {
  private static final String POLICIES =
      """
      [#]
      deadLetterQueue = ActiveMQ.DLQ

      [topic:history.#]
      retroactiveMessages = 3
      """;

  private Comparison brokers;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    brokers = new Comparison(folder, new ClassicBroker(ClassicOptionsTest::keepHistory), POLICIES);
  }

  private static void keepHistory(BrokerService service) {
    FixedCountSubscriptionRecoveryPolicy lastThree = new FixedCountSubscriptionRecoveryPolicy();
    lastThree.setMaximumSize(3);
    PolicyEntry entry = new PolicyEntry();
    entry.setTopic("history.>");
    entry.setSubscriptionRecoveryPolicy(lastThree);
    PolicyMap policies = new PolicyMap();
    policies.setPolicyEntries(List.of(entry));
    service.setDestinationPolicy(policies);
  }

  @AfterAll
  void stop() throws Exception {
    brokers.stop();
  }

  @Nested
  class ExclusiveConsumers {

    @Test
    void theFirstGetsEverythingAndThenTheNext() {
      brokers.assertBothObserve(
          app -> {
            Queue exclusive = app.queue("sole?consumer.exclusive=true");
            MessageConsumer first = app.consumer(exclusive);
            RecordingListener second = app.listen(exclusive);
            app.send(app.queue("sole"), "1", "2", "3", "4", END);
            app.observe("first", app.untilEnd(first));
            first.close();
            app.send(app.queue("sole"), "5", "6", END);
            app.observe("second", second.untilEnd());
          },
          "first: [1, 2, 3, 4]",
          "second: [5, 6]");
    }

    @Test
    void anOlderPlainConsumerWaitsUntilTheExclusiveOneHasGone() {
      brokers.assertBothObserve(
          app -> {
            RecordingListener plain = app.listen(app.queue("ousted"));
            MessageConsumer exclusive = app.consumer(app.queue("ousted?consumer.exclusive=true"));
            app.send(app.queue("ousted"), "1", "2", "3", END);
            app.observe("exclusive", app.untilEnd(exclusive));
            exclusive.close();
            app.send(app.queue("ousted"), "4", END);
            app.observe("plain", plain.untilEnd());
          },
          "exclusive: [1, 2, 3]",
          "plain: [4]");
    }

    @Test
    void theNextGetsWhatTheFirstDidNotAcknowledgeInOrder() {
      brokers.assertBothObserve(
          app -> {
            Queue exclusive = app.queue("failover?consumer.exclusive=true");
            Session failing = app.newSession(Session.CLIENT_ACKNOWLEDGE);
            MessageConsumer first = failing.createConsumer(exclusive);
            RecordingListener plain = app.listen(app.queue("failover"));
            MessageConsumer second = app.consumer(exclusive);
            app.send(app.queue("failover"), "1", "2", "3", "4", END);
            app.receive(first).acknowledge();
            app.observe("first", app.take(first, 1));
            failing.close();
            app.observe("second", app.untilEnd(second, 1, Views::delivery));
            second.close();
            app.send(app.queue("failover"), END);
            app.observe("plain", plain.untilEnd());
          },
          "first: [2]",
          "second: [2#2 redelivered, 3#1, 4#1]",
          "plain: []");
    }

    @Test
    void oneWithAHigherPriorityTakesOver() {
      brokers.assertBothObserve(
          app -> {
            RecordingListener low = app.listen(app.queue("ranked?consumer.exclusive=true"));
            MessageConsumer high =
                app.consumer(app.queue("ranked?consumer.exclusive=true&consumer.priority=5"));
            app.send(app.queue("ranked"), "1", "2", END);
            app.observe("high", app.untilEnd(high));
            high.close();
            app.send(app.queue("ranked"), "3", END);
            app.observe("low", low.untilEnd());
          },
          "high: [1, 2]",
          "low: [3]");
    }

    @Test
    void aSendIgnoresAConsumersOptions() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("bare?consumer.exclusive=true"), "1");
            app.observe("bare", app.drain("bare", Views::destination));
          },
          "bare: [1 to queue bare]");
    }
  }

  @Nested
  class PrefetchAndPriority {

    @Test
    void anIdleConsumerWithNoPrefetchHoldsNothing() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer idle = app.consumer(app.queue("pulled?consumer.prefetchSize=0"));
            app.send(app.queue("pulled"), "1", "2", "3");
            app.observe("other", app.drain("pulled"));
            app.send(app.queue("pulled"), "4", END);
            app.observe("idle", app.untilEnd(idle));
          },
          "other: [1, 2, 3]",
          "idle: [4]");
    }

    @Test
    void anIdleConsumerHoldsNoMoreThanItsPrefetch() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer idle = app.consumer(app.queue("held?consumer.prefetchSize=2"));
            app.send(app.queue("held"), "1", "2", "3", "4", "5", "6");
            MessageConsumer busy = app.consumer(app.queue("held"));
            List<String> all = new ArrayList<>(app.take(busy, 4));
            idle.close();
            all.addAll(app.take(busy, 2));
            app.observeSorted("busy", all);
          },
          "busy: [1, 2, 3, 4, 5, 6]");
    }

    @Test
    void theHighestPriorityGetsAWholeBurst() {
      brokers.assertBothObserve(
          app -> {
            app.listen(app.queue("burst?consumer.priority=1"));
            RecordingListener high = app.listen(app.queue("burst?consumer.priority=10"));
            app.sendTogether(app.queue("burst"), "1", "2", "3", "4", END);
            app.observe("high", high.untilEnd());
          },
          "high: [1, 2, 3, 4]");
    }

    @Test
    void aLowerPriorityWaitsUntilTheHigherHasGone() {
      brokers.assertBothObserve(
          app -> {
            RecordingListener low = app.listen(app.queue("preferred?consumer.priority=1"));
            MessageConsumer high = app.consumer(app.queue("preferred?consumer.priority=10"));
            app.send(app.queue("preferred"), "1", "2", END);
            app.observe("high", app.untilEnd(high));
            high.close();
            app.send(app.queue("preferred"), "3", END);
            app.observe("low", low.untilEnd());
          },
          "high: [1, 2]",
          "low: [3]");
    }

    @Test
    void aLowerPriorityGetsWhatTheHigherHasNoRoomFor() {
      brokers.assertKnownDifference(
          app -> {
            MessageConsumer low = app.consumer(app.queue("overflow"));
            MessageConsumer high =
                app.consumer(app.queue("overflow?consumer.priority=10&consumer.prefetchSize=2"));
            app.send(app.queue("overflow"), "1", "2", "3", "4");
            app.observe("low", app.take(low, 2));
            app.observe("high", app.take(high, 2));
          },
          List.of("low: [3, 4]", "high: [1, 2]"),
          List.of("low: [1, 2]", "high: [3, 4]"));
    }
  }

  @Nested
  class RetroactiveConsumers {

    @Test
    void withoutAPolicyThereIsNoHistory() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("forgetful"), "old");
            MessageConsumer late = app.consumer(app.topic("forgetful?consumer.retroactive=true"));
            app.send(app.topic("forgetful"), "new", END);
            app.observe("retroactive", app.untilEnd(late));
          },
          "retroactive: [new]");
    }

    @Test
    void eachStartsWithTheLatestMessagesAndAPlainSubscriberDoesNot() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("history.latest");
            Topic retroactive = app.topic("history.latest?consumer.retroactive=true");
            app.send(topic, "1", "2", "3", "4", "5");
            MessageConsumer first = app.consumer(retroactive);
            MessageConsumer second = app.consumer(retroactive);
            MessageConsumer plain = app.consumer(topic);
            app.send(topic, "6", END);
            app.observe("first", app.untilEnd(first));
            app.observe("second", app.untilEnd(second));
            app.observe("plain", app.untilEnd(plain));
          },
          "first: [3, 4, 5, 6]",
          "second: [3, 4, 5, 6]",
          "plain: [6]");
    }

    @Test
    void aSelectorAppliesToTheHistory() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("history.selected");
            app.send(topic, Map.of("colour", "red"), "1", "2");
            app.send(topic, Map.of("colour", "blue"), "3", "4");
            MessageConsumer red =
                app.session()
                    .createConsumer(
                        app.topic("history.selected?consumer.retroactive=true"), "colour = 'red'");
            app.send(topic, Map.of("colour", "red"), END);
            app.observe("selected", app.untilEnd(red));
          },
          "selected: [2]");
    }

    @Test
    void aWildcardStartsWithTheHistoryOfEachTopic() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("history.wild.a"), "a1", "a2", "a3", "a4");
            app.send(app.topic("history.wild.b"), "b1");
            MessageConsumer late =
                app.consumer(app.topic("history.wild.*?consumer.retroactive=true"));
            app.send(app.topic("history.wild.a"), END);
            app.observeSorted("retroactive", app.untilEnd(late));
          },
          "retroactive: [a2, a3, a4, b1]");
    }

    @Test
    void aNewDurableSubscriptionStartsWithTheHistory() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("history.durable"), "1", "2");
            MessageConsumer late =
                app.session()
                    .createDurableSubscriber(
                        app.topic("history.durable?consumer.retroactive=true"), "late");
            app.send(app.topic("history.durable"), "3", END);
            app.observe("durable", app.untilEnd(late));
          },
          "durable: [1, 2, 3]");
    }
  }

  @Nested
  class OtherOptionsInAName {

    @Test
    void aSelectorIsEncodedAsInAUrl() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer red =
                app.consumer(app.queue("option?consumer.selector=colour%3D'red'"));
            app.send(app.queue("option"), Map.of("colour", "blue"), "blue");
            app.send(app.queue("option"), Map.of("colour", "red"), "red", END);
            app.observe("selected", app.untilEnd(red));
            app.observe("left", app.drain("option"));
          },
          "selected: [red]",
          "left: [blue]");
    }

    @Test
    void theConsumersOwnSelectorOverridesTheNames() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer =
                app.session()
                    .createConsumer(
                        app.queue("two?consumer.selector=colour%3D'red'"), "colour = 'blue'");
            app.send(app.queue("two"), Map.of("colour", "red"), "red", END);
            app.send(app.queue("two"), Map.of("colour", "blue"), "blue", END);
            app.observe("selected", app.untilEnd(consumer));
          },
          "selected: [blue]");
    }

    @Test
    void noLocalHidesTheConnectionsOwnMessages() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("local");
            MessageConsumer subscriber = app.consumer(app.topic("local?consumer.noLocal=true"));
            app.send(topic, "own");
            app.sendFromAnotherConnection(topic, "foreign", END);
            app.observe("subscriber", app.untilEnd(subscriber));
          },
          "subscriber: [foreign]");
    }

    @Test
    void aMistakeIsRefused() {
      brokers.assertBothObserve(
          app -> {
            app.observeOutcome(
                "unknown option", () -> app.consumer(app.queue("wrong?consumer.nonsense=1")));
            app.observeOutcome(
                "broken selector", () -> app.consumer(app.queue("wrong?consumer.selector=a%3D")));
            app.observeOutcome(
                "tuning", () -> app.consumer(app.queue("wrong?consumer.dispatchAsync=false")));
          },
          "unknown option: refused",
          "broken selector: refused",
          "tuning: accepted");
    }
  }

  @Nested
  class ScheduledMessages {
    private static final String DELAY = "AMQ_SCHEDULED_DELAY";
    private static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
    private static final String REPEAT = "AMQ_SCHEDULED_REPEAT";
    private static final long HOUR = 3_600_000;

    @ParameterizedTest
    @ValueSource(strings = {DELAY, PERIOD})
    void aMessageThatComesOnceHasAJobId(String property) {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("job"), Map.of(property, 1L), "1");
            Message received = app.receive(app.consumer(app.queue("job")));
            app.observe("job", received.getStringProperty("scheduledJobId").startsWith("ID:"));
          },
          "job: true");
    }

    @Test
    void aDelayedMessageWaitsAndOthersOvertakeIt() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("delayed");
            app.send(queue, Map.of(DELAY, HOUR), "long");
            app.send(queue, Map.of(DELAY, String.valueOf(HOUR)), "string");
            app.send(queue, Map.of(DELAY, (int) HOUR), "int");
            app.send(queue, "now");
            app.observe("browsed", app.browse("delayed"));
            long start = System.nanoTime();
            app.send(queue, Map.of(DELAY, 200L), END);
            app.observe("received", app.untilEnd(app.consumer(queue)));
            app.observeAtLeast("waited", 200, start);
          },
          "browsed: [now]",
          "received: [now]",
          "waited: at least 200 ms");
    }

    @Test
    void aMessageComesOnceAndThenAsOftenAsItRepeats() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("repeated");
            MessageConsumer consumer = app.consumer(queue);
            long start = System.nanoTime();
            app.send(queue, Map.of(DELAY, 50L, PERIOD, 100L, REPEAT, 2), "tick");
            List<String> ids = app.take(consumer, 3, Message::getJMSMessageID);
            app.observeAtLeast("waited", 250, start);
            app.observe("message ids", Set.copyOf(ids).size());
            // A fourth copy would be due before this end.
            app.send(queue, Map.of(DELAY, 200L), END);
            app.observe("more", app.untilEnd(consumer));
          },
          "waited: at least 250 ms",
          "message ids: 3",
          "more: []");
    }

    @Test
    void withoutADelayTheFirstCopyWaitsForOnePeriod() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("periodic"), Map.of(PERIOD, HOUR, REPEAT, 1), "tick");
            MessageConsumer consumer = app.consumer(app.queue("periodic"));
            app.send(app.queue("periodic"), Map.of(DELAY, 50L), END);
            app.observe("received", app.untilEnd(consumer));
          },
          "received: []");
    }

    @Test
    void withoutADelayOrAPeriodAMessageIsNotRepeated() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("unrepeated"), Map.of(REPEAT, 2), "1");
            app.send(app.queue("unrepeated"), Map.of(DELAY, 50L), END);
            app.observe("received", app.untilEnd(app.consumer(app.queue("unrepeated"))));
          },
          "received: [1]");
    }

    @Test
    void aSubscriberGetsEachRepeat() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("ticks"));
            app.send(app.topic("ticks"), Map.of(DELAY, 10L, PERIOD, 10L, REPEAT, 1), "tick");
            app.observe("subscriber", app.take(subscriber, 2, Views::destination));
          },
          "subscriber: [tick to topic ticks, tick to topic ticks]");
    }

    @Test
    void aReceivedMessageIsNotDelayedAgainWhenItIsSentOn() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("relay.in"), Map.of(DELAY, 10L, "colour", "red"), "1");
            Message message = app.receive(app.consumer(app.queue("relay.in")));
            app.observe("received", Views.properties(DELAY, "colour").of(message));
            app.session().createProducer(app.queue("relay.out")).send(message);
            app.observe("sent on", app.drain("relay.out"));
          },
          "received: 1 {AMQ_SCHEDULED_DELAY=null, colour=red}",
          "sent on: [1]");
    }

    @Test
    void aRollbackCancelsTheSchedule() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("cancelled");
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            app.send(session, queue, Map.of(DELAY, 10L), "rolled back");
            session.rollback();
            app.send(session, queue, Map.of(DELAY, 50L), "committed");
            session.commit();
            app.observe("first", app.take(app.consumer(queue), 1));
          },
          "first: [committed]");
    }

    @Test
    void aScheduleThatMakesNoSenseIsRefused() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("unscheduled");
            app.observeOutcome("text", () -> app.send(queue, Map.of(DELAY, "soon"), "1"));
            app.observeOutcome("negative", () -> app.send(queue, Map.of(DELAY, -1L), "2"));
            app.observe("queue", app.drain("unscheduled"));
          },
          "text: refused",
          "negative: refused",
          "queue: []");
    }
  }

  @Nested
  class RedeliveryPolicies {
    /** A URL's options, from those of its redelivery policy. */
    private static String policy(String... options) {
      return "jms.redeliveryPolicy." + String.join("&jms.redeliveryPolicy.", options);
    }

    /** Rolls back each message named bad and commits any other, up to the end. */
    private static List<String> process(Application app, String queue)
        throws JMSException, TimeoutException {
      List<String> seen = new ArrayList<>();
      try (Session session = app.newSession(Session.SESSION_TRANSACTED)) {
        MessageConsumer consumer = session.createConsumer(app.queue(queue));
        Message message = app.receive(consumer);
        while (!Views.body(message).equals(END) && seen.size() < 20) {
          seen.add(Views.delivery(message));
          if (Views.body(message).equals("bad")) {
            session.rollback();
          } else {
            session.commit();
          }
          message = app.receive(consumer);
        }
        session.commit();
      }
      return seen;
    }

    /**
     * All queues share one dead-letter queue, so a scenario marks its messages and selects them.
     */
    private static Message deadLetter(Application app, String mark)
        throws JMSException, TimeoutException {
      return app.receive(
          app.session().createConsumer(app.queue("ActiveMQ.DLQ"), "mark = '" + mark + "'"));
    }

    @Test
    void theQueueWaitsForAFailingMessageUntilThatIsADeadLetter() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(
                policy("maximumRedeliveries=2", "initialRedeliveryDelay=50", "redeliveryDelay=50"));
            app.send(app.queue("poisoned"), Map.of("mark", "poisoned"), "1", "bad", "2", END);
            long start = System.nanoTime();
            app.observe("deliveries", process(app, "poisoned"));
            app.observeAtLeast("waited", 100, start);
            app.observe("dead", Views.body(deadLetter(app, "poisoned")));
          },
          "deliveries: [1#1, bad#1, bad#2 redelivered, bad#3 redelivered, 2#1]",
          "waited: at least 100 ms",
          "dead: bad");
    }

    @Test
    void withNoRedeliveriesTheFirstFailureMakesADeadLetter() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(policy("maximumRedeliveries=0"));
            app.send(app.queue("once"), Map.of("mark", "once", "X-Request-Id", "r1"), "bad", END);
            app.observe("deliveries", process(app, "once"));
            app.observe("dead", Views.properties("X-Request-Id").of(deadLetter(app, "once")));
          },
          "deliveries: [bad#1]",
          "dead: bad {X-Request-Id=r1}");
    }

    @Test
    void aDeadLetterNamesTheDeadLetterQueueAsItsDestinationButOnWeftItsOrigin() {
      brokers.assertKnownDifference(
          app -> {
            app.reconnect(policy("maximumRedeliveries=0"));
            app.send(app.queue("origin"), Map.of("mark", "origin"), "bad", END);
            process(app, "origin");
            app.observe("dead", Views.destination(deadLetter(app, "origin")));
          },
          List.of("dead: bad to queue ActiveMQ.DLQ"),
          List.of("dead: bad to queue origin"));
    }

    @Test
    void aPolicyThatGivesNoLimitHasSixRedeliveries() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(policy("initialRedeliveryDelay=0", "redeliveryDelay=0"));
            app.send(app.queue("six"), "bad", END);
            app.observe("deliveries", process(app, "six").size());
          },
          "deliveries: 7");
    }

    @Test
    void minusOneIsNoLimit() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(
                policy("maximumRedeliveries=-1", "initialRedeliveryDelay=0", "redeliveryDelay=0"));
            app.send(app.queue("endless"), "bad");
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(app.queue("endless"));
            for (int i = 0; i < 15; i++) {
              app.receive(consumer);
              session.rollback();
            }
            app.observe("next", app.take(consumer, 1, Views::delivery));
          },
          "next: [bad#16 redelivered]");
    }

    @Test
    void theDelayGrowsWithExponentialBackOff() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(
                policy(
                    "maximumRedeliveries=3",
                    "initialRedeliveryDelay=20",
                    "useExponentialBackOff=true",
                    "backOffMultiplier=3"));
            app.send(app.queue("slower"), "bad", END);
            long start = System.nanoTime();
            app.observe("deliveries", process(app, "slower").size());
            app.observeAtLeast("waited", 20 + 60 + 180, start);
          },
          "deliveries: 4",
          "waited: at least 260 ms");
    }

    @Test
    void aRolledBackBatchReturnsInOrderBeforeLaterMessages() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(policy("initialRedeliveryDelay=50"));
            app.send(app.queue("batch"), "open", "credit", "debit", END);
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(app.queue("batch"));
            app.observe("before", app.take(consumer, 2, Views::delivery));
            session.rollback();
            app.observe("after", app.untilEnd(consumer, 1, Views::delivery));
          },
          "before: [open#1, credit#1]",
          "after: [open#2 redelivered, credit#2 redelivered, debit#1]");
    }

    @Test
    void recoverCountsAsAFailure() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(policy("maximumRedeliveries=1", "initialRedeliveryDelay=10"));
            app.send(app.queue("recovered"), Map.of("mark", "recovered"), "bad", "good");
            Session session = app.newSession(Session.CLIENT_ACKNOWLEDGE);
            MessageConsumer consumer = session.createConsumer(app.queue("recovered"));
            for (int i = 0; i < 2; i++) {
              app.observe("received", app.take(consumer, 1, Views::delivery));
              session.recover();
            }
            app.observe("received", app.take(consumer, 1, Views::delivery));
            app.observe("dead", Views.body(deadLetter(app, "recovered")));
          },
          "received: [bad#1]",
          "received: [bad#2 redelivered]",
          "received: [good#1]",
          "dead: bad");
    }

    @Test
    void aListenerThatThrowsCountsAsAFailure() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect(policy("maximumRedeliveries=1", "initialRedeliveryDelay=10"));
            RecordingListener listener = app.listen(app.queue("thrown"), Views::delivery);
            app.send(app.queue("thrown"), Map.of("mark", "thrown"), "bad");
            app.observe("dead", Views.body(deadLetter(app, "thrown")));
            app.send(app.queue("thrown"), "good", END);
            app.observe("deliveries", listener.untilEnd());
          },
          "dead: bad",
          "deliveries: [bad#1, bad#2 redelivered, good#1]");
    }
  }

  @Nested
  class PropertyNames {

    @Test
    void hyphensAndDotsAreCarriedWithTheirTypes() {
      brokers.assertBothObserve(
          app -> {
            Map<String, Object> sent =
                Map.of("X-Request-Id", "r1", "app.retry.count", 3, "x-b3.sampled", true);
            MessageConsumer subscriber = app.consumer(app.topic("headers"));
            app.send(app.queue("headers"), sent, "1");
            app.send(app.topic("headers"), sent, "2");
            for (MessageConsumer consumer :
                List.of(app.consumer(app.queue("headers")), subscriber)) {
              Message message = app.receive(consumer);
              List<String> listed = new ArrayList<>();
              for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
                String name = (String) names.nextElement();
                if (!name.startsWith("JMS")) {
                  Object value = message.getObjectProperty(name);
                  listed.add(name + "=" + value.getClass().getSimpleName() + " " + value);
                }
              }
              app.observeSorted(Views.body(message), listed);
            }
          },
          "1: [X-Request-Id=String r1, app.retry.count=Integer 3, x-b3.sampled=Boolean true]",
          "2: [X-Request-Id=String r1, app.retry.count=Integer 3, x-b3.sampled=Boolean true]");
    }

    @Test
    void namesThatDifferOnlyInPunctuationStayApart() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("apart"), Map.of("a-b", 1, "a.b", 2, "a_b", 3), "1");
            app.observe("received", app.drain("apart", Views.properties("a-b", "a.b", "a_b")));
          },
          "received: [1 {a-b=1, a.b=2, a_b=3}]");
    }

    @Test
    void aHyphenInASelectorIsStillAMinus() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("minus"), Map.of("a-b", 1), "named");
            app.send(app.queue("minus"), Map.of("a", 3, "b", 2), "computed", END);
            MessageConsumer consumer = app.session().createConsumer(app.queue("minus"), "a-b = 1");
            app.observe("selected", app.untilEnd(consumer));
          },
          "selected: [computed]");
    }

    @Test
    void anEmptyNameIsRefused() {
      brokers.assertBothObserve(
          app -> {
            Message message = app.session().createMessage();
            app.observeOutcome("empty", () -> message.setStringProperty("", "1"));
          },
          "empty: refused");
    }
  }

  @Nested
  class Selectors {

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '"',
        textBlock =
            """
            selected                      | JMSDestination = 'queue://selected'
            selected?consumer.priority=1  | JMSDestination = 'queue://selected'
            selected,unselected           | JMSDestination = 'selected,unselected'
            selected                      | JMSReplyTo LIKE 'temp-queue://%'
            selected                      | JMSRedelivered = FALSE AND JMSExpiration = 0
            """)
    void aSelectorReadsHeadersByClassicsNames(String sentTo, String selector) {
      brokers.assertBothObserve(
          app -> {
            Message message = app.session().createTextMessage("1");
            message.setJMSReplyTo(app.session().createTemporaryQueue());
            app.session().createProducer(app.queue(sentTo)).send(message);
            MessageConsumer consumer =
                app.session().createConsumer(app.queue("selected"), selector);
            app.observe("selected", app.take(consumer, 1));
          },
          "selected: [1]");
    }

    @Test
    void aVirtualTopicsMessageHasTheTopicAsItsDestination() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer =
                app.session()
                    .createConsumer(
                        app.queue("Consumer.A.VirtualTopic.S"),
                        "JMSDestination = 'topic://VirtualTopic.S'");
            app.send(app.topic("VirtualTopic.S"), "1");
            app.observe("selected", app.take(consumer, 1));
          },
          "selected: [1]");
    }

    @Test
    void aMessageThatComesBackIsSelectedAsRedelivered() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("again");
            app.send(queue, "failed");
            try (Session failing = app.newSession(Session.CLIENT_ACKNOWLEDGE)) {
              app.receive(failing.createConsumer(queue));
            }
            app.send(queue, "fresh");
            for (String selector : List.of("JMSRedelivered = FALSE", "JMSRedelivered = TRUE")) {
              app.observe(selector, app.take(app.session().createConsumer(queue, selector), 1));
            }
          },
          "JMSRedelivered = FALSE: [fresh]",
          "JMSRedelivered = TRUE: [failed]");
    }

    @ParameterizedTest
    @ValueSource(
        strings = {
          "JMSActiveMQBrokerInTime > 0",
          "REGEX('^a', k)",
          "convert_string_expressions:k > 1"
        })
    void whatOnlyClassicHasIsRefused(String selector) {
      brokers.assertKnownDifference(
          app ->
              app.observeOutcome(
                  "selector", () -> app.session().createConsumer(app.queue("lacking"), selector)),
          List.of("selector: accepted"),
          List.of("selector: refused"));
    }
  }
}
