package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.annotation.Bean;
import org.springframework.core.SpringVersion;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** Boot's starters for Artemis and Classic are on the class path too, as is an Artemis server. */
class AutoConfigurationTest {
  private static String provider(App app) throws JMSException {
    try (Connection connection = app.bean(ConnectionFactory.class).createConnection()) {
      return connection.getMetaData().getJMSProviderName();
    }
  }

  @Test
  void thisModuleRunsOnItsOwnVersionOfBootAndSpring() {
    boolean boot3 = System.getProperty("basedir").endsWith("3");

    assertThat(SpringBootVersion.getVersion()).startsWith(boot3 ? "3.5." : "4.");
    assertThat(SpringVersion.getVersion()).startsWith(boot3 ? "6." : "7.");
  }

  @Test
  void weftIsTakenOverTheOtherProviders() throws JMSException {
    try (App app = App.start()) {
      assertThat(provider(app)).isEqualTo("Weft");
      assertThat(app.context().getBeanNamesForType(ConnectionFactory.class))
          .containsExactly("jmsConnectionFactory");
      assertThat(app.context().containsBean("embeddedActiveMq")).isFalse();
      String boots =
          SpringBootVersion.getVersion().startsWith("3.")
              ? "boot.autoconfigure.jms"
              : "boot.jms.autoconfigure";
      assertThat(app.context().getBeanDefinitionNames())
          .filteredOn(name -> name.endsWith(".JmsAutoConfiguration"))
          .singleElement()
          .asString()
          .contains(boots);
    }
  }

  @Test
  void theSameApplicationAndPropertiesRunOnArtemisAndThenOnWeft() throws JMSException {
    List<String> unchanged =
        List.of(
            "spring.artemis.mode=embedded",
            "spring.artemis.embedded.queues=words",
            "spring.artemis.pool.enabled=true",
            "spring.artemis.pool.max-connections=1",
            "spring.jms.listener.max-concurrency=3");
    String classic =
        SpringBootVersion.getVersion().startsWith("3.")
            ? "autoconfigure.jms.activemq"
            : "activemq.autoconfigure";
    String artemisOnly =
        "io.weft.spring.WeftAutoConfiguration,org.springframework.boot."
            + classic
            + ".ActiveMQAutoConfiguration";
    List<String> answers = new ArrayList<>();

    for (String excluded : List.of(artemisOnly, "")) {
      String[] properties =
          Stream.concat(unchanged.stream(), Stream.of("spring.autoconfigure.exclude=" + excluded))
              .toArray(String[]::new);
      try (App app = App.start(List.of(Shouter.class), properties)) {
        answers.add(provider(app) + " " + Shouter.ask(app.jms(), "hello"));
      }
    }

    assertThat(answers).containsExactly("ActiveMQ HELLO", "Weft HELLO");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spring.artemis | %s?ha=true&reconnectAttempts=-1",
        "spring.activemq | failover:(%s)?randomize=false"
      })
  void theFormerProvidersPropertiesReachANode(String prefix, String url, @TempDir Path data)
      throws Exception {
    try (RemoteNode node = new RemoteNode(data);
        App app =
            App.start(
                List.of(Shouter.class),
                prefix + ".broker-url=" + url.formatted(node.url("tcp")),
                prefix + ".user=ada",
                prefix + ".password=s3cret");
        WeftConnectionFactory outsider = new WeftConnectionFactory(node.url("tcp"))) {
      JmsTemplate jms = new JmsTemplate(outsider);
      jms.setReceiveTimeout(app.jms().getReceiveTimeout());

      assertThat(Shouter.ask(jms, "hello")).isEqualTo("HELLO");
    }
  }

  @Test
  void classicsTrustedPackagesKeepOtherClassesOut() {
    try (App app = App.start("spring.activemq.packages.trusted=java.time")) {
      app.jms().convertAndSend("objects", Duration.ZERO);
      app.jms().convertAndSend("objects", new UUID(1, 2));

      assertThat(app.jms().receiveAndConvert("objects")).isEqualTo(Duration.ZERO);
      assertThatThrownBy(() -> app.jms().receiveAndConvert("objects"))
          .hasStackTraceContaining("deserializationAllowList");
    }
  }

  @Test
  void theCacheFollowsBootsProperties() {
    try (App app =
        App.start(
            "spring.jms.cache.session-cache-size=7",
            "spring.jms.cache.consumers=true",
            "spring.jms.cache.producers=false")) {
      CachingConnectionFactory cache = app.bean(CachingConnectionFactory.class);

      assertThat(cache.getSessionCacheSize()).isEqualTo(7);
      assertThat(cache.isCacheConsumers()).isTrue();
      assertThat(cache.isCacheProducers()).isFalse();
    }
  }

  static class OwnFactory {
    @Bean
    WeftConnectionFactory own() {
      return new WeftConnectionFactory("vm://own");
    }
  }

  @Test
  void theApplicationsOwnFactoryIsLeftInCharge() {
    try (App app = App.start(List.of(OwnFactory.class))) {
      assertThat(app.jms().getConnectionFactory()).isSameAs(app.context().getBean("own"));
      assertThat(app.context().getBeanDefinitionNames()).noneMatch(name -> name.startsWith("weft"));
    }
  }
}
