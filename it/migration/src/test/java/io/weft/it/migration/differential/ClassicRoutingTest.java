package io.weft.it.migration.differential;

import static io.weft.it.migration.differential.Application.END;

import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Classic's names for several destinations at once, on Classic and on Weft. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClassicRoutingTest {
  private Comparison brokers;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    brokers = new Comparison(folder, new ClassicBroker(service -> {}), "");
  }

  @AfterAll
  void stop() throws Exception {
    brokers.stop();
  }

  @Nested
  class VirtualTopics {

    @Test
    void eachConsumerQueueAndEachSubscriberGetsEveryMessage() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("VirtualTopic.Each");
            MessageConsumer a = app.consumer(app.queue("Consumer.A.VirtualTopic.Each"));
            MessageConsumer b = app.consumer(app.queue("Consumer.B.VirtualTopic.Each"));
            MessageConsumer subscriber = app.consumer(topic);
            app.send(topic, "1", "2", END);
            app.observe("A", app.untilEnd(a));
            app.observe("B", app.untilEnd(b));
            app.observe("subscriber", app.untilEnd(subscriber));
          },
          "A: [1, 2]",
          "B: [1, 2]",
          "subscriber: [1, 2]");
    }

    @Test
    void aCopyNamesItsQueueAsItsDestination() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("VirtualTopic.Named");
            MessageConsumer a = app.consumer(app.queue("Consumer.A.VirtualTopic.Named"));
            MessageConsumer subscriber = app.consumer(topic);
            app.send(topic, "1");
            app.observe("A", app.take(a, 1, Views::destination));
            app.observe("subscriber", app.take(subscriber, 1, Views::destination));
          },
          "A: [1 to queue Consumer.A.VirtualTopic.Named]",
          "subscriber: [1 to topic VirtualTopic.Named]");
    }

    @Test
    void consumersOfOneQueueCompete() {
      brokers.assertBothObserve(
          app -> {
            String name = "Consumer.A.VirtualTopic.Shared";
            MessageConsumer first = app.consumer(app.queue(name + "?consumer.prefetchSize=0"));
            MessageConsumer second = app.consumer(app.queue(name + "?consumer.prefetchSize=0"));
            app.send(app.topic("VirtualTopic.Shared"), "1", "2", "3", "4", END);
            app.observe("first", app.take(first, 1));
            app.observe("second", app.take(second, 2));
            app.observe("first", app.untilEnd(first));
          },
          "first: [1]",
          "second: [2, 3]",
          "first: [4]");
    }

    @Test
    void aQueueCollectsFromItsFirstConsumerOnAndWhileThatIsAway() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("VirtualTopic.Away");
            app.send(topic, "before");
            app.consumer(app.queue("Consumer.A.VirtualTopic.Away")).close();
            app.reconnect("");
            app.send(topic, "1", "2");
            app.observe("browsed", app.browse("Consumer.A.VirtualTopic.Away"));
            app.observe("A", app.drain("Consumer.A.VirtualTopic.Away"));
          },
          "browsed: [1, 2]",
          "A: [1, 2]");
    }

    @Test
    void aQueueCollectsAfterARestartEvenIfItWasEmpty() {
      brokers.assertBothObserve(
          app -> {
            app.consumer(app.queue("Consumer.Full.VirtualTopic.Restart")).close();
            app.send(app.topic("VirtualTopic.Restart"), "before");
            app.consumer(app.queue("Consumer.Empty.VirtualTopic.Restart")).close();
            app.restartBroker();
            app.send(app.topic("VirtualTopic.Restart"), "after");
            app.observe("full", app.drain("Consumer.Full.VirtualTopic.Restart"));
            app.observe("empty", app.drain("Consumer.Empty.VirtualTopic.Restart"));
          },
          "full: [before, after]",
          "empty: [after]");
    }

    @Test
    void aWildcardQueueCollectsEachTopicThatItMatches() {
      brokers.assertBothObserve(
          app -> {
            Queue queue = app.queue("Consumer.A.VirtualTopic.Wild.>");
            MessageConsumer consumer = app.consumer(queue);
            app.send(app.topic("VirtualTopic.Wild.eu"), "1");
            app.send(app.topic("VirtualTopic.Tame.eu"), "other");
            app.send(app.topic("VirtualTopic.Wild.us.east"), "2", END);
            app.observe("present", app.untilEnd(consumer));
            consumer.close();
            app.send(app.topic("VirtualTopic.Wild.asia"), "3", END);
            app.observe("back", app.untilEnd(app.consumer(queue)));
          },
          "present: [1, 2]",
          "back: [3]");
    }

    @Test
    void aCopyNamesAWildcardQueueAsItWasWrittenButOnWeftWithAHash() {
      brokers.assertKnownDifference(
          app -> {
            MessageConsumer consumer = app.consumer(app.queue("Consumer.A.VirtualTopic.Spelt.>"));
            app.send(app.topic("VirtualTopic.Spelt.eu"), "1");
            app.observe("A", app.take(consumer, 1, Views::destination));
          },
          List.of("A: [1 to queue Consumer.A.VirtualTopic.Spelt.>]"),
          List.of("A: [1 to queue Consumer.A.VirtualTopic.Spelt.#]"));
    }

    @Test
    void aSelectorLeavesTheOtherMessagesInTheQueue() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("VirtualTopic.Selected");
            MessageConsumer red =
                app.session()
                    .createConsumer(
                        app.queue("Consumer.A.VirtualTopic.Selected"), "colour = 'red'");
            app.send(topic, Map.of("colour", "blue"), "blue");
            app.send(topic, Map.of("colour", "red"), "red", END);
            app.observe("selected", app.untilEnd(red));
            red.close();
            app.observe("left", app.drain("Consumer.A.VirtualTopic.Selected"));
          },
          "selected: [red]",
          "left: [blue]");
    }

    @Test
    void aSendToOneConsumerQueueReachesNoOther() {
      brokers.assertBothObserve(
          app -> {
            app.consumer(app.queue("Consumer.B.VirtualTopic.Direct")).close();
            app.send(app.queue("Consumer.A.VirtualTopic.Direct"), "direct");
            app.send(app.topic("VirtualTopic.Direct"), "published");
            app.observe("A", app.drain("Consumer.A.VirtualTopic.Direct"));
            app.observe("B", app.drain("Consumer.B.VirtualTopic.Direct"));
          },
          "A: [direct, published]",
          "B: [published]");
    }

    @Test
    void onlyACommittedSendIsCopied() {
      brokers.assertBothObserve(
          app -> {
            Topic topic = app.topic("VirtualTopic.Transacted");
            app.consumer(app.queue("Consumer.A.VirtualTopic.Transacted")).close();
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            app.send(session, topic, Map.of(), "rolled back");
            session.rollback();
            app.send(session, topic, Map.of(), "committed");
            session.commit();
            app.observe("A", app.drain("Consumer.A.VirtualTopic.Transacted"));
          },
          "A: [committed]");
    }

    @Test
    void aTopicWithoutThePrefixIsNotCopied() {
      brokers.assertBothObserve(
          app -> {
            app.consumer(app.queue("Consumer.A.Ordinary")).close();
            app.send(app.topic("Ordinary"), "published");
            app.send(app.queue("Consumer.A.Ordinary"), "direct");
            app.observe("A", app.drain("Consumer.A.Ordinary"));
          },
          "A: [direct]");
    }
  }

  @Nested
  class Composites {

    @Test
    void aSendReachesEachQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("each.a,each.b"), "1", "2");
            app.observe("a", app.drain("each.a"));
            app.observe("b", app.drain("each.b"));
          },
          "a: [1, 2]",
          "b: [1, 2]");
    }

    @Test
    void spacesAndRepeatedPartsAreIgnored() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("spaced.a, spaced.b ,spaced.a"), "1");
            app.observe("a", app.drain("spaced.a"));
            app.observe("b", app.drain("spaced.b"));
          },
          "a: [1]",
          "b: [1]");
    }

    @Test
    void aPrefixGivesAPartTheOtherKind() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("mixed.t"));
            app.send(app.queue("mixed.q,topic://mixed.t"), "as queue");
            app.send(app.topic("queue://mixed.q,mixed.t"), "as topic");
            app.send(app.topic("mixed.t"), END);
            app.observe("queue", app.drain("mixed.q"));
            app.observe("topic", app.untilEnd(subscriber));
          },
          "queue: [as queue, as topic]",
          "topic: [as queue, as topic]");
    }

    @Test
    void aCopyNamesItsPartAsItsDestination() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("named.t"));
            app.send(app.queue("named.q,topic://named.t"), "1");
            app.observe("queue", app.drain("named.q", Views::destination));
            app.observe("topic", app.take(subscriber, 1, Views::destination));
          },
          "queue: [1 to queue named.q]",
          "topic: [1 to topic named.t]");
    }

    @Test
    void aRollbackReachesNoPartAndACommitReachesAll() {
      brokers.assertBothObserve(
          app -> {
            Queue parts = app.queue("atomic.a,atomic.b,topic://atomic.t");
            MessageConsumer subscriber = app.consumer(app.topic("atomic.t"));
            Session session = app.newSession(Session.SESSION_TRANSACTED);
            app.send(session, parts, Map.of(), "rolled back");
            session.rollback();
            app.send(session, parts, Map.of(), "committed");
            session.commit();
            app.send(app.topic("atomic.t"), END);
            app.observe("a", app.drain("atomic.a"));
            app.observe("b", app.drain("atomic.b"));
            app.observe("t", app.untilEnd(subscriber));
          },
          "a: [committed]",
          "b: [committed]",
          "t: [committed]");
    }

    @Test
    void eachCopyHasTheIdThatTheSenderSaw() {
      brokers.assertBothObserve(
          app -> {
            Message sent = app.session().createTextMessage("1");
            app.session().createProducer(app.queue("id.a,id.b")).send(sent);
            for (String queue : List.of("id.a", "id.b")) {
              Message copy = app.receive(app.consumer(app.queue(queue)));
              app.observe(queue, copy.getJMSMessageID().equals(sent.getJMSMessageID()));
            }
          },
          "id.a: true",
          "id.b: true");
    }

    @Test
    void aPartMayBeAVirtualTopic() {
      brokers.assertBothObserve(
          app -> {
            app.consumer(app.queue("Consumer.A.VirtualTopic.Part")).close();
            app.send(app.queue("part.q,topic://VirtualTopic.Part"), "1");
            app.observe("queue", app.drain("part.q"));
            app.observe("A", app.drain("Consumer.A.VirtualTopic.Part"));
          },
          "queue: [1]",
          "A: [1]");
    }

    @Test
    void aWildcardSubscriberGetsACopyForEachPartThatItMatches() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("twice.*"));
            app.send(app.topic("twice.a,twice.b"), "1");
            app.send(app.topic("twice.a"), END);
            app.send(app.topic("twice.b"), END);
            app.observe("subscriber", app.untilEnd(subscriber, 2, Views::body));
          },
          "subscriber: [1, 1]");
    }

    @Test
    void aConsumerTakesFromEachQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("read.a"), "1", END);
            MessageConsumer consumer = app.consumer(app.queue("read.a,read.b"));
            app.send(app.queue("read.b"), "2", END);
            app.observeSorted("both", app.untilEnd(consumer, 2, Views::destination));
            consumer.close();
            app.observe("left in a", app.drain("read.a"));
            app.observe("left in b", app.drain("read.b"));
          },
          "both: [1 to queue read.a, 2 to queue read.b]",
          "left in a: []",
          "left in b: []");
    }

    @Test
    void aSubscriberWhosePartsOverlapGetsOneCopy() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("overlap.a,overlap.*"));
            app.send(app.topic("overlap.a"), "1", "2", END);
            app.observe("subscriber", app.untilEnd(subscriber));
          },
          "subscriber: [1, 2]");
    }

    @Test
    void aSubscriberHearsEachTopic() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("hear.a,hear.b"));
            app.send(app.topic("hear.c"), "other");
            app.send(app.topic("hear.a"), "1", END);
            app.send(app.topic("hear.b"), "2", END);
            app.observeSorted("both", app.untilEnd(subscriber, 2, Views::destination));
          },
          "both: [1 to topic hear.a, 2 to topic hear.b]");
    }

    @Test
    void whatAConsumerDoesNotAcknowledgeReturnsToItsOwnQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("back.a"), "1");
            app.send(app.queue("back.b"), "2");
            try (Session session = app.newSession(Session.CLIENT_ACKNOWLEDGE)) {
              app.observeSorted(
                  "both", app.take(session.createConsumer(app.queue("back.a,back.b")), 2));
            }
            app.observe("a", app.drain("back.a"));
            app.observe("b", app.drain("back.b"));
          },
          "both: [1, 2]",
          "a: [1]",
          "b: [2]");
    }

    @Test
    void aDurableSubscriptionCollectsEachTopic() {
      brokers.assertBothObserve(
          app -> {
            Topic both = app.topic("kept.a,kept.b");
            app.session().createDurableSubscriber(both, "composite").close();
            app.reconnect("");
            app.send(app.topic("kept.c"), "other");
            app.send(app.topic("kept.a"), "1", END);
            app.send(app.topic("kept.b"), "2", END);
            MessageConsumer back = app.session().createDurableSubscriber(both, "composite");
            app.observeSorted("back", app.untilEnd(back, 2, Views::destination));
          },
          "back: [1 to topic kept.a, 2 to topic kept.b]");
    }

    @Test
    void aBrowserShowsEachQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("shown.a"), "1");
            app.send(app.queue("shown.b"), "2");
            app.observeSorted("browsed", app.browse("shown.a,shown.b"));
            app.observe("left in a", app.drain("shown.a"));
          },
          "browsed: [1, 2]",
          "left in a: [1]");
    }
  }

  @Nested
  class Wildcards {

    @Test
    void aStarIsOneWordOfATopic() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("star.*.price"));
            for (String name :
                List.of("star.price", "star.a.price", "star.a.b.price", "star.b.price")) {
              app.send(app.topic(name), name);
            }
            app.send(app.topic("star.a.price"), END);
            app.observe("matched", app.untilEnd(subscriber));
          },
          "matched: [star.a.price, star.b.price]");
    }

    @Test
    void anAngleIsTheRestOfATopicEvenIfThatIsEmpty() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer subscriber = app.consumer(app.topic("rest.>"));
            for (String name : List.of("rest", "rest.a", "restless.a", "rest.a.b")) {
              app.send(app.topic(name), "1");
            }
            app.send(app.topic("rest.a"), END);
            app.observe("matched", app.untilEnd(subscriber, 1, Views::destination));
          },
          "matched: [1 to topic rest, 1 to topic rest.a, 1 to topic rest.a.b]");
    }

    @Test
    void aDurableSubscriptionCollectsTopicsThatAreMadeLater() {
      brokers.assertBothObserve(
          app -> {
            Topic all = app.topic("later.>");
            app.session().createDurableSubscriber(all, "wildcard").close();
            app.send(app.topic("later.a"), "1", END);
            app.send(app.topic("later.b.c"), "2", END);
            MessageConsumer back = app.session().createDurableSubscriber(all, "wildcard");
            app.observeSorted("back", app.untilEnd(back, 2, Views::destination));
          },
          "back: [1 to topic later.a, 2 to topic later.b.c]");
    }

    @Test
    void aStarIsOneWordOfAQueue() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("one"), "short");
            app.send(app.queue("one.a.b"), "long");
            app.send(app.queue("one.a"), "1", END);
            app.send(app.queue("one.b"), "2", END);
            MessageConsumer consumer = app.consumer(app.queue("one.*"));
            app.observeSorted("matched", app.untilEnd(consumer, 2, Views::destination));
            app.observe("one", app.drain("one"));
            app.observe("one.a.b", app.drain("one.a.b"));
          },
          "matched: [1 to queue one.a, 2 to queue one.b]",
          "one: [short]",
          "one.a.b: [long]");
    }

    @Test
    void anAngleIsTheRestOfAQueueEvenIfThatIsEmpty() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("deeper.a"), "other");
            app.send(app.queue("deep"), "1", END);
            app.send(app.queue("deep.a"), "2", END);
            app.send(app.queue("deep.a.b"), "3", END);
            MessageConsumer consumer = app.consumer(app.queue("deep.>"));
            app.observeSorted("matched", app.untilEnd(consumer, 3, Views::destination));
            app.observe("deeper.a", app.drain("deeper.a"));
          },
          "matched: [1 to queue deep, 2 to queue deep.a, 3 to queue deep.a.b]",
          "deeper.a: [other]");
    }

    @Test
    void aConsumerTakesFromQueuesThatAreMadeLater() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.consumer(app.queue("new.>"));
            app.send(app.queue("new.a"), "1", "2", "3", END);
            app.observe("a", app.untilEnd(consumer));
            app.send(app.queue("new.b.c"), "4", END);
            app.observe("b.c", app.untilEnd(consumer));
            consumer.close();
            app.observe("left in a", app.drain("new.a"));
          },
          "a: [1, 2, 3]",
          "b.c: [4]",
          "left in a: []");
    }

    @Test
    void aWildcardOverQueuesHearsNoTopic() {
      brokers.assertBothObserve(
          app -> {
            MessageConsumer consumer = app.consumer(app.queue("kind.>"));
            MessageConsumer subscriber = app.consumer(app.topic("kind.>"));
            app.send(app.topic("kind.a"), "published");
            app.send(app.queue("kind.a"), "queued", END);
            app.send(app.topic("kind.a"), END);
            app.observe("queues", app.untilEnd(consumer));
            app.observe("topics", app.untilEnd(subscriber));
          },
          "queues: [queued]",
          "topics: [published]");
    }

    @Test
    void aWildcardConsumerHasASelector() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("chosen.a"), Map.of("colour", "blue"), "blue");
            app.send(app.queue("chosen.a"), Map.of("colour", "red"), "red", END);
            MessageConsumer red =
                app.session().createConsumer(app.queue("chosen.*"), "colour = 'red'");
            app.observe("selected", app.untilEnd(red));
            app.observe("left", app.drain("chosen.a"));
          },
          "selected: [red]",
          "left: [blue]");
    }

    @Test
    void aBrowserShowsEachQueueThatMatches() {
      brokers.assertBothObserve(
          app -> {
            app.send(app.queue("seen.a"), "1", "2");
            app.send(app.queue("seen.b"), "3");
            app.send(app.queue("unseen.a"), "other");
            app.observeSorted("browsed", app.browse("seen.>"));
            app.observe("left in a", app.drain("seen.a"));
          },
          "browsed: [1, 2, 3]",
          "left in a: [1, 2]");
    }
  }
}
