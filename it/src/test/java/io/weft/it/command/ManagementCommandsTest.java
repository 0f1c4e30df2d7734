package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@code purge}, {@code move} and {@code delete}. */
class ManagementCommandsTest extends CommandFixture {
  private static final Topic TOPIC = TestNode.topic("news");

  private JMSContext transacted(String... options) {
    return node.factory(options).createContext(JMSContext.SESSION_TRANSACTED);
  }

  /** Fails the next message of a queue, which is then dead. */
  private void kill(String queue) {
    try (JMSContext failing = transacted()) {
      assertThat(failing.createConsumer(TestNode.queue(queue)).receive(TestNode.PATIENCE_MILLIS))
          .isNotNull();
      failing.rollback();
    }
  }

  private void subscribeAndLeave() {
    try (JMSContext owner = transacted("clientID=screen")) {
      owner.createDurableConsumer(TOPIC, "all");
    }
    context.createProducer().send(TOPIC, "x").send(TOPIC, "y");
  }

  @Test
  void purgeTakesWhatIsSelectedUpToACount() {
    send("q", "a", "b", "c", "d");

    assertThat(run("purge", "q", "--selector", "n > 0", "--count", "2").success())
        .isEqualTo("Purged 2 messages from the queue \"q\".\n");

    assertThat(waiting("q")).containsExactly("a", "d");
    assertThat(run("purge", "q", "--json").success()).isEqualTo("{\"purged\":2,\"held\":0}\n");
  }

  @Test
  void messagesInAConsumersHandsAreLeftAndCounted() throws Exception {
    restartWith();
    send("q", "a", "b", "c");
    try (JMSContext holder = transacted("consumerWindowSize=0")) {
      holder.createConsumer(TestNode.queue("q")).receive(TestNode.PATIENCE_MILLIS);

      assertThat(run("move", "q", "r", "--create", "--count", "1", "--json").success())
          .contains("\"moved\":1,\"held\":1");
      assertThat(run("purge", "q").success())
          .contains("Purged 1 ", "Left 1 message that consumers have not acknowledged");
    }

    assertThat(waiting("q")).containsExactly("a");
  }

  @Test
  void aScheduledMessageIsPurgedOrMovedAndItsTimeDoesNotBringItBack() throws Exception {
    run("send", "q", "later", "--delay", "1h").success();
    assertThat(run("move", "q", "r", "--create").success()).startsWith("Moved 1 ");
    assertThat(waiting("r")).isEmpty();
    assertThat(run("purge", "r").success()).startsWith("Purged 1 ");

    run("send", "q", "purged", "--delay", "500ms").success();
    assertThat(run("purge", "q").success()).startsWith("Purged 1 ");
    run("send", "q", "kept", "--delay", "500ms").success();

    assertThat(take("q").getBody(String.class)).isEqualTo("kept");
  }

  @Test
  void aMoveKeepsOrderIdsAndPropertiesAndPassesTheDuplicateCheck() throws Exception {
    restartWith("data=" + folder);
    for (int i = 0; i < 6; i++) {
      context
          .createProducer()
          .setProperty("_AMQ_DUPL_ID", "id" + i)
          .setPriority(i == 4 ? 9 : 4)
          .setDeliveryMode(i % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT)
          .send(TestNode.queue("q"), "m" + i);
    }
    context.createProducer().send(TestNode.queue("q"), "last");
    String before = run("browse", "q", "--json").success();

    run("move", "q", "r", "--create").success();
    assertThat(run("browse", "r", "--json").success()).hasLineCount(7).isEqualTo(before);
    run("move", "r", "q", "--create").success();

    assertThat(run("browse", "q", "--json").success()).isEqualTo(before);
  }

  @Test
  void aMistypedNameIsAnErrorAndMakesNothing() {
    send("q", "a");

    for (String call : List.of("purge qq", "delete qq", "move qq q", "move q qq", "browse qq")) {
      assertThat(run(call.split(" ")).failure(1)).contains("There is no queue \"qq\"");
    }
    assertThat(run("move", "q", "q").failure(1)).contains("its own target");
    assertThat(run("delete", "q", "--subscription").failure(1)).contains("no durable subscription");
    assertThat(waiting("q")).containsExactly("a");
  }

  @Test
  void deadMessagesGoBackToTheirOwnQueuesWithANewCountEvenIfThoseWereForgotten() throws Exception {
    send("a", "one");
    send("b", "two");
    kill("a");
    kill("b");
    await().atMost(Duration.ofMinutes(1)).until(() -> run("purge", "a").status() == 1);

    assertThat(run("move", "DLQ").success()).startsWith("Moved 2 messages");

    Message back = take("a");
    assertThat(back.getBody(String.class)).isEqualTo("one");
    assertThat(back.getIntProperty("JMSXDeliveryCount")).isOne();
    assertThat(waiting("b")).containsExactly("two");
  }

