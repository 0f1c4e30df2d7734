package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PolicyTest extends DurableFixture {
  private Session transacted(String... options) throws JMSException {
    return connect(url(), options).createSession(Session.SESSION_TRANSACTED);
  }

  @Test
  void aDeadLetterSaysWhereItDiedAndReturnsToThatOneSubscription() throws Exception {
    start(policies("[topic:t]\nmaxDeliveryAttempts = 2\ndeadLetterQueue = dead.{name}"));
    Session failing = transacted("clientID=shop");
    MessageConsumer billing = failing.createDurableConsumer(TOPIC, "billing");
    MessageConsumer other = session().createSharedDurableConsumer(TOPIC, "other");
    long before = System.currentTimeMillis();
    send(TOPIC, "x");
    failNext(failing, billing);
    failNext(failing, billing);
    assertThat(drain(other)).containsExactly("x");
    MessageConsumer plain = session().createConsumer(TOPIC);

    Message letter =
        (Message) session().createBrowser(queue("dead.t")).getEnumeration().nextElement();
    assertThat(letter.getStringProperty("_AMQ_ORIG_ADDRESS")).isEqualTo("t");
    assertThat(letter.getStringProperty("JMS_WeftOrigin")).isEqualTo("subscription");
    assertThat(letter.getStringProperty("JMS_WeftSubscription")).isEqualTo("billing");
    assertThat(letter.getStringProperty("JMS_WeftClientID")).isEqualTo("shop");
    assertThat(letter.getStringProperty("JMS_WeftReason")).isEqualTo("undeliverable");
    assertThat(letter.getIntProperty("JMS_WeftAttempts")).isEqualTo(2);
    assertThat(letter.getLongProperty("JMS_WeftDeadAt"))
        .isBetween(before, System.currentTimeMillis());

    weft("move", "dead.t").success();
    assertThat(drain(billing)).containsExactly("x");
    assertThat(drain(other)).isEmpty();
    assertThat(drain(plain)).isEmpty();
  }

  @Test
  void aPlainSubscribersLetterFollowsThePolicyAndCannotClaimAnotherOrigin() throws Exception {
    start(policies("[t]\nmaxDeliveryAttempts = 1\ndeadLetterQueue = dead"));
    Session failing = transacted();
    MessageConsumer subscriber = failing.createConsumer(TOPIC);
    sendWith(session(), TOPIC, "x", "JMS_WeftOrigin", "queue");

    failNext(failing, subscriber);

    eventually()
        .until(
            () ->
                browse(queue("dead"), "JMS_WeftOrigin = 'subscriber' AND JMS_WeftAttempts = 1")
                        .size()
                    == 1);
    assertThat(weft("move", "dead").failure(1)).contains("plain subscriber");
  }

  @Test
  void expiredMessagesGoToTheirOwnQueueOrNowhere() throws Exception {
    start(policies("[#]\nexpiryQueue = none\n[q]\nexpiryQueue = late"));
    Session session = session();
    session
        .createProducer(queue("other,q"))
        .send(session.createTextMessage("x"), DeliveryMode.PERSISTENT, 4, 1);

    Message letter = next(session.createConsumer(queue("late")));

    assertThat(letter.getStringProperty("JMS_WeftReason")).isEqualTo("expired");
    assertThat(drain(queue("other,ExpiryQueue"))).isEmpty();
  }

  @Test
  void aCopyIsForwardedOnceAndNotAgain() throws Exception {
    start(
        policies(
            """
        [#]
        forward = queue://audit
        [queue:q]
        forward = queue://audit
        forward = topic://t where colour = 'red'
        [topic:t]
        forward = queue://q
        """));
    MessageConsumer subscriber = session().createConsumer(TOPIC);

    send(QUEUE, "plain");
    sendWith(session(), QUEUE, "red", "colour", "red");

    assertThat(drain(QUEUE)).containsExactly("plain", "red");
    assertThat(drain(queue("audit"))).containsExactly("plain", "red");
    assertThat(drain(subscriber)).containsExactly("red");
  }

  @Test
  void forwardOnlyKeepsWhatNoForwardTakes() throws Exception {
    start(policies("[queue:q]\nforward = queue://red where colour = 'red'\nforwardOnly = true"));

    send(QUEUE, "plain");
    sendWith(session(), QUEUE, "red", "colour", "red");

    assertThat(drain(QUEUE)).containsExactly("plain");
    assertThat(drain(queue("red"))).containsExactly("red");
  }

  @Test
  void withoutAutoCreateOnlyDeclaredDestinationsExist() throws Exception {
    start(policies("[#]\nautoCreate = false\n[queue:q]\ntopic = t\nfilter = colour = 'red'"));

    for (Destination unknown :
        List.of(queue("qq"), topic("tt"), queue("q,qq"), queue("Consumer.A.VirtualTopic.X"))) {
      assertThatThrownBy(() -> send(unknown, "x"))
          .isInstanceOf(InvalidDestinationException.class)
          .hasMessageContaining("autoCreate");
      assertThatThrownBy(() -> session().createConsumer(unknown))
          .isInstanceOf(InvalidDestinationException.class);
    }
    send(TOPIC, "plain");
    sendWith(session(), TOPIC, "red", "colour", "red");

    assertThat(drain(queue("t::q"))).containsExactly("red");
    assertThat(drain(queue("DLQ"))).isEmpty();
    assertThat(weft("delete", "q").failure(1)).contains("declare");
  }

  @Test
  void aRetroactiveConsumerStartsWithTheLatestMessagesOfEachTopic() throws Exception {
    start(policies("[topic:p.*]\nretroactiveMessages = 2"));
    send(topic("p.a"), "1", "2");
    send(topic("p.b"), "3");
    send(topic("p.a"), "4");

    MessageConsumer late = session().createConsumer(topic("p.>?consumer.retroactive=true"));
    MessageConsumer plain = session().createConsumer(topic("p.>"));
    send(topic("p.b"), "5");

    assertThat(drain(late)).containsExactly("2", "3", "4", "5");
    assertThat(drain(plain)).containsExactly("5");
  }

  @Test
  void aChangedFileActsOnWhatIsOpenAndOneWithAMistakeStartsNoNode() throws Exception {
    start(policies(""));
    Session session = session();
    Session failing = transacted();
    MessageConsumer subscriber = failing.createConsumer(TOPIC);
    session.createSharedDurableConsumer(topic("old"), "away").close();
    MessageConsumer present = session.createSharedDurableConsumer(topic("old"), "present");
    send(session, QUEUE, "before");

    policies(
        "[q]\nlastValueKey = k\n[t]\nmaxDeliveryAttempts = 1\n[topic:old]\nsubscriptionExpiry = 1s");
    eventually().until(() -> !weft("stat").success().contains("away"));
    policies("[q]\nlastValue");

    sendWith(session, QUEUE, "1", "k", "same");
    sendWith(session, QUEUE, "2", "k", "same");
    send(session, TOPIC, "x");
    send(session, topic("old"), "kept");
    failNext(failing, subscriber);
    assertThat(drain(QUEUE)).containsExactly("before", "2");
    assertThat(text(next(session.createConsumer(queue("DLQ"))))).isEqualTo("x");
    assertThat(drain(present)).containsExactly("kept");
    assertThatThrownBy(this::restart).hasMessageContainingAll("policies.conf", "line 2");
  }

  @Test
  void aBusyTopicLeavesAQuietOneItsHistory() throws Exception {
    start("memoryLimit=1m", policies("[topic:#]\nretroactiveMessages = 100"));
    String[] flood = Collections.nCopies(20, "x".repeat(8000)).toArray(String[]::new);

    send(topic("busy"), flood);
    send(TOPIC, "y".repeat(8000));
    send(topic("busy"), flood);

    assertThat(drain(session().createConsumer(topic("t?consumer.retroactive=true")))).hasSize(1);
    assertThat(drain(session().createConsumer(topic("busy?consumer.retroactive=true"))))
        .hasSizeBetween(1, 8);
  }

  @Test
  void withoutAutoCreateATopicThatADeclaredQueueCollectsCanBeMade() throws Exception {
    start(policies("[#]\nautoCreate = false\n[queue:q]\ntopic = invoices.#"));

    send(topic("invoices.eu"), "x");

    assertThat(drain(QUEUE)).containsExactly("x");
  }

  @Test
  void otherBrokersIdentifiersHoldInPoliciesAndAcrossARestart() throws Exception {
    start(policies("[queue:q]\nforward = queue://copies where AMQDurable = 'DURABLE'"));
    String selector = "JMSDestination = 'topic://t'";
    session().createSharedDurableConsumer(TOPIC, "s", selector).close();
    send(QUEUE, "1");
    send(queue("fq?filter-string=AMQPriority%3D4"), "1");

    restart();
    send(queue("q,fq,topic://t"), "2");
    send(TOPIC, "3");

    assertThat(drain(queue("fq"))).containsExactly("1", "2");
    assertThat(drain(queue("copies"))).containsExactly("1", "2");
    assertThat(drain(session().createSharedDurableConsumer(TOPIC, "s", selector)))
        .containsExactly("3");
  }

  @Test
  void aTopicsSectionSaysWhatHappensToASlowSubscriber() throws Exception {
    start("ringSize=16KiB", policies("[topic:t]\nslowSubscriber = drop"));
    Session slow = connect(url(), "consumerWindowSize=4096").createSession();
    MessageConsumer dropping = slow.createConsumer(TOPIC);
    MessageConsumer spilling = slow.createConsumer(topic("other"));

    send(topic("t,other"), Collections.nCopies(40, "x".repeat(2000)).toArray(String[]::new));

    assertThat(drain(dropping)).hasSizeBetween(1, 39);
    assertThat(drain(spilling)).hasSize(40);
  }
}
