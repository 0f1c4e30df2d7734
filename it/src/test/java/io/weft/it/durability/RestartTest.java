package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node still has after it has been stopped and started. */
class RestartTest extends DurableFixture {
  @Test
  void persistentMessagesSurviveWithTheirHeadersAndOthersDoNot() throws Exception {
    start();
    Session session = session();
    MessageProducer producer = session.createProducer(QUEUE);
    producer.send(session.createTextMessage("fleeting"), DeliveryMode.NON_PERSISTENT, 9, 0);
    Message sent = session.createTextMessage("kept");
    sent.setIntProperty("size", 7);
    producer.send(sent, DeliveryMode.PERSISTENT, 6, 3_600_000);

    restart();

    MessageConsumer consumer = session().createConsumer(QUEUE);
    Message got = next(consumer);
    assertThat(text(got)).isEqualTo("kept");
    assertThat(got.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
    assertThat(got.getJMSExpiration()).isEqualTo(sent.getJMSExpiration());
    assertThat(got.getJMSPriority()).isEqualTo(6);
    assertThat(got.getIntProperty("size")).isEqualTo(7);
    assertThat(drain(consumer)).isEmpty();
  }

  @Test
  void afterACleanStopOnlyWhatWasHandedOverIsFlagged() throws Exception {
    start();
    send(QUEUE, "a", "b", "c");
    try (Connection connection = connect(url())) {
      MessageConsumer consumer =
          connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE);
      next(consumer).acknowledge();
      next(consumer);
    }

    restart();

    assertThat(drain(QUEUE)).containsExactly("b*", "c");
  }

  @Test
  void whatAConsumerHeldWhenTheNodeStoppedIsFlagged() throws Exception {
    start();
    send(QUEUE, "a", "b", "c", "d");
    MessageConsumer consumer =
        connect(url(), "reconnectAttempts=0", "consumerWindowSize=0")
            .createSession(Session.CLIENT_ACKNOWLEDGE)
            .createConsumer(QUEUE);
    next(consumer);
    next(consumer);

    restart();

    assertThat(drain(QUEUE)).startsWith("a*", "b*").hasSize(4);
  }

  @Test
  void afterACrashWhatMayHaveBeenHandedOverIsFlaggedAndNothingElse() throws Exception {
    KillableNode process = own(new KillableNode(folder, KillableNode.QUICK_START));
    process.start();
    Connection connection =
        connect(process.url("tcp"), "reconnectAttempts=0", "blockOnAcknowledge=true");
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    send(session, QUEUE, "acknowledged", "seen");
    send(session, queue("unread"), "unseen");
    send(connection.createSession(Session.SESSION_TRANSACTED), queue("unread"), "uncommitted");
    MessageConsumer consumer = session.createConsumer(QUEUE);
    next(consumer).acknowledge();
    next(consumer);

    process.kill();
    start();
    restart();
    send(QUEUE, "later");

    assertThat(drain(QUEUE)).containsExactly("seen*", "later");
    assertThat(drain(queue("unread"))).containsExactly("unseen");
  }

  @Test
  void deliveryCountsAddUpAcrossRestartsAndTheDeadLetterSurvives() throws Exception {
    start("maxDeliveryAttempts=3");
    send(QUEUE, "poison");
    for (int attempt = 1; attempt <= 3; attempt++) {
      try (Connection connection = connect(url())) {
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        assertThat(next(session.createConsumer(QUEUE)).getIntProperty("JMSXDeliveryCount"))
            .isEqualTo(attempt);
        session.rollback();
      }
      restart();
    }

    assertThat(drain(QUEUE)).isEmpty();
    Message dead = next(session().createConsumer(queue("DLQ")));
    assertThat(text(dead)).isEqualTo("poison");
    assertThat(dead.getStringProperty("_AMQ_ORIG_ADDRESS")).isEqualTo("q");
  }

