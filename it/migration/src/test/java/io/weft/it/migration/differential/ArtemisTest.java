package io.weft.it.migration.differential;

import static io.weft.it.migration.differential.Application.END;

import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Artemis's names, options and properties, on Artemis and on Weft. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArtemisTest {
  private static final String POLICIES =
      """
      [queue:configured.exclusive]
      exclusive = true

      [queue:configured.red]
      filter = colour = 'red'

      [queue:invoices.all]
      topic = invoices

      [queue:invoices.eu]
      topic = invoices
      filter = region = 'EU'

      [queue:audit.log]
      topic = audit
      """;

  private Comparison brokers;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Broker artemis =
        new ArtemisBroker(
            anycast("configured.exclusive").setExclusive(true),
            anycast("configured.red").setFilterString("colour = 'red'"),
            multicast("invoices", "invoices.all"),
            multicast("invoices", "invoices.eu").setFilterString("region = 'EU'"),
            multicast("audit", "audit.log"));
    brokers = new Comparison(folder, artemis, POLICIES);
  }

  private static QueueConfiguration anycast(String queue) {
    return QueueConfiguration.of(queue).setRoutingType(RoutingType.ANYCAST);
  }

  private static QueueConfiguration multicast(String address, String queue) {
    return QueueConfiguration.of(queue).setAddress(address).setRoutingType(RoutingType.MULTICAST);
  }

  @AfterAll
  void stop() throws Exception {
    brokers.stop();
  }

  /**
   * On Artemis a send to the bare address also makes a queue of that name, which gets a share
   * unless another queue has a consumer. So these scenarios open their consumers before such a
   * send.
   */
  @Nested
  class AnycastQueuesOfAnAddress {

    @Test
    void aSendReachesOnlyTheQueueThatItNames() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("work::work.a"), "1", "2");
            app.send(app.queue("work::work.b"), "3");
            app.observe("a", app.drain("work::work.a"));
            app.observe("b", app.drain("work::work.b"));
          },
          "a: [1, 2]",
          "b: [3]");
    }

    @Test
    void aQueueNamedAfterItsAddressIsThePlainQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("same"), "1");
            app.send(app.queue("same::same"), "2");
            app.observe("qualified", app.drain("same::same"));
            app.send(app.queue("same::same"), "3");
            app.observe("plain", app.drain("same"));
          },
          "qualified: [1, 2]",
          "plain: [3]");
    }

    @Test
    void aConsumerMayLeaveOutTheAddress() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("long::short"), "1", END);
            app.observe("short", app.untilEnd(app.consumer(app.queue("short"))));
          },
          "short: [1]");
    }

    @Test
    void aSendToTheAddressReachesItsQueue() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.consumer(app.queue("front::back"));
            app.send(app.queue("front"), "1", "2", END);
            app.observe("back", app.untilEnd(consumer));
          },
          "back: [1, 2]");
    }

    @Test
    void theQueuesOfOneAddressTakeTurnsButOnWeftTheirConsumersDo() {
      brokers.assertKnownDifference(
          app -> {
            app.reconnect("consumerWindowSize=0");
            MessageConsumer a = app.consumer(app.queue("turns::turns.a"));
            MessageConsumer b = app.consumer(app.queue("turns::turns.b"));
            app.send(app.queue("turns"), "1", "2", "3", "4");
            app.observeSorted(
                "shares", List.of(app.take(a, 2).toString(), app.take(b, 2).toString()));
          },
          List.of("shares: [[1, 3], [2, 4]]"),
          List.of("shares: [[1, 2], [3, 4]]"));
    }

    @Test
    void aMessageNamesTheDestinationThatItWasSentTo() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.consumer(app.queue("desk::drawer"));
            app.send(app.queue("desk::drawer"), "1");
            app.send(app.queue("desk"), "2");
            app.observeSorted("received", app.take(consumer, 2, Views::destination));
          },
          "received: [1 to queue desk::drawer, 2 to queue desk]");
    }

    @Test
    void sendsToTheAddressAndToItsQueueKeepOneOrderButOnWeftTwo() {
      brokers.assertKnownDifference(
          app -> {
            app.reconnect("consumerWindowSize=0");
            MessageConsumer consumer = app.consumer(app.queue("door::room"));
            app.send(app.queue("door::room"), "1");
            app.send(app.queue("door"), "2", "3");
            app.send(app.queue("door::room"), "4");
            app.observe("received", app.take(consumer, 4));
          },
          List.of("received: [1, 2, 3, 4]"),
          List.of("received: [2, 1, 3, 4]"));
    }

    @Test
    void aBrowserShowsTheQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("shelf::box"), "1", "2");
            app.observe("browsed", app.browse("shelf::box"));
          },
          "browsed: [1, 2]");
    }
  }

  @Nested
  class MulticastQueuesOfAnAddress {

    @Test
    void eachQueueAndEachSubscriberGetsEveryMessage() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer a = app.consumer(app.topic("news::news.a"));
            MessageConsumer b = app.consumer(app.topic("news::news.b"));
            MessageConsumer subscriber = app.consumer(app.topic("news"));
            app.send(app.topic("news"), "1", "2", END);
            app.observe("a", app.untilEnd(a));
            app.observe("b", app.untilEnd(b));
            app.observe("subscriber", app.untilEnd(subscriber));
          },
          "a: [1, 2]",
          "b: [1, 2]",
          "subscriber: [1, 2]");
    }

    @Test
    void aQueueCollectsWhileItsConsumerIsAway() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("away"), "before");
            app.consumer(app.topic("away::away.a")).close();
            app.reconnect("");
            app.send(app.topic("away"), "1", "2", END);
            app.observe("back", app.untilEnd(app.consumer(app.topic("away::away.a"))));
          },
          "back: [1, 2]");
    }

    @Test
    void consumersOfOneQueueCompete() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect("consumerWindowSize=0");
            MessageConsumer first = app.consumer(app.topic("shared::shared.a"));
            MessageConsumer second = app.consumer(app.topic("shared::shared.a"));
            app.send(app.topic("shared"), "1", "2", "3", "4", END);
            app.observe("first", app.take(first, 1));
            app.observe("second", app.take(second, 2));
            app.observe("first", app.untilEnd(first));
          },
          "first: [1]",
          "second: [2, 3]",
          "first: [4]");
    }

    @Test
    void aSendReachesOnlyTheQueueThatItNames() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer a = app.consumer(app.topic("aimed::aimed.a"));
            MessageConsumer b = app.consumer(app.topic("aimed::aimed.b"));
            app.send(app.topic("aimed::aimed.a"), "1");
            app.send(app.topic("aimed"), END);
            app.observe("a", app.untilEnd(a));
            app.observe("b", app.untilEnd(b));
          },
          "a: [1]",
          "b: []");
    }

    @Test
    void aSendMakesTheQueueThatItNames() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("early::early.a"), "1");
            app.send(app.topic("early"), "2", END);
            app.observe("a", app.untilEnd(app.consumer(app.topic("early::early.a"))));
          },
          "a: [1, 2]");
    }

    @Test
    void aConfiguredQueueCanBeReadAsAJmsQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("audit"), "1", END);
            MessageConsumer consumer = app.consumer(app.queue("audit::audit.log"));
            app.observe("log", app.untilEnd(consumer));
          },
          "log: [1]");
    }

    @Test
    void aMessageNamesTheTopicThatItWasSentTo() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.consumer(app.topic("named::named.a"));
            app.send(app.topic("named"), "1");
            app.observe("received", app.take(consumer, 1, Views::destination));
          },
          "received: [1 to topic named]");
    }
  }

  @Nested
  class ExclusiveQueuesAndPriority {
    /** Shows that the first of two consumers gets everything, and then the second. */
    private static void failOver(Application app, Queue queue) throws Exception {
      MessageConsumer first = app.consumer(queue);
      app.send(queue, "1");
      // Artemis chooses the consumer at the first delivery.
      app.observe("first", app.take(first, 1));
      RecordingListener second = app.listen(queue);
      app.send(queue, "2", "3", "4", END);
      app.observe("first", app.untilEnd(first));
      first.close();
      app.send(queue, "5", END);
      app.observe("second", second.untilEnd());
    }

    /** Artemis ignores the option if a consumer makes the queue, so a producer does. */
    @Test
    void anOptionMakesTheQueueExclusive() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("sole?exclusive=true");
            app.session().createProducer(queue).close();
            failOver(app, queue);
          },
          "first: [1]",
          "first: [2, 3, 4]",
          "second: [5]");
    }

    @Test
    void theQueueStaysExclusiveForThoseWhoLeaveOutTheOption() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("made?exclusive=true"), END);
            try (MessageConsumer consumer = app.consumer(app.queue("made"))) {
              app.receive(consumer);
            }
            failOver(app, app.queue("made"));
          },
          "first: [1]",
          "first: [2, 3, 4]",
          "second: [5]");
    }

    @Test
    void theConfigurationMakesAQueueExclusive() {
      brokers.assertBothObserve(
          app -> {
            failOver(app, app.queue("configured.exclusive"));
          },
          "first: [1]",
          "first: [2, 3, 4]",
          "second: [5]");
    }

    @Test
    void aLowerPriorityWaitsUntilTheHigherHasGone() {
      brokers.assertBothObserve(
          app -> {
            RecordingListener low = app.listen(app.queue("preferred?consumer-priority=-1"));
            // In the session that sends, a consumer's credit reaches the broker before the messages
            // do.
            MessageConsumer high =
                app.session().createConsumer(app.queue("preferred?consumer-priority=50"));
            app.send(app.queue("preferred"), "1", "2", "3", END);
            app.observe("high", app.untilEnd(high));
            high.close();
            app.send(app.queue("preferred"), "4", END);
            app.observe("low", low.untilEnd());
          },
          "high: [1, 2, 3]",
          "low: [4]");
    }
  }

  @Nested
  class Filters {

    @Test
    void aFilterReadsHeadersByArtemissNames() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("ordinary?filter-string=AMQPriority%3D4");
            app.session()
                .createProducer(queue)
                .send(app.session().createTextMessage("urgent"), DeliveryMode.PERSISTENT, 9, 0);
            app.send(queue, "ordinary", END);
            app.observe("received", app.untilEnd(app.consumer(queue)));
          },
          "received: [ordinary]");
    }

    @ParameterizedTest
    @ValueSource(
        strings = {
          "AMQPriority = 4 AND AMQDurable = 'DURABLE' AND AMQExpiration = 0",
          "AMQTimestamp > 0 AND AMQUserID LIKE 'ID:%' AND AMQAddress = 'headers'",
          "AMQGroupID = 'g' AND _AMQ_GROUP_ID = 'g'",
          "no_hyphenated_props:JMSPriority = 4"
        })
    void aSelectorReadsHeadersByArtemissNames(String selector) {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.session().createConsumer(app.topic("headers"), selector);
            app.send(app.topic("headers"), Map.of("JMSXGroupID", "g"), "1");
            app.observe("selected", app.take(consumer, 1));
          },
          "selected: [1]");
    }

    @Test
    void theAddressOfAQualifiedNameHasBothParts() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("outer::inner");
            MessageConsumer consumer =
                app.session().createConsumer(queue, "AMQAddress = 'outer::inner'");
            app.send(queue, "1");
            app.observe("selected", app.take(consumer, 1));
          },
          "selected: [1]");
    }

    @Test
    void onlyArtemisSelectsBySize() {
      brokers.assertKnownDifference(
          app ->
              app.observeOutcome(
                  "size", () -> app.session().createConsumer(app.queue("sized"), "AMQSize > 0")),
          List.of("size: accepted"),
          List.of("size: refused"));
    }

    @Test
    void aConfiguredQueueDropsWhatDoesNotMatch() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("configured.red");
            app.send(queue, Map.of("colour", "blue"), "blue");
            app.send(queue, "none");
            app.send(queue, Map.of("colour", "red"), "red", END);
            app.observe("received", app.untilEnd(app.consumer(queue)));
          },
          "received: [red]");
    }

    @Test
    void eachQueueOfATopicHasItsOwnFilter() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.topic("invoices"), Map.of("region", "US"), "us");
            app.send(app.topic("invoices"), Map.of("region", "EU"), "eu", END);
            app.observe("all", app.untilEnd(app.consumer(app.topic("invoices::invoices.all"))));
            app.observe("eu", app.untilEnd(app.consumer(app.topic("invoices::invoices.eu"))));
          },
          "all: [us, eu]",
          "eu: [eu]");
    }

    /** Artemis ignores the option if a consumer makes the queue, so a producer does. */
    @Test
    void anOptionGivesANewQueueItsFilter() {
      brokers.assertBothObserve(
          app -> {
            app.send(
                app.queue("filtered?filter-string=colour%3D'red'"),
                Map.of("colour", "red"),
                "first");
            app.send(app.queue("filtered"), Map.of("colour", "blue"), "blue");
            app.send(app.queue("filtered"), Map.of("colour", "red"), "red", END);
            app.observe("received", app.untilEnd(app.consumer(app.queue("filtered"))));
          },
          "received: [first, red]");
    }

    @Test
    void aProducerThatHasNotSentYetGivesANewQueueItsFilter() {
      brokers.assertBothObserve(
          app -> {
            app.session()
                .createProducer(app.queue("prepared?filter-string=colour%3D'red'"))
                .close();
            app.send(app.queue("prepared"), Map.of("colour", "blue"), "blue");
            app.send(app.queue("prepared"), Map.of("colour", "red"), "red", END);
            app.observe("received", app.untilEnd(app.consumer(app.queue("prepared"))));
          },
          "received: [red]");
    }

    @Test
    void theSelectorOfTheConsumerThatMakesATopicsQueueIsItsFilter() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer red =
                app.session().createConsumer(app.topic("paint::paint.a"), "colour = 'red'");
            app.send(app.topic("paint"), Map.of("colour", "blue"), "blue");
            app.send(app.topic("paint"), Map.of("colour", "red"), "red", END);
            app.observe("selected", app.untilEnd(red));
            red.close();
            MessageConsumer rest = app.consumer(app.topic("paint::paint.a"));
            app.send(app.topic("paint"), Map.of("colour", "red"), END);
            app.observe("left", app.untilEnd(rest));
          },
          "selected: [red]",
          "left: []");
    }
  }

  @Nested
  class Groups {
    private static final String CORE_GROUP = "_AMQ_GROUP_ID";
    private static final String JMS_GROUP = "JMSXGroupID";

    /** Shows that a consumer which joins later gets nothing of a group that has an owner. */
    private static void joinLater(Application app, Queue queue, Map<String, ?> properties)
        throws Exception {
      MessageConsumer owner = app.consumer(queue);
      app.send(queue, properties, "1");
      app.observe("owner", app.take(owner, 1, Views.properties(JMS_GROUP)));
      RecordingListener other = app.listen(queue);
      app.send(queue, properties, "2", "3", "4", END);
      app.observe("owner", app.untilEnd(owner));
      owner.close();
      app.send(queue, properties, "5", END);
      app.observe("other", other.untilEnd());
    }

    @Test
    void theCorePropertyMakesAGroup() {
      brokers.assertBothObserve(
          app -> {
            joinLater(app, app.queue("grouped"), Map.of(CORE_GROUP, "g"));
          },
          "owner: [1 {JMSXGroupID=g}]",
          "owner: [2, 3, 4]",
          "other: [5]");
    }

    @Test
    void theCorePropertyShowsAJmsGroup() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("aliased"), Map.of(JMS_GROUP, "g"), "1");
            app.observe(
                "received", app.drain("aliased", message -> message.getStringProperty(CORE_GROUP)));
          },
          "received: [g]");
    }

    @Test
    void theGroupIdOptionPutsEveryMessageInOneGroup() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect("groupID=g");
            joinLater(app, app.queue("one.group"), Map.of());
          },
          "owner: [1 {JMSXGroupID=g}]",
          "owner: [2, 3, 4]",
          "other: [5]");
    }

    @Test
    void theGroupIdOptionOverridesAMessagesOwnGroup() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect("groupID=option");
            app.send(app.queue("two.groups"), Map.of(JMS_GROUP, "own"), "1");
            app.observe("received", app.drain("two.groups", Views.properties(JMS_GROUP)));
          },
          "received: [1 {JMSXGroupID=option}]");
    }

    /**
     * With a redelivery delay Artemis lets the rest of the group overtake, so there is none here.
     */
    @Test
    void aGroupKeepsItsOrderThroughARollback() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("account"), Map.of(CORE_GROUP, "g"), "open", "credit", "debit", END);
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(app.queue("account"));
            app.observe("before", app.take(consumer, 1, Views::delivery));
            session.rollback();
            app.observe("after", app.untilEnd(consumer, 1, Views::delivery));
          },
          "before: [open#1]",
          "after: [open#2 redelivered, credit#1, debit#1]");
    }
  }

  @Nested
  class ConnectionOptions {

    @Test
    void aPreAcknowledgedMessageDoesNotReturn() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("pre"), "1");
            app.reconnect("preAcknowledge=true");
            Session session = app.newSession(Session.CLIENT_ACKNOWLEDGE);
            app.observe("received", app.take(session.createConsumer(app.queue("pre")), 1));
            app.reconnect("");
            app.observe("left", app.drain("pre"));
          },
          "received: [1]",
          "left: []");
    }

    @Test
    void aPreAcknowledgedMessageDoesNotReturnAfterARollback() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("pre.transacted"), "1");
            app.reconnect("preAcknowledge=true");
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            app.observe(
                "received", app.take(session.createConsumer(app.queue("pre.transacted")), 1));
            session.rollback();
            app.reconnect("");
            app.observe("left", app.drain("pre.transacted"));
          },
          "received: [1]",
          "left: []");
    }

    @Test
    void aProducerSendsNoMoreThanItsRateInASecond() {
      brokers.assertBothObserve(
          app -> {
            app.reconnect("producerMaxRate=4");
            long start = System.nanoTime();
            app.send(app.queue("slow.producer"), "1", "2", "3", "4", END);
            app.observeAtLeast("five sends", 1000, start);
            app.observe("received", app.untilEnd(app.consumer(app.queue("slow.producer"))));
          },
          "five sends: at least 1000 ms",
          "received: [1, 2, 3, 4]");
    }

    @Test
    void aConsumerReceivesNoMoreThanItsRateInASecond() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("slow.consumer"), "1", "2", "3", "4", END);
            app.reconnect("consumerMaxRate=4");
            long start = System.nanoTime();
            app.observe("received", app.untilEnd(app.consumer(app.queue("slow.consumer"))));
            app.observeAtLeast("five receives", 1000, start);
          },
          "received: [1, 2, 3, 4]",
          "five receives: at least 1000 ms");
    }

    @Test
    void aListenerGetsNoMoreThanItsRateInASecond() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("slow.listener"), "1", "2", "3", "4", END);
            app.reconnect("consumerMaxRate=4");
            long start = System.nanoTime();
            RecordingListener listener = app.listen(app.queue("slow.listener"));
            app.observe("received", listener.untilEnd());
            app.observeAtLeast("five deliveries", 1000, start);
          },
          "received: [1, 2, 3, 4]",
          "five deliveries: at least 1000 ms");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"wild.#", "wild.*"})
  void aSendToATopicsWildcardIsRefused(String wildcard) {
    brokers.assertBothObserve(
        app -> {
          app.consumer(app.topic("wild.a"));
          app.observeOutcome("send", () -> app.send(app.topic(wildcard), "1"));
        },
        "send: refused");
  }
}
