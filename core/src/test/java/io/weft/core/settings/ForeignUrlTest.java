package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs that were written for Artemis, ActiveMQ Classic or Qpid JMS. */
class ForeignUrlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(tcp://a:1,tcp://[::1]:2)?ha=true",
        "(tcp://a:1?useNio=true,tcp://[::1]:2?useNio=true)?ha=true;reconnectAttempts=-1",
        "failover:(tcp://a:1,tcp://[::1]:2)",
        "FAILOVER://( TCP://a:1 , tcp://[::1]:2 )?randomize=false \r",
        "failover:tcp://a:1,tcp://[::1]:2",
        "failover:(tcp://a:1?jms.trustedPackages=x,y,tcp://[::1]:2)",
        "tcp://a:1,tcp://[::1]:2?ha=true",
      })
  void everyFormOfListNamesTheSameNodes(String url) {
    assertThat(ConnectionUrl.parse(url).endpoints())
        .containsExactly(new Endpoint("tcp", "a", 1), new Endpoint("tcp", "::1", 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jms.clientID=till-7 | clientID | till-7",
        "clientId=till-7 | clientID | till-7",
        "jms.userName=ann | user | ann",
        "jms.username=ann | user | ann",
        "jms.password=a%26b | password | a&b",
        "connect-timeout-millis=7 | connectTimeout | 7",
        "failover.nested.transport.connectTimeout=7 | connectTimeout | 7",
        "connectionTTL=-1 | connectionTTL | 2147483647",
        "wireFormat.maxInactivityDuration=9000 | connectionTTL | 9000",
        "nested.wireFormat.maxInactivityDuration=1000 | connectionTTL | 1500",
        "timeout=3000 | sendTimeout | 3000",
        "jms.trustedPackages= | deserializationAllowList | -",
        "jms.deserializationPolicy.allowList= | deserializationAllowList | -",
        "consumerWindowSize=-1 | consumerWindowSize | 16777216",
        "jms.prefetchPolicy.queuePrefetch=1 | consumerWindowSize | 0",
        "jms.prefetchPolicy.all=0&consumerWindowSize=9 | consumerWindowSize | 9",
        "failover.maxReconnectAttempts=4 | reconnectAttempts | 4",
        "failover.randomize=false | randomize | false",
        "initialReconnectDelay=40 | retryInterval | 40",
        "jms.trustAllPackages=true | deserializationAllowList | *",
        "jms.trustAllPackages=false | deserializationAllowList | default",
        "jms.trustAllPackages=true&jms.trustedPackages=a.b | deserializationAllowList | a.b",
        "jms.trustAllPackages=false&jms.trustedPackages=a.b,c | deserializationAllowList | a.b,c",
        "jms.deserializationPolicy.denyList=a.b | deserializationDenyList | a.b",
        "consumerMaxRate=5 | consumerMaxRate | 5",
        "jms.alwaysSyncSend=true | blockOnNonDurableSend | true",
        "jms.forceSyncSend=true | blockOnNonDurableSend | true",
        "daemon=true | useDaemonThread | true",
        "jms.messagePrioritySupported=true | consumerWindowSize | 0",
        "jms.localMessagePriority=false | consumerWindowSize | 1048576",
        "jms.redeliveryPolicy.maximumRedeliveries=2 | redeliveryPolicy.maximumRedeliveries | 2",
        "jms.redeliveryPolicy.backOffMultiplier=3 | retryIntervalMultiplier | 2.0",
        "jms.redeliveryPolicy.maxRedeliveries=3 | redeliveryPolicy.maximumRedeliveries | 3",
        "jms.redeliveryPolicy.maxRedeliveries=3 | redeliveryPolicy.initialRedeliveryDelay | 0",
        "deserializationWhiteList=a.b | deserializationAllowList | a.b",
      })
  void anOptionWithAMeaningHereIsHonoured(String option, String name, String value) {
    ConnectionUrl url = ConnectionUrl.parse("tcp://a?" + option);
    Setting<?> setting =
        ClientSettings.ALL.stream()
            .filter(each -> each.name().equals(name))
            .findAny()
            .orElseThrow();

    assertThat(url.settings().get(setting)).hasToString(value);
    assertThat(url.warnings()).isEmpty();
  }

  @Test
  void failoverWaitsForANodeAsLongAsItWouldReconnect() {
    Settings endless = ConnectionUrl.parse("failover:(tcp://a)").settings();
    Settings limited = ConnectionUrl.parse("failover:(tcp://a)?maxReconnectAttempts=3").settings();
    Settings own = ConnectionUrl.parse("(tcp://a)").settings();

    assertThat(endless.get(ClientSettings.INITIAL_CONNECT_ATTEMPTS)).isEqualTo(-1);
    assertThat(endless.isGiven(ClientSettings.RECONNECT_ATTEMPTS)).isTrue();
    assertThat(limited.get(ClientSettings.INITIAL_CONNECT_ATTEMPTS)).isEqualTo(3);
    assertThat(own.get(ClientSettings.INITIAL_CONNECT_ATTEMPTS)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ha",
        "useNio",
        "useEpoll",
        "tcpNoDelay",
        "tcpSendBufferSize",
        "producerWindowSize",
        "confirmationWindowSize",
        "clientFailureCheckPeriod",
        "callFailoverTimeout",
        "blockOnDurableSend",
        "jms.redeliveryPolicy.useCollisionAvoidance",
        "jms.presettlePolicy.presettleProducers",
        "type",
        "readTimeout",
        "compressLargeMessage",
        "soTimeout",
        "keepAlive",
        "jms.closeTimeout",
        "jms.useAsyncSend",
        "jms.prefetchPolicy.all",
        "wireFormat.tightEncodingEnabled",
        "failover.reconnectDelay",
        "jms.forceAsyncSend",
        "priorityBackup",
        "create",
        "waitForStart",
        "broker.useJmx"
      })
  void aTuningOptionGetsAWarningThatNamesIt(String name) {
    for (String node : List.of("tcp://a", "vm://a")) {
      assertThat(ConnectionUrl.parse(node + "?" + name + "=5").warnings())
          .containsExactly("The option \"" + name + "\" means nothing to Weft, and is ignored.");
    }
  }

  @Test
  void qpidsDefaultLimitOnRedeliveriesLeavesThemToTheNode() {
    Settings settings =
        ConnectionUrl.parse("tcp://a?jms.redeliveryPolicy.maxRedeliveries=-1").settings();

    assertThat(RedeliverySettings.POLICY).noneMatch(settings::isGiven);
  }

  @ParameterizedTest
  @CsvSource({
    "jms.consumerExpiryCheckEnabled, false, true, expired",
    "jms.prefetchPolicy.maximumPendingMessageLimit, 50, 0, slowSubscriber",
    "jms.redeliveryPolicy.outcome, ACCEPTED, REJECTED, deadLetterQueue",
    "jms.presettlePolicy.presettleAll, true, false, preAcknowledge",
    "forceNonPersistent, true, false, delivery mode",
    "incomingInterceptorList, a.B, '', plug-in",
    "jms.populateJMSXUserID, true, false, JMSXUserID",
    "jms.topicPrefix, jms.topic., topic://, prefix",
    "enableSharedClientID, true, false, shared subscription",
    "broker.deleteAllMessagesOnStartup, true, false, empties its journal"
  })
  void anOptionThatAsksForWhatWeftLacksIsRefusedUnlessItsValueAsksForNothing(
      String name, String refused, String honoured, String reason) {
    String url = "vm://localhost?" + name + "=";

    assertThatThrownBy(() -> ConnectionUrl.parse(url + refused))
        .hasMessageContainingAll(name, reason);
    assertThat(ConnectionUrl.parse(url + honoured).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "discovery:(multicast://default)?initialReconnectDelay=100 | discovery",
        "failover:(discovery:(multicast://default)) | discovery",
        "failover:(tcp://a,udp://b:9876) | discovery",
        "jgroups://channel?file=a/b.xml | discovery",
        "vm:(broker:(tcp://localhost:6000)?persistent=false)?marshal=false | broker's configuration",
        "vm:broker:(tcp://localhost:6000) | broker's configuration",
        "broker:(tcp://localhost:61616) | configures",
        "xbean:activemq.xml | configures",
        "static:(tcp://a,tcp://b) | between ActiveMQ Classic's brokers",
        "masterslave:(tcp://a,tcp://b) | between ActiveMQ Classic's brokers",
        "fanout:(static:(tcp://a,tcp://b)) | several brokers",
        "peer://group/one?persistent=false | forms a network",
        "failover:(failover:(tcp://a)) | inside a list",
        "stomp://a:61613 | another protocol",
        "tcp://a:1,tcp://b:2, | stray comma",
        "failover:(tcp://a,,tcp://b)?randomize=false | stray comma"
      })
  void aUrlOfAFormThatWeftLacksIsRefusedWithItsCause(String url, String cause) {
    assertThatThrownBy(() -> ConnectionUrl.parse(url))
        .isExactlyInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"vm://broker", "tcp://broker:61616", "failover:(tcp://static:1,tcp://peer:2)"})
  void aHostMayHaveTheNameOfARefusedScheme(String url) {
    assertThat(ConnectionUrl.parse(url).endpoints()).isNotEmpty();
  }

  @Test
  void aWarningDoesNotRepeatWhatMayBeTheRestOfAPassword() {
    assertThat(ConnectionUrl.parse("tcp://a?password=x;hunter2=y&hunter2b=z").warnings())
        .hasSize(2)
        .noneMatch(line -> line.contains("hunter2"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqps://a",
        "wss://a",
        "https://a",
        "failover:(tcp://a,ssl://b)",
        "ssl://a?sslEnabled=false",
        "tcp://a?trustStorePath=x",
        "tcp://a?keyStorePassword=x",
        "tcp://a?verifyHost=true",
        "vm://a?needClientAuth=true",
        "tcp://a?enabledProtocols=TLSv1.3",
        "tcp://a?transport.trustStoreLocation=x",
        "tcp://a?amqp.saslMechanisms=GSSAPI",
        "tcp://a?socket.enabledCipherSuites=x",
        "ssl://a?trustAll=true",
        "ssl://a?keyStoreAlias=x",
        "ssl://a?sniHost=x",
        "ssl://a?crlPath=x",
        "ssl://a?transport.disabledProtocols=TLSv1.2",
      })
  void aSecurityOptionThatCannotBeHonouredIsRefused(String url) {
    assertThatThrownBy(() -> ConnectionUrl.parse(url))
        .isExactlyInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("TLS");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://a?sslEnabled=false&verifyHost=false&amqp.saslMechanisms=ANONYMOUS",
        "tcp://a?jms.trustAllPackages=true",
        "vm://a?broker.persistent=false",
        "vm://localhost?broker.persistent=false&broker.deleteAllMessagesOnStartup=true",
        "vm://a?broker.persistent=true&data=here"
      })
  void askingForWhatWeftDoesAnywayGetsNoWarning(String url) {
    assertThat(ConnectionUrl.parse(url).warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ssl://a?trustStore=x",
        "SSL://a?transport.trustStoreLocation=x",
        "auto+nio+ssl://a?trustStorePath=x",
        "failover:(ssl://a,nio+ssl://b)?trustStorePath=x",
        "tcp://a?trustStorePath=x;SSLENABLED=true",
        "(tcp://a?sslEnabled=true,tcp://b)?trustStorePath=x"
      })
  void everyWayToAskForTlsIsHonoured(String text) {
    ConnectionUrl url = ConnectionUrl.parse(text);

    assertThat(url.endpoints().get(0)).isEqualTo(new Endpoint("tcp", "a", Endpoint.DEFAULT_PORT));
    assertThat(url.settings().get(TlsSettings.SSL_ENABLED)).isTrue();
    assertThat(url.settings().get(TlsSettings.TRUST.path())).isEqualTo("x");
    assertThat(url.warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SSLENABLED=yes", "sslEnable=true", "needClientAuth=true"})
  void aSlipInAskingForTlsIsRefused(String option) {
    assertThatThrownBy(() -> ConnectionUrl.parse("tcp://a?" + option))
        .isExactlyInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void timeoutsForSeveralLayersOrNodesBecomeOneWithAWarning() {
    ConnectionUrl url =
        ConnectionUrl.parse("failover:(tcp://a?connectionTimeout=1,tcp://b?connectionTimeout=5)");

    assertThat(url.settings().get(ClientSettings.CONNECT_TIMEOUT)).isEqualTo(5);
    assertThat(url.warnings()).singleElement().asString().contains("connectTimeout");
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.activemq.SERIALIZABLE_PACKAGES, com.shop, com.shop, ''",
    "org.apache.qpid.jms.deserialization.allow_list, '', -, ''",
    "org.apache.activemq.artemis.jms.deserialization.denylist, java.util, default, java.util"
  })
  void aClassListThatWasGivenToTheJvmStillHolds(
      String property, String value, String allowed, String denied) {
    System.setProperty(property, value);
    try {
      Settings settings = ConnectionUrl.parse("tcp://a").settings();

      assertThat(settings.get(ClientSettings.DESERIALIZATION_ALLOW_LIST)).isEqualTo(allowed);
      assertThat(settings.get(ClientSettings.DESERIALIZATION_DENY_LIST)).isEqualTo(denied);
    } finally {
      System.clearProperty(property);
    }
  }

  @Test
  void anOverrideWinsUnderAnyOfItsNames() {
    Settings settings =
        ConnectionUrl.parse("tcp://a?user=ann", Map.of("userName", "bo")).settings();

    assertThat(settings.get(ClientSettings.USER)).isEqualTo("bo");
  }
}
