package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.ConnectionFactory;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.annotation.Transactional;

class LocalTransactionTest {
  static class Desk {
    private final JmsTemplate jms;

    Desk(JmsTemplate jms) {
      this.jms = jms;
    }

    @Bean
    static JmsTransactionManager transactionManager(ConnectionFactory factory) {
      return new JmsTransactionManager(factory);
    }

    @Transactional
    public void forward(boolean fail) {
      jms.convertAndSend("out", jms.receiveAndConvert("in") + (fail ? " failed" : " forwarded"));
      if (fail) {
        throw new IllegalStateException("Out of stock");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring.jms.cache.enabled=true",
        "spring.jms.cache.enabled=false",
        "weft.pool.enabled=true"
      })
  void aReceiveAndASendCommitOrRollBackTogether(String factory) {
    try (App app = App.start(List.of(Desk.class), factory)) {
      app.jms().convertAndSend("in", "order");

      assertThatThrownBy(() -> app.bean(Desk.class).forward(true)).hasMessage("Out of stock");
      app.assertEmpty("out");
      app.bean(Desk.class).forward(false);

      assertThat(app.jms().receiveAndConvert("out")).isEqualTo("order forwarded");
      app.assertEmpty("in");
    }
  }
}
