package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CamelTest {
  private final WeftConnectionFactory weft = new WeftConnectionFactory("vm://camel");
  private final CamelContext camel = new DefaultCamelContext();

  private void addComponent(String name, ConnectionFactory factory) {
    JmsComponent component = JmsComponent.jmsComponent(factory);
    component.getConfiguration().setReceiveTimeout(50);
    camel.addComponent(name, component);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "?replyTo=answers", "?replyTo=own-answers&replyToType=Exclusive"})
  void aRouteAnswersRequests(String replyOptions) throws Exception {
    addComponent("weft", weft);
    RouteBuilder.addRoutes(
        camel, routes -> routes.from("weft:queue:names").transform().simple("Hello, ${body}"));
    try (camel) {
      camel.start();
      ProducerTemplate caller = camel.createProducerTemplate();

      for (String name : List.of("warp", "weft", "shuttle")) {
        assertThat(caller.requestBody("weft:queue:names" + replyOptions, name))
            .isEqualTo("Hello, " + name);
      }
    }
  }

  /** Its only acceptor is inside this JVM, and it has no cluster or discovery. */
  private static EmbeddedActiveMQ startArtemis(Path folder) throws Exception {
    var configuration =
        new ConfigurationImpl()
            .setPersistenceEnabled(false)
            .setSecurityEnabled(false)
            .setJMXManagementEnabled(false)
            .addAcceptorConfiguration("in-vm", "vm://77");
    configuration.setBrokerInstance(folder.toFile());
    return new EmbeddedActiveMQ().setConfiguration(configuration).start();
  }

  @Test
  void routesBridgeArtemisAndWeftInBothDirections(@TempDir Path folder) throws Exception {
    EmbeddedActiveMQ broker = startArtemis(folder);
    try (ActiveMQConnectionFactory artemis = new ActiveMQConnectionFactory("vm://77");
        JMSContext old = artemis.createContext();
        JMSContext moved = weft.createContext();
        camel) {
      addComponent("artemis", artemis);
      addComponent("weft", weft);
      RouteBuilder.addRoutes(
          camel,
          routes -> {
            routes.from("artemis:queue:orders?transacted=true").to("weft:queue:orders");
            routes.from("weft:queue:invoices?transacted=true").to("artemis:queue:invoices");
          });
      camel.start();

      assertCrosses("orders", old, moved);
      assertCrosses("invoices", moved, old);
    } finally {
      broker.stop();
    }
  }

  private static void assertCrosses(String queue, JMSContext from, JMSContext to)
      throws JMSException {
    Queue entry = from.createQueue(queue);
    from.createProducer()
        .setProperty("size", 3)
        .setJMSCorrelationID("first")
        .send(entry, "text")
        .send(entry, new byte[] {1, 2})
        .send(entry, Map.<String, Object>of("colour", "red"));

    try (JMSConsumer exit = to.createConsumer(to.createQueue(queue))) {
      long patience = App.PATIENCE.toMillis();
      Message first = exit.receive(patience);
      assertThat(first.getBody(String.class)).isEqualTo("text");
      assertThat(first.getObjectProperty("size")).isEqualTo(3);
      assertThat(first.getJMSCorrelationID()).isEqualTo("first");
      assertThat(exit.receiveBody(byte[].class, patience)).containsExactly(1, 2);
      assertThat((Object) exit.receiveBody(Map.class, patience)).isEqualTo(Map.of("colour", "red"));
    }
  }
}
