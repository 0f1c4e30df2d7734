package io.weft.spring;

import static io.weft.spring.Contexts.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SslBundlePropertiesTest {
  private static ApplicationContextRunner withBundle(String... properties) {
    return Contexts.with(
            "weft.url=tcp://localhost:1",
            "spring.ssl.bundle.jks.shop.options.enabled-protocols=TLSv1.3",
            "spring.ssl.bundle.jks.shop.options.ciphers=TLS_AES_256_GCM_SHA384")
        .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
        .withPropertyValues(properties);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "weft.ssl.bundle=shop",
        "spring.artemis.ssl.bundle=shop",
        "spring.activemq.ssl.bundle=shop",
        "weft.url=ssl://localhost:1?sslBundle=shop"
      })
  void aBundleTurnsTlsOnWithItsOptions(String property) {
    Settings given = Contexts.target(withBundle(property)).settings();

    assertThat(given.get(TlsSettings.SSL_ENABLED)).isTrue();
    assertThat(given.get(TlsSettings.ENABLED_PROTOCOLS)).isEqualTo("TLSv1.3");
    assertThat(given.get(TlsSettings.ENABLED_CIPHER_SUITES)).isEqualTo("TLS_AES_256_GCM_SHA384");
  }

  @Test
  void aVariableMayNameTheBundle() {
    var variables =
        new SystemEnvironmentPropertySource("systemEnvironment", Map.of("WEFT_SSL_BUNDLE", "shop"));
    ApplicationContextRunner runner =
        withBundle()
            .withInitializer(
                context -> context.getEnvironment().getPropertySources().addFirst(variables));

    assertThat(Contexts.target(runner).settings().get(TlsSettings.SSL_BUNDLE)).startsWith("shop");
  }

  @Test
  void weftsOwnPropertiesCountOverTheBundle() {
    Settings older =
        Contexts.target(withBundle("weft.ssl.bundle=shop", "weft.enabled-protocols=TLSv1.2"))
            .settings();
    Settings off =
        Contexts.target(withBundle("weft.ssl.bundle=absent", "weft.ssl-enabled=false")).settings();

    assertThat(older.get(TlsSettings.ENABLED_PROTOCOLS)).isEqualTo("TLSv1.2");
    assertThat(off.get(TlsSettings.SSL_ENABLED)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          weft.ssl.bundle=absent                                                | which does not exist
          weft.ssl-bundle=shop                                                  | did you mean weft.ssl.bundle?
          weft.url=tcp://localhost:1 weft.ssl.bundle=a weft.trust-store-path=b | remove one of them
          """)
  void aMistakeStopsTheApplicationWithItsCause(String properties, String cause) {
    assertThat(refusal(properties.split(" "))).contains(cause);
  }
}