  @Test
  void durableSubscriptionsKeepTheirSelectorsAndTheirOwnProgress() throws Exception {
    start();
    try (Connection connection = connect(url(), "clientID=a")) {
      Session session = connection.createSession();
      session.createDurableConsumer(TOPIC, "red", "colour = 'red'", false);
      MessageConsumer all = session.createSharedDurableConsumer(TOPIC, "all");
      session.createDurableConsumer(TOPIC, "ended").close();
      sendWith(session, TOPIC, "1", "colour", "red");
      sendWith(session, TOPIC, "2", "colour", "blue");
      next(all);
      session.unsubscribe("ended");
    }

    restart();
    sendWith(session(), TOPIC, "3", "colour", "blue");
    sendWith(session(), TOPIC, "4", "colour", "red");

    Session session = connect(url(), "clientID=a").createSession();
    assertThat(drain(session.createDurableConsumer(TOPIC, "red", "colour = 'red'", false)))
        .containsExactly("1", "4");
    assertThat(drain(session.createSharedDurableConsumer(TOPIC, "all")))
        .containsExactly("2", "3", "4");
    assertThatThrownBy(() -> session.unsubscribe("ended"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDelayedMessageComesWhenItIsDueAndNoSooner(boolean toTopic) throws Exception {
    start();
    Session session = session();
    MessageConsumer consumer =
        toTopic ? session.createSharedDurableConsumer(TOPIC, "s") : session.createConsumer(QUEUE);
    Session sender = session();
    MessageProducer producer = sender.createProducer(toTopic ? TOPIC : QUEUE);
    producer.setDeliveryDelay(3_600_000);
    producer.send(sender.createTextMessage("in an hour"));
    producer.setDeliveryDelay(500);
    producer.send(sender.createTextMessage("soon"));

    restart();

    Message message = next(consumer);
    assertThat(text(message)).isEqualTo("soon");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(message.getJMSDeliveryTime());
    assertThat(drain(consumer)).isEmpty();
  }

  @Test
  void aDuplicateIdIsRememberedAfterItsMessageHasGone() throws Exception {
    start();
    sendWith(session(), QUEUE, "first", "_AMQ_DUPL_ID", "1");
    assertThat(drain(QUEUE)).containsExactly("first");

    restart();
    sendWith(session(), QUEUE, "again", "_AMQ_DUPL_ID", "1");
    sendWith(session(), QUEUE, "other", "_AMQ_DUPL_ID", "2");

    assertThat(drain(QUEUE)).containsExactly("other");
  }

  @Test
  void aLastValueQueueKeepsItsKeyAndOnlyItsLastValues() throws Exception {
    start();
    Queue prices = queue("prices?last-value-key=symbol");
    sendWith(session(), prices, "gold 1", "symbol", "gold");
    sendWith(session(), prices, "gold 2", "symbol", "gold");
    sendWith(session(), prices, "tin 1", "symbol", "tin");

    restart();
    sendWith(session(), queue("prices"), "tin 2", "symbol", "tin");

    assertThat(drain(queue("prices"))).containsExactly("gold 2", "tin 2");
  }

  @Test
  void anEmbeddedNodeKeepsItsMessagesInItsFolder() throws Exception {
    try (WeftConnectionFactory factory = new WeftConnectionFactory("vm://restart?data=" + data());
        JMSContext context = factory.createContext()) {
      context.createProducer().send(QUEUE, "kept");
    }

    start();

    assertThat(drain(QUEUE)).containsExactly("kept");
  }

  @Test
  void aSecondNodeOnTheFolderIsRefusedAndHarmsNothing() throws Exception {
    start();
    send(QUEUE, "a");
    KillableNode other = own(new KillableNode(folder, KillableNode.QUICK_START));

    assertThatThrownBy(() -> startNode(data(), 0))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(data().toString(), "in use by another node");
    other.launch();
    assertThat(other.awaitStatus()).isEqualTo(1);
    assertThat(other.log()).hasLineCount(1).contains(data().toString(), "in use by another node");

    send(QUEUE, "b");
    restart();
    assertThat(drain(QUEUE)).containsExactly("a", "b");
  }
}
