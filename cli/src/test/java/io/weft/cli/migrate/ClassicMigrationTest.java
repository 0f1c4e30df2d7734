package io.weft.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.config.SettingNames;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.settings.TopicRule;
import io.weft.node.access.Users;
import io.weft.node.policy.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassicMigrationTest {
  @TempDir Path work;

  private static String entries(String xml) {
    return "<destinationPolicy><policyMap><policyEntries>"
        + xml
        + "</policyEntries></policyMap></destinationPolicy>";
  }

  @Test
  void classicsDefaultsAreWrittenOut() throws IOException {
    Policy policy = Migrated.classic(work, "").queue("any");

    assertThat(policy.deadLetters().template()).isEqualTo("ActiveMQ.DLQ");
    assertThat(policy.expired().template()).isEqualTo("ActiveMQ.DLQ");
    assertThat(policy.redelivery()).isEqualTo(new RedeliveryPolicy(7, 1000, 1, 60_000, 0, true));
  }

  @Test
  void theNodeGetsTheLimitsAndAFolderOfItsOwn() throws IOException {
    Migrated result =
        Migrated.of(
            work,
            """
            <broker offlineDurableSubscriberTimeout='86400000'>
              <persistenceAdapter><kahaDB directory='${data}/kahadb/'/></persistenceAdapter>
              <systemUsage><systemUsage>
                <memoryUsage><memoryUsage limit='64 mb'/></memoryUsage>
                <storeUsage><storeUsage limit='2 GB'/></storeUsage>
              </systemUsage></systemUsage>
              <sslContext><sslContext keyStore='file:/etc/k.jks'/></sslContext>
              <transportConnectors>
                <transportConnector uri='stomp+ssl://localhost:1'/>
                <transportConnector uri='nio+ssl://localhost:2?transport.needClientAuth=true&amp;wireFormat.maxFrameSize=1048576'/>
              </transportConnectors>
            </broker>""",
            "-Ddata=/var/amq");

    assertThat(result.lines("weft.conf"))
        .containsExactlyInAnyOrder(
            "port = 2",
            "data = /var/amq/kahadb-weft",
            "diskLimit = 2GiB",
            "memoryLimit = 64MiB",
            "maxMessageSize = 1MiB",
            "sslEnabled = true",
            "needClientAuth = true",
            "keyStorePath = /etc/k.jks",
            "policies = policies.conf",
            "# users = users");
    assertThat(result.topic("any").subscriptionExpiryMillis()).isEqualTo(86_400_000);
  }

  @Test
  void onlyTheBestEntryAppliesWhateverTheOrder() throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            entries(
                """
                <policyEntry queue='orders.>,audit' allConsumersExclusiveByDefault='true'/>
                <policyEntry queue='>' memoryLimit='1mb'>
                  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>
                  <deadLetterStrategy><individualDeadLetterStrategy queuePrefix='DLQ.' processExpired='false'/></deadLetterStrategy>
                </policyEntry>
                <policyEntry queue='orders.eu' memoryLimit='2mb'>
                  <deadLetterStrategy><sharedDeadLetterStrategy>
                    <deadLetterQueue><queue physicalName='dead'/></deadLetterQueue>
                  </sharedDeadLetterStrategy></deadLetterStrategy>
                </policyEntry>"""));

    assertThat(
            List.of(
                result.queue("other"),
                result.queue("orders.us"),
                result.queue("audit"),
                result.queue("orders.eu")))
        .map(
            each ->
                List.<Object>of(
                    each.deadLetters().template(),
                    each.expired().template(),
                    each.exclusive(),
                    each.quota().bytes()))
        .containsExactly(
            List.of("DLQ.{name}", "none", false, 1L << 20),
            List.of("ActiveMQ.DLQ", "ActiveMQ.DLQ", true, Long.MAX_VALUE),
            List.of("ActiveMQ.DLQ", "ActiveMQ.DLQ", true, Long.MAX_VALUE),
            List.of("dead", "dead", false, Long.MAX_VALUE));
    assertThat(result.report()).contains("memoryLimit of policyEntry \"orders.eu\"");
  }

  @ParameterizedTest
  @CsvSource({
    "a.>, a.>, true",
    "a.*, *.b, true",
    "a.*, a.>, true",
    "*.>, a.>, true",
    "a.>, >, false",
    "a.*, b.*, false"
  })
  void entriesAreReportedIfClassicTakesNeitherForTheNarrower(
      String one, String other, boolean isTie) throws IOException {
    String report =
        Migrated.classic(
                work,
                entries("<policyEntry queue='%s'/><policyEntry queue='%s'/>".formatted(one, other)))
            .report();

    assertThat(report.contains("Classic takes only one of the two")).isEqualTo(isTie);
  }

  @Test
  void topicsKeepTheirSlowAndRetroactivePolicies() throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            entries(
                """
                <policyEntry topic='>'>
                  <pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit='9'/></pendingMessageLimitStrategy>
                  <subscriptionRecoveryPolicy><fixedCountSubscriptionRecoveryPolicy maximumSize='5'/></subscriptionRecoveryPolicy>
                </policyEntry>
                <policyEntry topic='safe'><pendingSubscriberPolicy><vmCursor/></pendingSubscriberPolicy></policyEntry>"""));

    assertThat(result.topic("a").slowSubscriber()).isEqualTo(TopicRule.Policy.DROP);
    assertThat(result.topic("a").retroactiveMessages()).isEqualTo(5);
    assertThat(result.topic("safe").slowSubscriber()).isEqualTo(TopicRule.Policy.BLOCK);
    assertThat(result.topic("safe").retroactiveMessages()).isZero();
  }

  @Test
  void theRedeliveryPluginGivesAttemptsAndDelays() throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            """
            <plugins><redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap>
              <redeliveryPolicyEntries>
                <redeliveryPolicy queue='slow' maximumRedeliveries='-1' initialRedeliveryDelay='200' useExponentialBackOff='true' maximumRedeliveryDelay='9000'/>
              </redeliveryPolicyEntries>
              <defaultEntry><redeliveryPolicy maximumRedeliveries='2' redeliveryDelay='50'/></defaultEntry>
            </redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin></plugins>""");

    assertThat(result.queue("slow").redelivery())
        .isEqualTo(new RedeliveryPolicy(-1, 200, 5, 9000, 0, false));
    assertThat(result.queue("any").redelivery())
        .isEqualTo(new RedeliveryPolicy(3, 50, 1, 60_000, 0, false));
    assertThat(result.report()).contains("no separate delay for the first redelivery");
  }

  @Test
  void compositesBecomeForwardsAndOtherVirtualTopicsAreReported() throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            """
            <destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
              <virtualTopic name='VirtualTopic.>' prefix='Consumer.*.'/>
              <virtualTopic name='>' prefix='Sub.*.'/>
              <compositeQueue name='in'><forwardTo>
                <queue physicalName='a'/><filteredDestination selector="kind = 'x'" topic='b'/>
              </forwardTo></compositeQueue>
              <compositeTopic name='b' forwardOnly='false'><forwardTo><queue physicalName='c'/></forwardTo></compositeTopic>
            </virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>""");

    assertThat(result.lines("policies.conf"))
        .containsSequence(
            "[queue:in]",
            "forward = queue://a",
            "forward = \"topic://b where kind = 'x'\"",
            "forwardOnly = true")
        .endsWith("[topic:b]", "forward = queue://c");
    assertThat(result.report())
        .contains("in.xml:4: virtualTopic \">\": Weft knows only", "the copies stay in topic:b")
        .doesNotContain("in.xml:3:");
  }

  @Test
  void aNodeWithUsersListensWhereTheBrokerDid() throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            """
            <transportConnectors><transportConnector uri='tcp://0.0.0.0:61616'/></transportConnectors>
            <plugins>
              <simpleAuthenticationPlugin><users>
                <authenticationUser username='ann' password='hunter2' groups='admin,idle'/>
                <authenticationUser username='bob' password='hunter${3}' groups='shop'/>
              </users></simpleAuthenticationPlugin>
              <authorizationPlugin><map><authorizationMap><authorizationEntries>
                <authorizationEntry queue='orders.>' read='admin' write='admin,shop' admin='admin'/>
                <authorizationEntry topic='news' read='*'/>
              </authorizationEntries></authorizationMap></map></authorizationPlugin>
            </plugins>""");

    assertThat(result.get(SettingNames.BIND)).isEqualTo("0.0.0.0");
    assertThat(Users.of(result.config().settings()).areRequired()).isTrue();
    assertThat(result.lines("users"))
        .map(line -> line.replaceFirst(" SCRAM.*", ""))
        .containsExactly(
            "role admin-migrated send,consume,create queue:orders.#",
            "role shop send queue:orders.#",
            "role * consume,create topic:news",
            "role * send,consume,create temporary:#",
            "user ann admin-migrated,*");
    assertThat(result.report())
        .contains("authenticationUser \"bob\"")
        .doesNotContain("hunter", "-D 3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<bean class='Mine'/>",
        "<authorizationPlugin><map><cachedLDAPAuthorizationMap/></map></authorizationPlugin>"
      })
  void aUserWhoseRightsAreUnknownIsNotAdded(String plugin) throws IOException {
    Migrated result =
        Migrated.classic(
            work,
            "<plugins><simpleAuthenticationPlugin><users><authenticationUser username='ann' password='x' groups='a'/></users></simpleAuthenticationPlugin>%s</plugins>"
                .formatted(plugin));

    assertThat(result.lines("users")).isEmpty();
    assertThat(result.report()).contains("None of its groups has a right");
  }
}
