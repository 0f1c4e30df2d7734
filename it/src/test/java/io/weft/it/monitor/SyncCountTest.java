package io.weft.it.monitor;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.node.metric.NodeMetric;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What an application's sends and commits cost in syncs of the journal. */
@ParameterizedClass
@MethodSource("io.weft.it.Schemes#remote")
class SyncCountTest extends Watched {
  private static final int COUNT = 20;

  @Parameter String scheme;

  private TestNode node;
  private JMSContext context;

  @BeforeEach
  void startNode() throws IOException {
    node = keep(TestNode.start(scheme, "data=" + folder));
    context = connect(node);
  }

  private long syncs() throws JMSException {
    return look(node).metric(NodeMetric.JOURNAL_SYNCS);
  }

  private void sendAndReceive(Destination destination) throws JMSException {
    JMSConsumer consumer = context.createConsumer(destination);
    for (int i = 0; i < COUNT; i++) {
      context.createProducer().send(destination, "" + i);
      Message message = consumer.receive(PATIENCE_MILLIS);
      assertThat(message.getBody(String.class)).isEqualTo("" + i);
      assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    }
  }

  @Test
  void persistentSendsThatNoStoreKeepsCostNone() throws JMSException {
    sendAndReceive(context.createTemporaryQueue());
    sendAndReceive(context.createTemporaryTopic());
    context.createSharedConsumer(topic("t"), "not durable");
    sendAndReceive(topic("t"));
    context.close();

    assertThat(syncs()).isZero();
  }

  @Test
  void eachCostsOneFromTheMomentOfADurableSubscription() throws JMSException {
    send(context, topic("t"), COUNT, 10);
    connect(node).createSharedDurableConsumer(topic("t"), "d").close();
    long before = syncs();
    send(context, topic("t"), COUNT, 10);

    assertThat(syncs() - before).isGreaterThanOrEqualTo(COUNT);
  }

  @Test
  void aDuplicateIdIsJournalledWhereverItsMessageGoes() throws JMSException {
    context.createProducer().setProperty("_AMQ_DUPL_ID", "1").send(topic("t"), "once");

    assertThat(syncs()).isPositive();
  }

  @Test
  void commitsThatOnlyReceiveNonPersistentMessagesCostNone() throws JMSException {
    for (int i = 0; i < COUNT; i++) {
      context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(queue("q"), "x");
    }
    JMSContext transacted = keep(context.createContext(JMSContext.SESSION_TRANSACTED));
    JMSConsumer consumer = transacted.createConsumer(queue("q"));
    for (int i = 0; i < COUNT; i++) {
      assertThat(consumer.receive(PATIENCE_MILLIS)).isNotNull();
      transacted.commit();
    }

    assertThat(syncs()).isZero();
  }
}
