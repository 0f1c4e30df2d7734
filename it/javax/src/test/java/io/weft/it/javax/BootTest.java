package io.weft.it.javax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import java.util.stream.Stream;
import javax.jms.ConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.Banner;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsMessagingTemplate;

class BootTest {
  @EnableAutoConfiguration
  static class Shop {
    @JmsListener(destination = "orders")
    String confirm(String order) {
      return "confirmed: " + order;
    }
  }

  private static ConfigurableApplicationContext start(String... properties) {
    return new SpringApplicationBuilder(Shop.class)
        .bannerMode(Banner.Mode.OFF)
        .properties("weft.url=vm://boot", "logging.level.root=warn")
        .properties(properties)
        .run();
  }

  static Stream<Arguments> factories() {
    return Stream.of(
        Arguments.of("spring.application.name=shop", CachingConnectionFactory.class),
        Arguments.of("spring.jms.cache.enabled=false", WeftConnectionFactory.class),
        Arguments.of("weft.pool.enabled=true", WeftPooledConnectionFactory.class));
  }

  @ParameterizedTest
  @MethodSource("factories")
  void aListenerAnswersATemplate(String property, Class<?> factory) {
    try (ConfigurableApplicationContext shop = start(property)) {
      JmsMessagingTemplate template = shop.getBean(JmsMessagingTemplate.class);

      assertThat(shop.getBean(ConnectionFactory.class)).isInstanceOf(factory);
      assertThat(template.convertSendAndReceive("orders", "loom", String.class))
          .isEqualTo("confirmed: loom");
    }
  }

  @Test
  void anSslBundleIsRefusedSinceThisBootHasNone() {
    assertThatThrownBy(() -> start("weft.ssl.bundle=shop", "logging.level.root=off").close())
        .hasStackTraceContaining("Spring Boot 2 has no SSL bundles");
  }

  @Test
  void theActuatorHasHealthAndMetricsButNoPassword() {
    try (ConfigurableApplicationContext shop =
        start(
            "weft.url=vm://boot?user=shop&password=hidden",
            "spring.jmx.enabled=true",
            "management.endpoints.jmx.exposure.include=env")) {
      assertThat(shop.getBean("jmsHealthIndicator", HealthIndicator.class).health().getStatus())
          .isEqualTo(Status.UP);
      assertThat(shop.getBean(MeterRegistry.class).getMeters())
          .anyMatch(meter -> meter.getId().getName().startsWith("weft."));
      assertThat(
              shop.getBean(EnvironmentEndpoint.class)
                  .environmentEntry("weft.url")
                  .getProperty()
                  .getValue())
          .isEqualTo("******");
    }
  }
}
