package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RightsTest extends AccessFixture {
  private static final Queue ORDERS = queue("orders");
  private static final String ROOT = user("root", "admin");

  private void startWith(String... grants) throws IOException {
    start(lines(grants));
  }

  private static String[] lines(String... grants) {
    return Stream.concat(
            Stream.of(ROOT, user("ann", "r")), Stream.of(grants).map(each -> "role r " + each))
        .toArray(String[]::new);
  }

  @Test
  void sendingAndConsumingAreRightsOfTheirOwn() throws Exception {
    startWith("send orders", "consume replies");
    Session ann = as("ann");

    send(ann, ORDERS, "allowed");
    assertRefused(() -> ann.createConsumer(ORDERS), "ann", "consume", "orders");
    assertRefused(() -> send(ann, queue("replies"), "no"), "ann", "send", "replies");
    assertRefused(() -> ann.createProducer(null).send(topic("news"), ann.createMessage()), "news");

    assertThat(next(as("root").createConsumer(ORDERS))).isEqualTo("allowed");
    assertThat(ann.createConsumer(queue("replies")).receiveNoWait()).isNull();
  }

  @Test
  void aRefusedSendInATransactionIsNotCommitted() throws Exception {
    startWith("send other");
    Session ann = connect("ann", "").createSession(Session.SESSION_TRANSACTED);

    assertRefused(() -> ann.createProducer(null).send(ORDERS, ann.createMessage()), "send");
    ann.commit();

    assertThat(as("root").createConsumer(ORDERS).receiveNoWait()).isNull();
  }

  @Test
  void aBrowserIsNoWayRound() throws Exception {
    startWith("send orders");
    Session ann = as("ann");
    send(ann, ORDERS, "private");

    assertRefused(() -> ann.createBrowser(ORDERS).getEnumeration().hasMoreElements(), "consume");
  }

  @Test
  void aWildcardIsNoWayRound() throws Exception {
    startWith("consume,create prices.*");
    Session ann = as("ann");

    for (String pattern : List.of("#", "prices.#", "*.gold")) {
      assertRefused(() -> ann.createConsumer(topic(pattern)), "consume");
      assertRefused(() -> ann.createSharedConsumer(topic(pattern), "s"), "consume");
      assertRefused(() -> ann.createSharedDurableConsumer(topic(pattern), "s"), "consume");
    }
    MessageConsumer within = ann.createConsumer(topic("prices.*"));
    send(as("root"), topic("prices.gold"), "1");
    assertThat(next(within)).isEqualTo("1");
  }

  @Test
  void onlyAQueueThatExistsOrThatARoleSpellsOutNeedsNoRightToCreate() throws Exception {
    startWith("send,consume work.#", "send work.named");
    Session ann = as("ann");
    send(as("root"), queue("work.old"), "keeps it");

    send(ann, queue("work.old"), "a");
    send(ann, queue("work.named"), "b");
    assertRefused(() -> send(ann, queue("work.new"), "c"), "create");
    assertRefused(() -> ann.createConsumer(queue("work.new")), "create");
    assertRefused(() -> ann.createSharedDurableConsumer(topic("work.news"), "s"), "create");
  }

  @Test
  void optionsAfterANameAreNoWayRound() throws Exception {
    startWith("send orders", "send *.public");
    Session ann = as("ann");
    send(as("root"), queue("secret"), "keeps it");

    assertRefused(() -> send(ann, queue("orders?last-value=true"), "a"), "create");
    assertRefused(() -> send(ann, queue("secret?last-value-key=x.public"), "a"), "send", "secret");
  }

  @Test
  void aTemporaryDestinationNeedsRightsToo() throws Exception {
    startWith("send,consume,create queue:#", "send,consume,create topic:#");
    Session ann = as("ann");
    Queue roots = as("root").createTemporaryQueue();

    assertRefused(ann::createTemporaryQueue, "create");
    assertRefused(ann::createTemporaryTopic, "create");
    assertRefused(() -> send(ann, roots, "a"), "send");
  }

  @Test
  void aReplyReachesATemporaryQueueThatOnlyItsConnectionCanRead() throws Exception {
    startWith("send,consume,create temporary:#");
    Session root = as("root");
    Session ann = as("ann");
    Queue roots = root.createTemporaryQueue();

    send(ann, roots, "reply");

    assertThatThrownBy(() -> ann.createConsumer(roots)).hasMessageContaining("connection");
    assertThat(next(root.createConsumer(roots))).isEqualTo("reply");
  }

  @Test
  void aRightThatIsTakenAwayEndsItsUseAndLeavesTheRest() throws Exception {
    startWith("send,consume orders", "consume news");
    Session ann = as("ann");
    MessageConsumer orders = ann.createConsumer(ORDERS);
    MessageConsumer news = ann.createConsumer(topic("news"));
    MessageProducer producer = ann.createProducer(ORDERS);

    TestUsers.write(folder, lines("consume orders"));

    assertRefused(() -> news.receive(TestNode.PATIENCE_MILLIS), "consume", "news");
    assertRefused(() -> producer.send(ann.createMessage()), "send");
    send(as("root"), ORDERS, "still hers");
    assertThat(next(orders)).isEqualTo("still hers");
  }

  @Test
  void aRightThatIsGivenReachesAnOpenConnection() throws Exception {
    startWith("send other");
    Session ann = as("ann");

    TestUsers.write(folder, lines("send other", "send orders"));

    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .until(() -> catchThrowable(() -> send(ann, ORDERS, "at last")) == null);
    assertThat(next(as("root").createConsumer(ORDERS))).isEqualTo("at last");
  }
}
