package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

/** A Spring Boot application with all auto-configuration on, as a user would start it. */
final class App implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private final ConfigurableApplicationContext context;

  @EnableAutoConfiguration
  static class Automatic {}

  private App(ConfigurableApplicationContext context) {
    this.context = context;
  }

  static App start(String... properties) {
    return start(List.of(), properties);
  }

  /** Without a URL among the properties, it embeds a node of its own. */
  static App start(List<Class<?>> beans, String... properties) {
    return new App(
        new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
            .sources(Automatic.class)
            .bannerMode(Banner.Mode.OFF)
            .logStartupInfo(false)
            .registerShutdownHook(false)
            .properties(
                "spring.jms.template.receive-timeout=" + PATIENCE,
                "spring.jms.listener.receive-timeout=50ms",
                "spring.activemq.in-memory=true",
                "logging.level.org.apache=warn")
            .properties(properties)
            .run());
  }

  ConfigurableApplicationContext context() {
    return context;
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  JmsTemplate jms() {
    return bean(JmsTemplate.class);
  }

  List<Object> receive(String queue, int count) {
    return Stream.generate(() -> jms().receiveAndConvert(queue))
        .limit(count)
        .takeWhile(Objects::nonNull)
        .toList();
  }

  /** Proves it by a message that is sent now and comes out first. */
  void assertEmpty(String queue) {
    jms().convertAndSend(queue, "last");
    assertThat(jms().receiveAndConvert(queue)).isEqualTo("last");
  }

  @Override
  public void close() {
    context.close();
  }
}
