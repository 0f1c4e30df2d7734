package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** What the factory and its connections say of themselves. */
@org.junit.jupiter.params.ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
@Tag("everyScheme")
class FactoryTest {
  @org.junit.jupiter.params.Parameter String scheme;

  @Test
  void countersOutliveAConnectionAndGaugesDoNot() throws Exception {
    try (TestNode node = TestNode.start(scheme)) {
      WeftConnectionFactory factory = node.factory();
      WeftConnection connection = (WeftConnection) factory.createConnection();
      Session session = connection.createSession();
      Queue queue = session.createQueue("counted");
      session.createProducer(queue).send(session.createMessage());
      session.createProducer(queue).send(session.createMessage());
      connection.start();
      assertThat(session.createConsumer(queue).receive(TestNode.PATIENCE_MILLIS)).isNotNull();

      assertThat(connection.getTransport()).isEqualTo(scheme);
      assertThat(connection.isUsable()).isTrue();
      assertThat(factory.getMetric(WeftMetric.CONNECTIONS)).isOne();
      assertThat(factory.getMetric(WeftMetric.TCP_CONNECTIONS))
          .isEqualTo(scheme.equals("tcp") ? 1 : 0);

      connection.close();

      assertThat(connection.isUsable()).isFalse();
      assertThat(factory.getMetric(WeftMetric.CONNECTIONS)).isZero();
      assertThat(factory.getMetric(WeftMetric.MESSAGES_SENT)).isEqualTo(2);
      assertThat(factory.getMetric(WeftMetric.MESSAGES_RECEIVED)).isOne();
    }
  }
}
