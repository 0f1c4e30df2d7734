package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsMessagingTemplate;
import org.springframework.jms.core.JmsTemplate;

class TemplateTest {
  static class PooledJms {
    @Bean(destroyMethod = "stop")
    JmsPoolConnectionFactory pool() {
      JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
      pool.setConnectionFactory(new WeftConnectionFactory("vm://pooled-jms"));
      pool.setMaxConnections(2);
      return pool;
    }
  }

  private static void exchangeMessages(App app) throws JMSException {
    JmsTemplate jms = app.jms();
    for (int i = 0; i < 20; i++) {
      assertThat(Shouter.ask(jms, "word " + i)).isEqualTo("WORD " + i);
    }

    jms.convertAndSend("things", "text");
    jms.convertAndSend("things", Map.of("size", 3));
    jms.convertAndSend("things", new byte[] {1, 2});
    jms.convertAndSend("things", new UUID(1, 2));
    jms.convertAndSend(
        "things",
        "urgent",
        message -> {
          message.setBooleanProperty("urgent", true);
          return message;
        });

    assertThat(
            jms.<Integer>browse(
                "things",
                (session, browser) ->
                    Collections.list((Enumeration<?>) browser.getEnumeration()).size()))
        .isEqualTo(5);
    assertThat(jms.receiveSelectedAndConvert("things", "urgent")).isEqualTo("urgent");
    assertThat(app.receive("things", 4))
        .containsExactly("text", Map.of("size", 3), new byte[] {1, 2}, new UUID(1, 2));
    app.assertEmpty("things");
  }

  @Test
  void aCompositeNameAndAHeaderWithHyphensPassThrough() throws JMSException {
    try (App app = App.start()) {
      new JmsMessagingTemplate(app.jms())
          .convertAndSend("left,right", "both", Map.<String, Object>of("X-Request-Id", "7"));

      assertThat(app.receive("left", 1)).containsExactly("both");
      assertThat(app.jms().receive("right").getStringProperty("X-Request-Id")).isEqualTo("7");
    }
  }

  @Test
  void aTemporaryQueueIsReachedByItsName() throws JMSException {
    try (App app = App.start();
        JMSContext asker = app.bean(ConnectionFactory.class).createContext()) {
      TemporaryQueue replies = asker.createTemporaryQueue();

      app.jms().convertAndSend(replies.getQueueName(), "answer");

      assertThat(asker.createConsumer(replies).receiveBody(String.class, App.PATIENCE.toMillis()))
          .isEqualTo("answer");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "spring.jms.cache.enabled=true, CachingConnectionFactory",
    "weft.client-id=shop, CachingConnectionFactory",
    "spring.jms.cache.enabled=false, WeftConnectionFactory",
    "weft.pool.enabled=true, WeftPooledConnectionFactory"
  })
  void itSendsReceivesBrowsesAndAsksThroughEachFactory(String property, String factory)
      throws JMSException {
    try (App app = App.start(List.of(Shouter.class), property)) {
      assertThat(app.bean(ConnectionFactory.class).getClass().getSimpleName()).isEqualTo(factory);
      exchangeMessages(app);
    }
  }

  @Test
  void itDoesSoThroughPooledJms() throws JMSException {
    try (App app = App.start(List.of(PooledJms.class, Shouter.class))) {
      exchangeMessages(app);

      var weft =
          (WeftConnectionFactory) app.bean(JmsPoolConnectionFactory.class).getConnectionFactory();
      assertThat(weft.getMetric(WeftMetric.CONNECTIONS)).isEqualTo(2);
    }
  }

  @Test
  void theCacheServesManyThreadsFromOneConnection() {
    try (App app =
        App.start("spring.jms.cache.session-cache-size=4", "spring.jms.cache.consumers=true")) {
      List<Integer> sent = IntStream.range(0, 200).boxed().toList();

      sent.parallelStream().forEach(number -> app.jms().convertAndSend("numbers", number));

      assertThat(app.receive("numbers", 200)).containsExactlyInAnyOrderElementsOf(sent);
      var weft =
          (WeftConnectionFactory)
              app.bean(CachingConnectionFactory.class).getTargetConnectionFactory();
      assertThat(weft.getMetric(WeftMetric.CONNECTIONS)).isOne();
    }
  }
}
