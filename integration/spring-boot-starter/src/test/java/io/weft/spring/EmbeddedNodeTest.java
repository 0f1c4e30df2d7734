package io.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jms.core.JmsTemplate;

class EmbeddedNodeTest {
  private static final ApplicationContextRunner UNCACHED =
      Contexts.with("spring.jms.cache.enabled=false", "weft.receive-grace=30s");

  private static JmsTemplate template(ApplicationContext context) {
    JmsTemplate template = new JmsTemplate(context.getBean(ConnectionFactory.class));
    template.setReceiveTimeout(JmsTemplate.RECEIVE_TIMEOUT_NO_WAIT);
    return template;
  }

  private static long nodeThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(each -> each.getName().equals("weft-node"))
        .count();
  }

  @Test
  void itRunsWithNoConnectionOpenAndStopsWithTheContext() {
    UNCACHED.run(
        context -> {
          template(context).convertAndSend("orders", "kept");

          assertThat(context.getBean(WeftConnectionFactory.class).getMetric(WeftMetric.CONNECTIONS))
              .isZero();
          assertThat(nodeThreads()).isOne();
          assertThat(template(context).receiveAndConvert("orders")).isEqualTo("kept");
        });

    assertThat(nodeThreads()).isZero();
  }

  @Test
  void twoContextsHaveANodeEach() {
    UNCACHED.run(
        first -> {
          template(first).convertAndSend("orders", "mine");
          UNCACHED.run(second -> assertThat(template(second).receive("orders")).isNull());
        });
  }

  @Test
  void withoutAJournalItsMessagesEndWithTheContext() {
    AtomicReference<String> url = new AtomicReference<>();
    UNCACHED.run(
        context -> {
          url.set(context.getBean(WeftConnectionFactory.class).getUrl());
          template(context).convertAndSend("orders", "gone");
        });

    UNCACHED
        .withPropertyValues("weft.url=" + url.get())
        .run(context -> assertThat(template(context).receive("orders")).isNull());
  }

  @Test
  void aNodeThatTheApplicationNamesKeepsTheMessagesOfOthers() {
    JmsTemplate other = new JmsTemplate(new WeftConnectionFactory("vm://shared"));
    other.setReceiveTimeout(JmsTemplate.RECEIVE_TIMEOUT_NO_WAIT);
    other.convertAndSend("orders", "theirs");

    UNCACHED
        .withPropertyValues("weft.url=vm://shared")
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(other.receiveAndConvert("orders")).isEqualTo("theirs");
  }

  @Test
  void withAJournalTheNextContextFindsThem(@TempDir Path folder) {
    ApplicationContextRunner durable = UNCACHED.withPropertyValues("weft.node.data=" + folder);
    durable.run(context -> template(context).convertAndSend("orders", "kept"));

    durable.run(
        context -> assertThat(template(context).receiveAndConvert("orders")).isEqualTo("kept"));
  }

  @Test
  void aNodeThatCannotStartStopsTheApplication(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(folder.resolve("file"));

    assertThat(Contexts.refusal("weft.node.data=" + file)).contains(file.toString());
    assertThat(nodeThreads()).isZero();
  }
}
