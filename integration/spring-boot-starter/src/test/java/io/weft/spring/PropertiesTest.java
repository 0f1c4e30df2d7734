package io.weft.spring;

import static io.weft.spring.Contexts.refusal;
import static io.weft.spring.Contexts.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.DeliverySettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.RedeliverySettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataProperty;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class PropertiesTest {
  @Test
  void everySettingOfAConnectionOrANodeCanBeGiven(@TempDir Path audit) {
    List<Setting<?>> all = new ArrayList<>(ClientSettings.ALL);
    all.addAll(NodeSettings.ALL);
    all.removeIf(setting -> setting.defaultText().isEmpty());

    Settings given =
        settings(
            Stream.concat(
                    Stream.of("weft.node.auditFolder=" + audit),
                    all.stream()
                        .map(
                            each ->
                                (NodeSettings.ALL.contains(each) ? "weft.node." : "weft.")
                                    + each.name()
                                    + "="
                                    + each.defaultText()))
                .toArray(String[]::new));

    assertThat(all)
        .allMatch(given::isGiven)
        .allMatch(each -> given.get(each).equals(Settings.DEFAULTS.get(each)));
  }

  @Test
  void otherProvidersOptionsHaveSpringsSpelling() {
    Settings given =
        settings(
            "weft.group-id=g",
            "weft.redelivery-policy.initial-redelivery-delay=2s",
            "spring.activemq.non-blocking-redelivery=true");

    assertThat(given.get(DeliverySettings.GROUP_ID)).isEqualTo("g");
    assertThat(given.get(RedeliverySettings.INITIAL_DELAY)).isEqualTo(2000);
    assertThat(given.get(RedeliverySettings.NON_BLOCKING)).isTrue();
  }

  @Test
  void valuesAreWrittenAsElsewhereInSpring() {
    Settings given =
        settings(
            "weft.user=ada",
            "weft.password=a, b&c",
            "weft.client-id=shop",
            "weft.call-timeout=5s",
            "weft.connection-ttl=2500",
            "weft.consumer-window-size=2MB",
            "weft.deserialization-deny-list[0]=a.b",
            "weft.deserialization-deny-list[1]=c.d");

    assertThat(given.get(ClientSettings.USER)).isEqualTo("ada");
    assertThat(given.get(ClientSettings.PASSWORD)).isEqualTo("a, b&c");
    assertThat(given.get(ClientSettings.CLIENT_ID)).isEqualTo("shop");
    assertThat(given.get(ClientSettings.CALL_TIMEOUT)).isEqualTo(5000);
    assertThat(given.get(ClientSettings.CONNECTION_TTL)).isEqualTo(2500);
    assertThat(given.get(ClientSettings.CONSUMER_WINDOW_SIZE)).isEqualTo(2 << 20);
    assertThat(given.get(ClientSettings.DESERIALIZATION_DENY_LIST)).isEqualTo("a.b,c.d");
  }

  @Test
  void aPropertyOverridesTheSameOptionOfTheUrl() {
    Settings given =
        settings("weft.url=tcp://localhost?callTimeout=1&sendTimeout=2", "weft.call-timeout=3");

    assertThat(given.get(ClientSettings.CALL_TIMEOUT)).isEqualTo(3);
    assertThat(given.get(ClientSettings.SEND_TIMEOUT)).isEqualTo(2);
  }

  @Test
  void environmentVariablesAreReadAndThoseOfOthersAreLeftAlone() {
    var variables =
        new SystemEnvironmentPropertySource(
            "systemEnvironment",
            Map.of(
                "WEFT_CALL_TIMEOUT",
                "7",
                "WEFT_NODE_MAXDELIVERYATTEMPTS",
                "3",
                "WEFT_SERVICE_PORT",
                "7650"));

    Settings given =
        Contexts.target(
                Contexts.with()
                    .withInitializer(
                        context ->
                            context.getEnvironment().getPropertySources().addFirst(variables)))
            .settings();

    assertThat(given.get(ClientSettings.CALL_TIMEOUT)).isEqualTo(7);
    assertThat(given.get(NodeSettings.MAX_DELIVERY_ATTEMPTS)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          weft.call-timout=1                             | weft.call-timout is unknown; did you mean weft.call-timeout?
          weft.uri=tcp://localhost                       | weft.uri is unknown; did you mean weft.url?
          weft.ssl.enabled=true                          | weft.ssl.enabled is unknown; did you mean weft.ssl-enabled?
          weft.colour=blue                               | weft.colour is unknown; the properties are weft.url,
          weft.call-timeout=soon                         | weft.call-timeout must be a time such as
          weft.node.ring-size=big                        | weft.node.ring-size is wrong: ringSize must be a size
          weft.pool.enabled=perhaps                      | weft.pool.enabled must be true or false
          weft.health-timeout=0                          | weft.health-timeout must be from 1ms
          weft.url=localhost:7650                        | as in weft://
          weft.url=tcp://localhost weft.node.data=folder | weft.node.data is for an embedded node
          weft.pool.enabled=true weft.client-id=shop     | Only one connection can have a client id
          """)
  void aMistakeStopsTheApplicationWithItsCause(String properties, String cause) {
    assertThat(refusal(properties.split(" "))).contains(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "weft.pasword=s3cret",
        "weft.url=tcp://ada:s3cret@localhost/path",
        "weft.url=tcp://localhost?password=s3cret&callTimeout=x",
        "spring.artemis.password=s3cret spring.activemq.password=s3cret2",
        "spring.artemis.broker-url=tcp://localhost?trustStorePassword=s3cret"
      })
  void noRefusalRepeatsAPassword(String properties) {
    assertThat(refusal(properties.split(" "))).doesNotContain("s3cret");
  }

  @Test
  void theActuatorAndMicrometerAreOptional() {
    Contexts.with()
        .withClassLoader(
            new FilteredClassLoader(
                "org.springframework.boot.actuate.health",
                "org.springframework.boot.actuate.endpoint",
                "org.springframework.boot.health.contributor",
                "io.micrometer.core"))
        .run(
            context ->
                assertThat(context)
                    .hasBean("jmsConnectionFactory")
                    .doesNotHaveBean("jmsHealthIndicator")
                    .doesNotHaveBean("weftMeters"));
  }

  @Test
  void anIdeIsToldOfEveryProperty() throws IOException {
    Map<String, ConfigurationMetadataProperty> told;
    URL classes = PropertyKey.class.getProtectionDomain().getCodeSource().getLocation();
    try (InputStream file =
        new URL(classes, "META-INF/spring-configuration-metadata.json").openStream()) {
      told = ConfigurationMetadataRepositoryJsonBuilder.create(file).build().getAllProperties();
    }

    assertThat(told)
        .hasSameSizeAs(PropertyKey.ALL)
        .containsKeys(
            "weft.url", "weft.user", "weft.password", "weft.client-id", "weft.node.listen");
    assertThat(PropertyKey.ALL)
        .allMatch(key -> told.get(key.name()).getDescription().equals(key.meaning()));
    assertThat(told.values())
        .map(each -> each.getId() + " " + each.getType() + " " + each.getDefaultValue())
        .contains(
            "weft.pool.max-connections java.lang.Integer 16",
            "weft.pool.max-wait java.time.Duration 30s",
            "weft.call-timeout java.time.Duration 30000",
            "weft.block-on-acknowledge java.lang.Boolean false",
            "weft.node.max-delivery-attempts java.lang.Long 10",
            "weft.node.disk-limit java.lang.String 0",
            "weft.node.data java.lang.String null");
  }
}
