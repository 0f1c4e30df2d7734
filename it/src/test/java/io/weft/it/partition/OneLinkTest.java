package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A connection keeps to one link to a process, whatever it loses. */
class OneLinkTest extends ProxiedPartitions {
  private static final List<Queue> QUEUES = List.of(ZERO, ONE, TWO);

  private final List<MessageConsumer> consumers = new ArrayList<>();

  private void assertServedByOneLink(String text) throws Exception {
    for (int i = 0; i < QUEUES.size(); i++) {
      send(onlooker, QUEUES.get(i), text);
      assertThat(receive(consumers.get(i))).isEqualTo(text);
    }
    eventually().until(() -> proxy.sockets() == 1);
    assertThat(proxy.links()).containsExactly(0, 1, 2);
  }

  @Test
  void afterTheLossOfAPartitionOrOfTheWholeLink() throws Exception {
    Session session = connect().createSession();
    for (Queue queue : QUEUES) {
      consumers.add(session.createConsumer(queue));
    }
    assertServedByOneLink("at first");
    for (int round = 0; round < 6; round++) {
      proxy.cut(round % QUEUES.size());
      assertServedByOneLink("after one partition " + round);
      proxy.cutAll();
      assertServedByOneLink("after the link " + round);
    }
  }
}
