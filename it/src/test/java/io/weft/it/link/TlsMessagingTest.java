package io.weft.it.link;

import static io.weft.it.TestCertificate.NODE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.settings.ConnectionUrl;
import io.weft.it.Cable;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messaging over TLS, as an application sees it. */
class TlsMessagingTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMessageCanBeReadOnTheWireOnlyWithoutTls(boolean tls) throws Exception {
    try (TestNode node = TestNode.start(tls ? "ssl" : "tcp");
        Cable tap = Cable.tap(ConnectionUrl.parse(node.url()).endpoints().get(0).port());
        JMSContext context =
            new WeftConnectionFactory(tap.url(tls ? NODE.trusted() : "")).createContext()) {
      for (Destination each : List.of(TestNode.queue("q"), TestNode.topic("t"))) {
        JMSConsumer consumer = context.createConsumer(each);
        context.createProducer().send(each, "for your eyes only");

        assertThat(consumer.receiveBody(String.class)).isEqualTo("for your eyes only");
      }
      assertThat(tap.text().contains("for your eyes only")).isEqualTo(!tls);
    }
  }

  @Test
  void messagesOfEverySizeCrossBothWaysAtOnce() throws Exception {
    Random random = new Random(1);
    List<byte[]> bodies = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      bodies.add(new byte[1 + random.nextInt(1 << random.nextInt(23))]);
      random.nextBytes(bodies.get(i));
    }
    BlockingQueue<Message> received = new LinkedBlockingQueue<>();
    try (TestNode node = TestNode.start("ssl");
        JMSContext sending = node.factory().createContext();
        JMSContext receiving = sending.createContext(JMSContext.AUTO_ACKNOWLEDGE)) {
      receiving.createConsumer(TestNode.queue("q")).setMessageListener(received::add);
      JMSProducer producer = sending.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      bodies.forEach(body -> producer.send(TestNode.queue("q"), body));

      for (byte[] body : bodies) {
        assertThat(Arrays.mismatch(received.take().getBody(byte[].class), body)).isEqualTo(-1);
      }
    }
  }

  @Test
  void aRefusedCertificateIsASecurityException() throws Exception {
    try (TestNode node = TestNode.start("ssl")) {
      WeftConnectionFactory factory = node.factory();
      factory.setOption("trustStorePath", TestCertificate.STRANGER.file().toString());

      assertThatThrownBy(factory::createConnection).isInstanceOf(JMSSecurityException.class);
      assertThat(factory + " " + factory.getReference()).doesNotContain(TestCertificate.PASSWORD);
    }
  }
}
