package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.BranchId;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotaTest extends DurableFixture {
  /** Sends until a send is refused, and returns the texts of those before it. */
  private List<String> fill(Destination to, int mode, String padding, String... options)
      throws JMSException {
    Session session = connect(url(), options).createSession();
    MessageProducer producer = session.createProducer(to);
    producer.setDeliveryMode(mode);
    return fill(session, producer, padding);
  }

  private static List<String> fill(Session session, MessageProducer producer, String padding) {
    List<String> sent = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (sent.size() < 10_000) {
                producer.send(session.createTextMessage(sent.size() + padding));
                sent.add(sent.size() + padding);
              }
            })
        .isInstanceOf(ResourceAllocationException.class);
    return sent;
  }

  @ParameterizedTest
  @CsvSource({"wait, 1", "wait, 2", "fail, 1", "fail, 2"})
  void aQueueTakesExactlyItsQuotaAndAgainOnceItIsConsumed(String whenFull, int mode)
      throws Exception {
    start(policies("[q]\nmaxMessages = 20\nwhenFull = " + whenFull));

    // A send under the policy fail must not need a timeout, and a slow one under wait is only sent
    // again.
    List<String> sent = new ArrayList<>();
    eventually()
        .until(
            () -> {
              sent.addAll(
                  fill(QUEUE, mode, "", "sendTimeout=" + (whenFull.equals("wait") ? 300 : 0)));
              return sent.size() >= 20;
            });

    send(queue("other"), "goes on");
    assertThat(drain(QUEUE)).hasSize(20).isEqualTo(sent);
    send(QUEUE, "room again");
  }

  @Test
  void aSubscriptionsQuotaInBytesRefusesAWholeComposite() throws Exception {
    start(policies("[topic:t]\nmaxBytes = 10k\nwhenFull = fail"));
    session().createSharedDurableConsumer(TOPIC, "slow").close();

    List<String> sent = fill(queue("q,topic://t"), DeliveryMode.PERSISTENT, "x".repeat(3000));

    assertThat(drain(QUEUE)).hasSize(3).isEqualTo(sent);
    assertThat(drain(session().createSharedDurableConsumer(TOPIC, "slow"))).isEqualTo(sent);
  }

  @Test
  void eachAsynchronousSendLearnsItsTrueOutcome() throws Exception {
    start(policies("[q]\nmaxMessages = 5\nwhenFull = fail"));
    List<String> completed = new CopyOnWriteArrayList<>();
    AtomicInteger refused = new AtomicInteger();
    CompletionListener listener =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            completed.add(org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> text(message)));
          }

          @Override
          public void onException(Message message, Exception exception) {
            refused.incrementAndGet();
          }
        };
    try (Session session = session()) {
      MessageProducer producer = session.createProducer(null);
      for (int i = 0; i < 100; i++) {
        producer.send(
            i % 2 == 0 ? QUEUE : queue("other"), session.createTextMessage("" + i), listener);
      }
    }

    assertThat(refused).hasValue(45);
    assertThat(drain(queue("q,other"))).hasSize(55).containsExactlyInAnyOrderElementsOf(completed);
  }

  @Test
  void aTransactionThatDoesNotFitIsRolledBackWhole() throws Exception {
    start(policies("[q]\nmaxMessages = 2\nwhenFull = fail"));
    Session local = connect(url()).createSession(Session.SESSION_TRANSACTED);
    send(local, queue("other"), "x");
    send(local, QUEUE, "1", "2", "3");
    assertThatThrownBy(local::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("maxMessages = 2");

    BranchId xid = new BranchId(7, "01", "02");
    XASession branch = own(factory(url()).createXAConnection()).createXASession();
    branch.getXAResource().start(xid, XAResource.TMNOFLAGS);
    send(branch, QUEUE, "1", "2", "3");
    branch.getXAResource().end(xid, XAResource.TMSUCCESS);
    assertThatThrownBy(() -> branch.getXAResource().prepare(xid))
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_RBOTHER));

    send(local, QUEUE, "a", "b");
    local.commit();
    assertThat(drain(queue("q,other"))).containsExactly("a", "b");
  }

  @Test
  void theOldestMessageThatNoConsumerHoldsIsDropped() throws Exception {
    start(policies("[q]\nmaxMessages = 3\nwhenFull = dropOldest"));
    send(QUEUE, "held");
    Session holding =
        connect(url(), "consumerWindowSize=0").createSession(Session.CLIENT_ACKNOWLEDGE);
    next(holding.createConsumer(QUEUE));

    send(QUEUE, "1", "2", "3", "4");
    holding.close();
    restart();

    assertThat(drain(QUEUE)).containsExactly("held*", "3", "4");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnreadQueueOrSubscriptionLeavesTheLastOfTheDiskToOthers(boolean isTopic) throws Exception {
    start("diskLimit=4m");
    session().createSharedDurableConsumer(TOPIC, "forgotten").close();
    String padding = "x".repeat(8000);

    List<String> sent =
        fill(
            isTopic ? TOPIC : queue("paymnets"),
            DeliveryMode.PERSISTENT,
            padding,
            "diskFullTimeout=0");

    assertThat(sent).hasSizeGreaterThan(300);
    Session session = connect(url(), "diskFullTimeout=30000").createSession();
    MessageConsumer consumer = session.createConsumer(queue("payments"));
    for (int i = 0; i < 20; i++) {
      send(session, queue("payments"), padding, padding, padding);
      assertThat(drain(consumer)).hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "#"})
  void noSendThatReturnedIsLostToAQuotaThatAppearedAfterItsRoute(String subscribed)
      throws Exception {
    start(
        policies(
            "[topic:#]\nmaxMessages = 5\nwhenFull = fail\n"
                + (subscribed.equals("t") ? "" : "[topic:t]\nmaxMessages = 0")));
    Session session = session();
    MessageProducer producer = session.createProducer(TOPIC);
    producer.send(session.createTextMessage("unheard"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    session().createSharedDurableConsumer(topic(subscribed), "late").close();

    List<String> sent = fill(session, producer, "");

    assertThat(drain(session().createSharedDurableConsumer(topic(subscribed), "late")))
        .isEqualTo(sent);
  }

  @Test
  void repeatingMessagesLeaveMemoryToOtherQueues() throws Exception {
    start("memoryLimit=4m", "spillLimit=1m");
    Session session = connect(url(), "sendTimeout=1000").createSession();
    Message message = session.createTextMessage("x".repeat(100_000));
    message.setLongProperty("AMQ_SCHEDULED_PERIOD", 3_600_000);
    message.setLongProperty("AMQ_SCHEDULED_REPEAT", 1);
    MessageProducer producer = session.createProducer(QUEUE);

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 300; i++) {
                producer.send(message, DeliveryMode.NON_PERSISTENT, 4, 0);
              }
            })
        .hasMessageContaining("repeating");

    send(queue("payments"), "goes on");
    // The sends that still wait can then go, so closing need not wait for them.
    weft("purge", "weft-scheduled").success();
  }
}
