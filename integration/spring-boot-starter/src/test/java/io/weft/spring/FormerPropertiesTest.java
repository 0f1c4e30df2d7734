package io.weft.spring;

import static io.weft.spring.Contexts.refusal;
import static io.weft.spring.Contexts.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class FormerPropertiesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spring.artemis.broker-url=tcp://localhost:1?ha=true                       | tcp://localhost:1
          spring.activemq.brokerUrl=failover:(tcp://localhost:1,tcp://localhost:2)  | tcp://localhost:1
          spring.activemq.broker-url=vm://localhost?broker.persistent=false         | vm://localhost
          spring.artemis.host=127.0.0.2 spring.artemis.port=1                       | tcp://127.0.0.2:1
          spring.artemis.host=::1                                                   | tcp://[::1]:61616
          spring.artemis.port=1                                                     | tcp://localhost:1
          spring.artemis.port=1 spring.artemis.broker-url=tcp://localhost:2         | tcp://localhost:2
          spring.artemis.port=tcp://localhost:1 weft.url=tcp://localhost:2          | tcp://localhost:2
          spring.artemis.port=1 spring.artemis.mode=embedded                        | vm://spring-
          spring.artemis.mode=NATIVE                                                | tcp://localhost:61616
          spring.artemis.user=ada                                                   | tcp://localhost:61616
          spring.artemis.embedded.enabled=false                                     | tcp://localhost:61616
          spring.activemq.embedded.enabled=false                                    | tcp://localhost:61616
          spring.activemq.in-memory=false                                           | tcp://localhost:61616
          spring.activemq.in-memory=true                                            | vm://spring-
          spring.artemis.mode=embedded spring.artemis.broker-url=tcp://localhost:1  | vm://spring-
          spring.artemis.broker-url=tcp://localhost:1 weft.url=shm://localhost:2    | shm://localhost:2
          """)
  void theNodeIsWhereTheBrokerWas(String properties, String node) {
    assertThat(Contexts.target(Contexts.with(properties.split(" "))).endpoints().get(0).toString())
        .startsWith(node);
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring.artemis.", "spring.activemq."})
  void theUserAndPasswordAreTakenUnlessWeftHasItsOwn(String prefix) {
    Settings former = settings(prefix + "user=ada", prefix + "password=old");
    Settings own = settings(prefix + "user=ada", prefix + "password=old", "weft.password=new");

    assertThat(former.get(ClientSettings.USER)).isEqualTo("ada");
    assertThat(former.get(ClientSettings.PASSWORD)).isEqualTo("old");
    assertThat(own.get(ClientSettings.PASSWORD)).isEqualTo("new");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @trusted=a.b,c.d                                                 | a.b,c.d
          @trusted[0]=a.b @trusted[1]=c.d @trust-all=false                 | a.b,c.d
          @trust-all=false                                                 | java.lang
          @trust-all=true @trusted=a.b                                     | *
          @trust-all=true weft.url=vm://trust?deserializationAllowList=c.d | c.d
          """)
  void trustedPackagesBecomeTheAllowList(String properties, String allowed) {
    Settings given = settings(properties.replace("@", "spring.activemq.packages.").split(" "));

    assertThat(given.get(ClientSettings.DESERIALIZATION_ALLOW_LIST)).isEqualTo(allowed);
  }

  @Test
  void theSendTimeoutIsTaken() {
    assertThat(settings("spring.activemq.send-timeout=2s").get(ClientSettings.SEND_TIMEOUT))
        .isEqualTo(2000);
  }

  @Test
  void aPersistentEmbeddedBrokerGetsAJournalInsideItsFolder(@TempDir Path folder) {
    settings(
        "spring.artemis.embedded.persistent=true",
        "spring.artemis.embedded.data-directory=" + folder);

    assertThat(folder.resolve("weft")).isNotEmptyDirectory();
  }

  @Test
  void withoutADirectoryItsJournalIsWhereANewBuildWillFindIt() {
    var environment =
        new MockEnvironment().withProperty("spring.artemis.embedded.persistent", "true");

    assertThat(new WeftProperties(environment).options(Settings.DEFAULTS, true))
        .containsEntry("data", "weft-data-spring");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spring.artemis.pool.  | @enabled=true                                                   | 500 PT30S PT5M
          spring.artemis.pool.  | @enabled=true @max-connections=3 @max-sessions-per-connection=4 | 12 PT30S PT5M
          spring.activemq.pool. | @enabled=true @block-if-full=false @idle-timeout=1m             | 500 PT0S PT1M
          spring.activemq.pool. | @enabled=true @block-if-full-timeout=2s                         | 500 PT2S PT5M
          spring.activemq.pool. | @enabled=true weft.pool.max-connections=2                       | 2 PT30S PT5M
          """)
  void thePoolServesAsManyCallersAsBefore(String prefix, String properties, String expected) {
    Contexts.with(properties.replace("@", prefix).split(" "))
        .run(
            context -> {
              var pool = context.getBean(WeftPooledConnectionFactory.class);
              assertThat(
                      pool.getMaxConnections()
                          + " "
                          + pool.getMaxWait()
                          + " "
                          + pool.getIdleTimeout())
                  .isEqualTo(expected);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spring.artemis.broker-url=ssl://localhost:1?trustAll=true          | trustAll
          spring.activemq.broker-url=amqps://localhost:1                     | amqps
          spring.artemis.ssl.key-alias=shop                                  | cannot honour spring.artemis.ssl.key-alias
          spring.artemis.host=localhost:1                                    | spring.artemis.host must be only a host
          spring.artemis.host=localhost?direct=false                         | spring.artemis.host must be only a host
          spring.artemis.port=65536                                          | spring.artemis.port a number
          spring.activemq.packages.trustd=a.b                                | cannot honour spring.activemq.packages.trustd
          spring.artemis.mode=remote                                         | must be native or embedded
          spring.artemis.broker-url=vm://0 spring.activemq.broker-url=vm://1 | disagree on weft.url
          """)
  void whatCannotBeHonouredIsRefused(String properties, String cause) {
    assertThat(refusal(properties.split(" "))).contains(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "SPRING_ARTEMIS_SSL_ENABLED,true",
    "SPRING_ACTIVEMQ_KEY_STORE,true",
    "WEFT_SSL_KEY_ALIAS,true",
    "WEFT_SSL_ENABLED,false",
    "SPRING_ACTIVEMQ_PACKAGES_TRUST_ALL,false",
    "SPRING_ACTIVEMQ_PACKAGES_TRUSTALL,false",
    "WEFT_TLS_SERVICE_HOST,false",
    "WEFT_SERVICE_PORT_TLS,false"
  })
  void aVariableAboutSecurityIsHonouredOrRefused(String name, boolean refused) {
    var variables = new SystemEnvironmentPropertySource("systemEnvironment", Map.of(name, "true"));
    Contexts.with()
        .withInitializer(
            context -> context.getEnvironment().getPropertySources().addFirst(variables))
        .run(
            context -> {
              if (refused) {
                assertThat(context).getFailure().hasStackTraceContaining("about security");
              } else {
                assertThat(context).hasNotFailed();
              }
            });
  }

  @Test
  void tlsCanBeAskedForByAVariableAndSetUpByProperties() {
    var variables =
        new SystemEnvironmentPropertySource(
            "systemEnvironment", Map.of("WEFT_SSL_ENABLED", "true"));

    Settings given =
        Contexts.target(
                Contexts.with(
                        "spring.artemis.broker-url=tcp://localhost:1", "weft.trust-store-path=a")
                    .withInitializer(
                        context ->
                            context.getEnvironment().getPropertySources().addFirst(variables)))
            .settings();

    assertThat(given.get(TlsSettings.SSL_ENABLED)).isTrue();
    assertThat(given.get(TlsSettings.TRUST.path())).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring.artemis.ssl.enabled", "weft.ssl.enabled"})
  void aSystemPropertyAboutSecurityIsRefused(String name) {
    Contexts.with()
        .withSystemProperties(name + "=true")
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining("honour " + name));
  }

  @Test
  void whatMeansNothingHereIsNamedInOneWarning() {
    java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.weft.spring");
    List<String> lines = new ArrayList<>();
    log.setFilter(line -> lines.add(line.getLevel() + " " + line.getMessage()));
    try {
      settings(
          "spring.activemq.close-timeout=1s",
          "spring.activemq.user=ada",
          "spring.artemis.embedded.cluster-password=s3cret");
    } finally {
      log.setFilter(null);
    }

    assertThat(lines)
        .filteredOn(line -> line.startsWith("WARNING"))
        .containsExactly(
            "WARNING These properties mean nothing to Weft: spring.artemis.embedded.cluster-password, spring.activemq.close-timeout");
  }
}
