package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The release 62fe020 wrote the archive. It has one message for each name here, in a queue or in a
 * durable subscription.
 */
class LiteralNamesTest extends DurableFixture {
  private static final List<String> QUEUES =
      List.of("a,b", "x.*", "Consumer.A.VirtualTopic.T", "what?is=this", "ActiveMQ.Advisory.Queue");

  @BeforeEach
  void upgrade() throws Exception {
    unpack("literal-names-format-1.zip");
    start();
  }

  @Test
  void aStoredQueueKeepsItsMessagesAndStaysLiteralWhenItIsEmpty() throws Exception {
    for (String name : QUEUES) {
      assertThat(drain(queue(name))).containsExactly("in " + name);
    }
    send(queue("swept"), "x");
    drain(queue("swept"));
    eventually().until(() -> !weft("stat").success().contains("swept"));
    restart();

    send(topic("VirtualTopic.T"), "published");
    send(queue("x.y"), "matching");
    for (String name : QUEUES) {
      send(queue(name), "again");
      assertThat(drain(queue(name))).containsExactly("again");
    }
    assertThat(drain(queue("a"))).isEmpty();
  }

  @Test
  void aDeletedQueuesNameIsReadFromThenOn() throws Exception {
    weft("delete", "a,b").success();
    restart();

    send(queue("a,b"), "both");

    assertThat(drain(queue("a"))).containsExactly("both");
    assertThat(drain(queue("b"))).containsExactly("both");
  }

  @ParameterizedTest
  @ValueSource(strings = {"t,u", "t::q"})
  void aStoredSubscriptionsTopicStaysLiteral(String name) throws Exception {
    Session session = connect(url(), "clientID=owner").createSession();
    MessageConsumer plain = session.createConsumer(topic(name));

    send(topic("t"), "to a part");
    send(topic(name), "again");

    assertThat(drain(session.createDurableConsumer(topic(name), name)))
        .containsExactly("in " + name, "again");
    assertThat(drain(plain)).containsExactly("again");
  }
}
