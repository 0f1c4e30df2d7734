package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.BranchId;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.util.HashSet;
import java.util.Set;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What other brokers' idioms leave in the journal. How each behaves is compared with its broker in
 * {@code it/migration}.
 */
class StoredIdiomsTest extends DurableFixture {
  @Test
  void aQueueGoesOnCollectingUntilItIsDeleted() throws Exception {
    start();
    Queue virtual = queue("Consumer.A.VirtualTopic.>");
    drain(virtual);
    session().createConsumer(topic("VirtualTopic.X::audit?filter-string=colour%3D'red'")).close();
    restart();

    send(topic("VirtualTopic.X"), "plain");
    sendWith(session(), topic("VirtualTopic.X"), "red", "colour", "red");
    restart();

    assertThat(drain(virtual)).containsExactly("plain", "red");
    assertThat(drain(queue("audit"))).containsExactly("red");
    weft("delete", "Consumer.A.VirtualTopic.>").success();
    restart();
    send(topic("VirtualTopic.X"), "unheard");
    assertThat(drain(virtual)).isEmpty();
  }

  @Test
  void aQueueStaysExclusiveWhileItHasMessages() throws Exception {
    start();
    send(queue("q?exclusive=true"), "1", "2");
    restart();
    MessageConsumer first = session().createConsumer(QUEUE);
    MessageConsumer second = session().createConsumer(QUEUE);

    assertThat(drain(second)).isEmpty();
    assertThat(text(next(first))).isEqualTo("1");
    first.close();
    assertThat(drain(second)).containsExactly("2");
  }

  @Test
  void aDurableSubscriptionToACompositeSurvivesARestart() throws Exception {
    start();
    session().createSharedDurableConsumer(topic("a,b.>"), "both").close();
    restart();

    send(topic("a"), "1");
    send(topic("b.c"), "2");
    send(topic("c"), "3");

    assertThat(drain(session().createSharedDurableConsumer(topic("a,b.>"), "both")))
        .containsExactly("1", "2");
  }

  @Test
  void aPreparedSendToACompositeReachesEveryPartAfterARestart() throws Exception {
    start();
    BranchId xid = new BranchId(7, "01", "02");
    session().createSharedDurableConsumer(TOPIC, "all").close();
    XASession branch = own(factory(url()).createXAConnection()).createXASession();
    branch.getXAResource().start(xid, XAResource.TMNOFLAGS);
    send(branch, queue("a,b,topic://t"), "once each");
    branch.getXAResource().end(xid, XAResource.TMSUCCESS);
    branch.getXAResource().prepare(xid);
    restart();

    assertThat(drain(queue("a,b"))).isEmpty();
    own(factory(url()).createXAConnection()).createXASession().getXAResource().commit(xid, false);

    assertThat(drain(queue("a,b"))).containsExactly("once each", "once each");
    assertThat(drain(session().createSharedDurableConsumer(TOPIC, "all")))
        .containsExactly("once each");
  }

  private void sendRepeating(long repeat, long period) throws JMSException {
    Session session = session();
    Message message = session.createTextMessage("tick");
    message.setLongProperty("AMQ_SCHEDULED_REPEAT", repeat);
    message.setLongProperty("AMQ_SCHEDULED_PERIOD", period);
    session.createProducer(QUEUE).send(message);
  }

  @Test
  void aRepeatingMessageIsDeliveredExactlySoOftenAcrossRestarts() throws Exception {
    start();
    sendRepeating(9, 30);
    for (int restarts = 1; restarts < 3; restarts++) {
      int least = 2 * restarts;
      eventually().until(() -> browse(QUEUE, null).size() >= least);
      restart();
    }
    eventually()
        .until(
            () ->
                browse(queue("weft-scheduled"), null).isEmpty()
                    && browse(QUEUE, null).size() >= 10);

    MessageConsumer consumer = session().createConsumer(QUEUE);
    Set<String> ids = new HashSet<>();
    for (Message each; (each = consumer.receiveNoWait()) != null; ) {
      assertThat(ids.add(each.getJMSMessageID())).isTrue();
      assertThat(each.propertyExists("AMQ_SCHEDULED_REPEAT")).isFalse();
    }
    assertThat(ids).hasSize(10);
  }

  @Test
  void anEndlessScheduleWaitsForRoomAndEndsWithAPurge() throws Exception {
    start(policies("[q]\nmaxMessages = 2"));
    sendRepeating(-1, 1);
    eventually().until(() -> browse(QUEUE, null).size() >= 2);

    assertThatThrownBy(() -> drain(queue("weft-scheduled")))
        .isInstanceOf(InvalidDestinationException.class);
    assertThat(drain(queue("weft-scheduled.#"))).isEmpty();
    eventually().until(() -> weft("purge", "weft-scheduled").success().contains("1 message"));

    assertThat(drain(QUEUE)).hasSize(2);
    assertThat(browse(queue("weft-scheduled"), null)).isEmpty();
  }

  @Test
  void aWildcardConsumerTakesTurnsAmongItsQueuesAndKeepsNoneFromBeingForgotten() throws Exception {
    start();
    send(queue("w.a"), "a", "a", "a");
    MessageConsumer consumer = session().createConsumer(queue("w.*?consumer.prefetchSize=0"));
    send(queue("w.b"), "b", "b", "b");

    assertThat(String.join("", drain(consumer))).isIn("ababab", "bababa");
    eventually().until(() -> !weft("stat").success().contains("w.a"));
    send(queue("w.a"), "anew");
    assertThat(drain(consumer)).containsExactly("anew");
  }

  @Test
  void anEmptyQueueKeepsItsFilterForSendersOfItsPlainName() throws Exception {
    start();
    Queue filtered = queue("q?filter-string=colour%3D'red'");
    drain(filtered);
    restart();

    send(QUEUE, "plain");
    sendWith(session(), QUEUE, "red", "colour", "red");

    assertThat(drain(filtered)).containsExactly("red");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topic://t::weft-scheduled",
        "weft-scheduled?last-value-key=x",
        "q?last-value-key=other",
        "q?filter-string=TRUE",
        "topic://t::q",
        "ActiveMQ.DLQ"
      })
  void aNameThatCannotMeanWhatItSaysIsRefused(String name) throws Exception {
    start();
    send(queue("q?last-value-key=k"), "x");

    assertThatThrownBy(() -> browse(queue(name), null))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void overdueSchedulesCanBeSeenAndOnePurgeEndsThemAll() throws Exception {
    start();
    Session session = connect(url()).createSession(Session.SESSION_TRANSACTED);
    Message message = session.createMessage();
    message.setLongProperty("AMQ_SCHEDULED_REPEAT", -1);
    message.setLongProperty("AMQ_SCHEDULED_PERIOD", 1);
    MessageProducer producer = session.createProducer(TOPIC);
    for (int i = 0; i < 3000; i++) {
      producer.send(message);
    }
    session.commit();
    next(session().createConsumer(TOPIC));

    assertThat(weft("browse", "weft-scheduled", "--json", "--count", "2000").success().lines())
        .hasSize(2000);
    assertThat(weft("purge", "weft-scheduled", "--json").success()).contains(":3000,");
  }
}
