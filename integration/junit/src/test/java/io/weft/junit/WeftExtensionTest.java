package io.weft.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(WeftExtension.class)
class WeftExtensionTest {
  private static final List<String> URLS = new ArrayList<>();

  private WeftConnectionFactory prepared;

  private static void send(ConnectionFactory factory, String text) {
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(context.createQueue("q"), text);
    }
  }

  private static String receive(ConnectionFactory factory) {
    try (JMSContext context = factory.createContext()) {
      return context.createConsumer(context.createQueue("q")).receiveBodyNoWait(String.class);
    }
  }

  @BeforeEach
  void prepare(WeftConnectionFactory factory) {
    prepared = factory;
    URLS.add(factory.getUrl());
  }

  @RepeatedTest(3)
  void aNodeStartsEmptyAndKeepsMessagesBetweenATestsConnections(ConnectionFactory factory) {
    assertThat(receive(factory)).isNull();

    send(factory, "taken");
    send(factory, "left");

    assertThat(receive(prepared)).isEqualTo("taken");
  }

  @Test
  void aTestMayGiveItsNodeSettings(XAConnectionFactory factory) {
    assertThat(factory).isSameAs(prepared);
    prepared.setOption("maxDeliveryAttempts", "1");
    send(prepared, "poison");

    try (JMSContext context = prepared.createContext(JMSContext.SESSION_TRANSACTED)) {
      assertThat(context.createConsumer(context.createQueue("q")).receive(60_000)).isNotNull();
      context.rollback();

      assertThat(context.createConsumer(context.createQueue("DLQ")).receive(60_000)).isNotNull();
    }
  }

  @AfterAll
  static void nothingIsLeft() {
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("weft-node"));
    assertThat(URLS)
        .isNotEmpty()
        .allSatisfy(url -> assertThat(receive(new WeftConnectionFactory(url))).isNull());
  }
}
