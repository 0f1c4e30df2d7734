package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Schemes;
import io.weft.it.TestNode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rdma")
class RdmaFailoverTest extends GroupFixture {
  private static final Topic TOPIC = TestNode.topic("t");

  @Test
  void clientsUseRdmaToOneLeaderAndThenToTheNext() throws Exception {
    // The times suit an emulated processor.
    group.serveAt(Schemes.host());
    group.use("allowAnonymous=true", "electionTimeout=2500");
    group.form();
    String url = group.url("abc", "connectionTTL=60000", "reconnectTimeout=120000");
    Session session = connect(url.replace("weft:", "rdma:")).createSession();
    MessageProducer producer = session.createProducer(null);
    MessageConsumer subscriber = session.createConsumer(TOPIC);
    producer.send(QUEUE, session.createTextMessage("before"));

    group.stop(group.awaitLevel());
    producer.send(QUEUE, session.createTextMessage("after"));

    assertThat(drain(session.createConsumer(QUEUE))).containsExactly("before", "after");
    producer.send(TOPIC, session.createTextMessage("news"));
    assertThat(subscriber.receive(TestNode.PATIENCE_MILLIS).getBody(String.class))
        .isEqualTo("news");
  }
}
