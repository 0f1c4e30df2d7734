package io.weft.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.config.SettingNames;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.node.policy.Policy;
import io.weft.node.policy.Quota;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArtemisMigrationTest {
  @TempDir Path work;

  private static String settings(String xml) {
    return "<address-settings>" + xml + "</address-settings>";
  }

  @Test
  void withoutAnAddressDeadAndExpiredMessagesAreDropped() throws IOException {
    Migrated result = Migrated.artemis(work, "<persistence-enabled>false</persistence-enabled>");

    assertThat(result.queue("a").deadLetters().template()).isEqualTo("none");
    assertThat(result.queue("a").expired().template()).isEqualTo("none");
    assertThat(result.get(SettingNames.IN_MEMORY)).isTrue();
    assertThat(result.report()).contains("Artemis drops such messages");
  }

  @Test
  void settingsMergeFieldByFieldFromTheWidestToTheNarrowest() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            settings(
                """
                <address-setting match='a.b'><address-full-policy>FAIL</address-full-policy><max-delivery-attempts>0</max-delivery-attempts></address-setting>
                <address-setting match='a.*'><redelivery-delay>100</redelivery-delay><auto-create-queues>false</auto-create-queues></address-setting>
                <address-setting match='*.c'><auto-create-dead-letter-resources>true</auto-create-dead-letter-resources></address-setting>
                <address-setting match='#'>
                  <dead-letter-address>dead</dead-letter-address><max-size-bytes>1K</max-size-bytes><max-delivery-attempts>3</max-delivery-attempts>
                </address-setting>"""));

    assertThat(result.queue("z").quota().bytes()).isEqualTo(Long.MAX_VALUE);
    assertThat(result.queue("a.b").quota())
        .isEqualTo(new Quota(Long.MAX_VALUE, 1024, Quota.WhenFull.FAIL));
    assertThat(result.queue("a.b").redelivery())
        .isEqualTo(new RedeliveryPolicy(-1, 100, 1, 1000, 0, false));
    assertThat(result.queue("a.b").deadLetters().template()).isEqualTo("dead");
    assertThat(result.queue("a.c").deadLetters().template()).isEqualTo("DLQ.{name}");
    assertThat(result.queue("a.c").redelivery())
        .isEqualTo(new RedeliveryPolicy(3, 100, 1, 1000, 0, false));
    assertThat(result.queue("a.c").autoCreate()).isFalse();
    assertThat(result.topic("a.c").autoCreate()).isTrue();
    assertThat(result.report())
        .contains("matches some of the same names", "only says when paging starts");
  }

  @Test
  void aDeadLetterAddressThatCannotBeCarriedOverDropsNothing() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            settings(
                "<address-setting match='a'><dead-letter-address>b,c</dead-letter-address><expiry-address>${d}</expiry-address></address-setting>"));

    assertThat(result.queue("a").deadLetters().template()).isEqualTo("DLQ");
    assertThat(result.queue("a").expired().template()).isEqualTo("ExpiryQueue");
    assertThat(result.report()).contains("deadLetterQueue must be", "-D d=VALUE");
  }

  @Test
  void theBrokersOwnWildcardsAreTranslated() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            "<wildcard-addresses><any-words>@</any-words><single-word>+</single-word></wildcard-addresses>"
                + settings(
                    """
                    <address-setting match='+.a.@'><retroactive-message-count>4</retroactive-message-count></address-setting>
                    <address-setting match='b@'><retroactive-message-count>5</retroactive-message-count></address-setting>"""));

    assertThat(result.topic("x.a.y.z").retroactiveMessages()).isEqualTo(4);
    assertThat(result.report())
        .contains("address-setting \"b@\": Weft cannot express", "Rewrite those");
  }

  @Test
  void aQueueKeepsItsAttributesAndTheSettingsOfItsAddress() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            settings(
                    "<address-setting match='news'><max-delivery-attempts>2</max-delivery-attempts></address-setting>")
                + """
                <addresses>
                  <address name='news'><multicast>
                    <queue name='eu' exclusive='true' last-value-key='id' ring-size='3'><filter string="region = 'EU'"/></queue>
                    <queue name='urgent'><filter string='AMQPriority > 5'/></queue>
                    <queue name='large'><filter string='AMQSize > 5'/></queue>
                  </multicast></address>
                  <address name='job'><anycast><queue name='jobs'/></anycast></address>
                </addresses>""");

    assertThat(result.lines("policies.conf"))
        .containsSequence(
            "[queue:eu]",
            "topic = news",
            "maxDeliveryAttempts = 2",
            "filter = \"region = 'EU'\"",
            "exclusive = true",
            "lastValueKey = id",
            "maxMessages = 3",
            "whenFull = dropOldest")
        .containsSequence("[queue:job]", "forward = queue://jobs", "forwardOnly = true");
    assertThat(result.queue("urgent").filter().text()).isEqualTo("AMQPriority > 5");
    assertThat(result.report()).contains("queue \"large\": Weft refuses", "Artemis's encoding");
  }

  /** The address "work" with these queues, each a name and perhaps a filter, and a divert to it. */
  private Migrated anycast(String... queues) throws IOException {
    StringBuilder xml = new StringBuilder("<addresses><address name='work'><anycast>");
    for (String queue : queues) {
      String[] parts = (queue + " ").split(" ", 2);
      xml.append(
          "<queue name='%s'><filter string=\"%s\"/></queue>".formatted(parts[0], parts[1].strip()));
    }
    return Migrated.artemis(
        work,
        xml
            + """
            </anycast></address></addresses>
            <diverts><divert name='d'>
              <address>in</address><forwarding-address>work</forwarding-address><filter string='n > 1'/>
            </divert></diverts>""");
  }

  private static List<String> forwards(Policy policy) {
    return policy.forwards().stream()
        .map(each -> each.target().name() + " " + each.selector().text())
        .toList();
  }

  @Test
  void queuesWhoseFiltersExcludeEachOtherGetAForwardEach() throws IOException {
    Migrated result = anycast("w1 color='red'", "w2 color IN ('blue', 'green')");

    assertThat(forwards(result.queue("work")))
        .containsExactly("w1 color='red'", "w2 color IN ('blue', 'green')");
    assertThat(result.queue("work").forwardOnly()).isTrue();
    assertThat(forwards(result.queue("in")))
        .containsExactly(
            "w1 (n > 1) AND (color='red')", "w2 (n > 1) AND (color IN ('blue', 'green'))");
    assertThat(result.report()).contains("matches no queue of its address");
  }

  @Test
  void aQueueWithTheNameOfItsAddressKeepsItsOwnMessages() throws IOException {
    Migrated result = anycast("work color='red'", "w2 color='blue'");

    assertThat(forwards(result.queue("work"))).containsExactly("w2 color='blue'");
    assertThat(result.queue("work").forwardOnly()).isFalse();
    assertThat(result.queue("work").filter().text()).isEqualTo("color='red'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "w1             | w2",
        "w1 color='red' | w2",
        "w1 color='red' | w2 size=5",
        "w1 color='red' | w2 color IN ('red', 'blue')",
        "w1 color='red' | w2 AMQSize > 5",
        "work size=5    | w2 color='red'"
      })
  void queuesThatMayTakeTheSameMessageShareTheQueueOfTheirAddress(String first, String second)
      throws IOException {
    Migrated result = anycast(first, second);

    assertThat(result.queue("work").forwards()).isEmpty();
    assertThat(result.queue("work").filter()).isNull();
    assertThat(forwards(result.queue("in"))).containsExactly("work n > 1");
    assertThat(result.report()).contains("consumers read \"work::w2\"");
  }

  @Test
  void moreForwardsThanASectionHoldsAreAllWritten() throws IOException {
    Migrated result =
        anycast(IntStream.range(0, 70).mapToObj(i -> "w" + i + " k=" + i).toArray(String[]::new));

    assertThat(result.queue("work").forwards()).hasSize(70);
    assertThat(result.queue("in").forwards()).hasSize(70);
  }

  @Test
  void aDeadLetterAddressNamedNoneDropsNothing() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            settings(
                "<address-setting match='a'><dead-letter-address>None</dead-letter-address></address-setting>"));

    assertThat(result.queue("a").deadLetters().template()).isEqualTo("None.queue");
    assertThat(result.report()).contains("they go to None.queue");
  }

  @Test
  void divertsBecomeForwardsUnlessThatWouldLoseOrChangeMessages() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            """
            <addresses><address name='spy'><multicast/></address><address name='big'><anycast><queue name='bigs'/></anycast></address></addresses>
            <diverts>
              <divert name='1'><address>a</address><forwarding-address>spy</forwarding-address></divert>
              <divert name='2'><address>b</address><forwarding-address>big</forwarding-address><filter string='n > 9'/><exclusive>true</exclusive></divert>
              <divert name='3'><address>b</address><forwarding-address>spy</forwarding-address></divert>
              <divert name='4'><address>c</address><forwarding-address>spy</forwarding-address><transformer-class-name>T</transformer-class-name></divert>
              <divert name='5'><address>c</address><forwarding-address>spy</forwarding-address><filter string='${which}'/></divert>
            </diverts>""");

    assertThat(result.lines("policies.conf"))
        .containsSequence("[a]", "forward = topic://spy", "")
        .endsWith("[b]", "forward = \"queue://bigs where n > 9\"", "forwardOnly = true");
    assertThat(result.report())
        .contains(
            "divert \"3\": Its address has an exclusive",
            "divert \"4\": Weft runs no transformer",
            "-D which=VALUE");
  }

  @Test
  void aRightThatANarrowerSettingTakesAwayIsWithheld() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            """
            <security-settings>
              <security-setting match='#'>
                <permission type='send' roles='app, ops'/><permission type='manage' roles='ops'/><permission type='browse' roles='guest'/>
              </security-setting>
              <security-setting match='secret.#'><permission type='send' roles='ops'/></security-setting>
            </security-settings>""");

    assertThat(result.lines("users"))
        .containsExactly("# role app send #", "role ops send,manage #", "role ops send secret.#");
    assertThat(result.report()).contains("takes some of these rights away", "browse for guest");
  }
}