  @Test
  void aMoveKeepsToTheNodesLimits() throws Exception {
    restartWith("maxDestinations=1", "maxSelectorLength=100");
    context.createProducer().setProperty("_AMQ_ORIG_ADDRESS", "q").send(TestNode.queue("DLQ"), "x");

    assertThat(run("move", "DLQ", "--timeout", "0").failure(1)).contains("maxDestinations");
    assertThat(run("purge", "DLQ", "--selector", "n = 1" + " ".repeat(100) + "OR TRUE").failure(1))
        .contains("maxSelectorLength");
    assertThat(waiting("DLQ")).containsExactly("x");
  }

  @Test
  void aDeadMessageThatGoesBackIsInItsGroupAgain() {
    Queue queue = TestNode.queue("q");
    JMSProducer grouped = context.createProducer().setProperty("JMSXGroupID", "g");
    grouped.send(queue, "dead");
    kill("q");
    try (JMSContext other = transacted();
        JMSContext owner = transacted("consumerWindowSize=0")) {
      JMSConsumer owning = owner.createConsumer(queue);
      grouped.send(queue, "first");
      assertThat(owning.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("first");

      run("move", "DLQ").success();

      assertThat(other.createConsumer(queue).receiveNoWait()).isNull();
      assertThat(owning.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("dead");
    }
  }

  @Test
  void aTopicsDeadMessageIsNeitherPublishedAgainNorPutInAQueueOfTheSameName() {
    subscribeAndLeave();
    try (JMSContext owner = transacted("clientID=screen")) {
      owner.createDurableConsumer(TOPIC, "all").receive(TestNode.PATIENCE_MILLIS);
      owner.rollback();
    }
    send("news", "the queue's own");
    send("DLQ", "never died");
    JMSConsumer everyone = context.createConsumer(TOPIC);

    Weft.Outcome outcome = run("move", "DLQ", "--json");

    assertThat(outcome.failure(1)).contains("Left 1 message", "TARGET");
    assertThat(outcome.out()).isEqualTo("{\"moved\":1,\"held\":0,\"withoutOrigin\":1}\n");
    assertThat(waiting("DLQ")).containsExactly("never died");
    assertThat(waiting("news")).containsExactly("the queue's own");
    assertThat(everyone.receiveNoWait()).isNull();
  }

  @Test
  void aMoveStopsAtAFullTargetAndGoesOnAsThatIsConsumed() throws Exception {
    restartWith("memoryLimit=256k", "partitions=1");
    send("q", Collections.nCopies(100, "x".repeat(900)).toArray(String[]::new));
    send("r", Collections.nCopies(100, "y".repeat(900)).toArray(String[]::new));

    assertThat(run("move", "q", "r", "--timeout", "0").failure(1))
        .containsPattern("Moved \\d+ messages .* \"r\" is full");
    assertThat(waiting("q").size() + waiting("r").size()).isEqualTo(200);

    var rest = CompletableFuture.supplyAsync(() -> run("move", "q", "r", "--timeout", "1m"));
    assertThat(run("receive", "r", "--count", "200", "--timeout", "1m").success())
        .hasLineCount(200);
    rest.join().success();
  }

  @Test
  void deleteRefusesWhileThereIsAConsumerAndLastsAcrossARestart() throws Exception {
    restartWith("data=" + folder);
    send("q", "a", "b");
    try (JMSContext consuming = transacted()) {
      consuming.createConsumer(TestNode.queue("q"), "n < 0").receiveNoWait();

      assertThat(run("delete", "q").failure(1)).contains("has a consumer");
      assertThat(waiting("q")).hasSize(2);
    }

    assertThat(run("delete", "q", "--json").success())
        .isEqualTo("{\"deleted\":true,\"dropped\":2}\n");
    assertThat(run("browse", "q").status()).isOne();
    restartWith("data=" + folder);
    assertThat(run("browse", "q").status()).isOne();
  }

  @Test
  void aQueueThatATransactionIsSendingToIsEmptiedButStays() {
    send("q", "old");
    try (JMSContext sender = transacted()) {
      sender.createProducer().send(TestNode.queue("q"), "new");
      sender.createConsumer(TestNode.queue("other")).receiveNoWait();

      assertThat(run("delete", "q").failure(1)).contains("stays, since a producer");
      sender.commit();
    }

    assertThat(waiting("q")).containsExactly("new");
  }

  @Test
  void aDurableSubscriptionIsMovedFromAndDeletedWithoutItsOwner() throws Exception {
    restartWith("data=" + folder);
    subscribeAndLeave();
    String[] delete = "delete all --subscription --client-id screen".split(" ");
    try (JMSContext owner = transacted("clientID=screen")) {
      owner.createDurableConsumer(TOPIC, "all");
      assertThat(run(delete).failure(1)).contains("has a consumer");
    }

    run("move all q --create --count 1 --subscription --client-id screen".split(" ")).success();
    assertThat(run(delete).success())
        .isEqualTo(
            "Deleted the durable subscription \"all\" of client \"screen\" and 1 message.\n");

    restartWith("data=" + folder);
    assertThat(run(delete).failure(1)).contains("There is no durable subscription");
    assertThat(waiting("q")).containsExactly("x");
  }
}
