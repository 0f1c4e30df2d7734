package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No syntax in a name is a way round a right. */
class NameRightsTest extends AccessFixture {
  private void startWith(String... grants) throws IOException {
    start(
        Stream.concat(
                Stream.of(user("root", "admin"), user("ann", "r")),
                Stream.of(grants).map(each -> "role r " + each))
            .toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "own.a,secret",
        "own.a,topic://secret",
        "own.a::secret",
        "queue:///secret",
        "own.*,secret?consumer.priority=1"
      })
  void everyPartOfANameNeedsTheRight(String name) throws Exception {
    startWith("send own.*", "consume own.*", "create own.*");
    Session ann = as("ann");

    assertRefused(() -> send(ann, queue(name), "no"), "secret");
    assertRefused(() -> ann.createConsumer(queue(name)), "secret");
    assertRefused(() -> ann.createSharedDurableConsumer(topic(name), "s"), "secret");
    assertRefused(() -> ann.createBrowser(queue(name)).getEnumeration(), "secret");
    assertThat(as("root").createConsumer(queue("#")).receiveNoWait()).isNull();
  }

  @Test
  void aWildcardOrASharedQueueMustBeCoveredWhole() throws Exception {
    startWith("consume own.*", "create own.*");
    Session ann = as("ann");

    assertRefused(() -> ann.createConsumer(queue("own.>")), "consume");
    assertRefused(() -> ann.createConsumer(queue("secret::own.a")), "secret");
    assertRefused(() -> ann.createConsumer(topic("secret::own.a")), "secret");
    send(as("root"), queue("own.a"), "allowed");
    assertThat(next(ann.createConsumer(queue("own.*")))).isEqualTo("allowed");
  }

  @Test
  void aQueueThatCollectsIsNoWayToItsTopic() throws Exception {
    startWith("send queue:#", "consume queue:#", "create #");
    Session ann = as("ann");
    Session root = as("root");
    MessageConsumer everything = ann.createConsumer(queue(">"));
    Queue virtual = queue("Consumer.A.VirtualTopic.X");
    assertRefused(() -> send(ann, virtual, "would make it"), "VirtualTopic.X");

    root.createConsumer(virtual).close();
    root.createConsumer(topic("VirtualTopic.X::plain")).close();
    send(root, topic("VirtualTopic.X"), "secret");

    assertRefused(() -> ann.createConsumer(virtual), "topic");
    assertRefused(() -> ann.createConsumer(queue("plain")), "topic");
    assertThat(everything.receiveNoWait()).isNull();
    assertThat(ann.createConsumer(queue("Consumer.*.VirtualTopic.X")).receiveNoWait()).isNull();
  }

  @Test
  void changingAQueueNeedsTheRightToCreateIt() throws Exception {
    startWith("send q", "consume q");
    Session ann = as("ann");

    assertRefused(() -> ann.createConsumer(queue("q?exclusive=true")), "create");
    assertRefused(() -> send(ann, queue("q?filter-string=FALSE"), "no"), "create");
    send(ann, queue("queue:///q"), "allowed");
    assertThat(next(ann.createConsumer(queue("q?consumer.exclusive=true")))).isEqualTo("allowed");
  }

  @Test
  void aSenderCannotTieAQueueToATopic() throws Exception {
    startWith("send queue:orders", "consume topic:own.*", "create topic:own.*");

    assertRefused(() -> send(as("ann"), topic("own.t::orders"), "no"), "create", "orders");
  }
}
