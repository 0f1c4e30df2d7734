package io.weft.node.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.Address;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TopicRule;
import io.weft.node.audit.AuditLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoliciesTest {
  private static final Path PAGE = Path.of("..", "docs", "operating", "policies.md");

  private static Policies parse(String text) throws IOException {
    return parse(Settings.DEFAULTS, text);
  }

  private static Policies parse(Settings defaults, String text) throws IOException {
    return Policies.parse(defaults, Path.of("policies"), text.lines().toList());
  }

  private static Address queue(String name) {
    return new Address(Address.Kind.QUEUE, name);
  }

  private static Address topic(String name) {
    return new Address(Address.Kind.TOPIC, name);
  }

  /** The manual's examples, in order. */
  private static List<String> examples() throws IOException {
    return Pattern.compile("(?s)```ini\n(.*?)```")
        .matcher(Files.readString(PAGE))
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  @Test
  void thePageListsEverySettingAndNoOther() throws IOException {
    String table =
        PolicySettings.ALL.stream()
            .map(
                each ->
                    "| `%s` |%s| %s |\n"
                        .formatted(
                            each.name(),
                            each.defaultText().isEmpty() ? " " : " `" + each.defaultText() + "` ",
                            each.meaning()))
            .collect(Collectors.joining());

    assertThat(Files.readString(PAGE)).contains("|---|---|---|\n" + table + "\n");
  }

  @Test
  void thePagesFirstExampleGivesEachDestinationItsPolicy() throws IOException {
    Policies policies = parse(examples().get(0));

    Policy orders = policies.of(queue("orders.eu"));
    assertThat(orders.redelivery()).isEqualTo(new RedeliveryPolicy(5, 2000, 2, 60_000, 0, true));
    assertThat(orders.deadLetters().of(queue("orders.eu"))).isEqualTo(queue("DLQ.orders.eu"));
    assertThat(orders.forwards()).map(Forward::target).containsExactly(queue("audit"));
    assertThat(policies.of(topic("orders.eu")).forwards()).isEmpty();
    assertThat(policies.of(queue("telemetry")).quota())
        .isEqualTo(new Quota(100_000, Long.MAX_VALUE, Quota.WhenFull.DROP_OLDEST));
    assertThat(policies.of(topic("prices.*")).slowSubscriber()).isEqualTo(TopicRule.Policy.DROP);
    assertThat(policies.of(topic("prices.a")).subscriptionExpiryMillis())
        .isEqualTo(TimeUnit.DAYS.toMillis(7));
    assertThat(policies.of(topic("#")).slowSubscriber()).isEqualTo(TopicRule.Policy.SPILL);
  }

  @Test
  void thePagesLastExampleDeclaresDestinations() throws IOException {
    Policies policies = parse(examples().get(examples().size() - 1));

    assertThat(policies.declared()).contains(queue("orders"), queue("billing"));
    assertThat(policies.topicOf(queue("billing"))).isEqualTo(topic("invoices.#"));
    assertThat(policies.of(queue("billing")).filter()).isNotNull();
    assertThat(policies.of(queue("other")).autoCreate()).isFalse();
  }

  @Test
  void theNodesSettingsAreTheDefaultsAndAllThatTemporaryDestinationsHave() throws IOException {
    Settings node =
        Settings.DEFAULTS
            .with(NodeSettings.MAX_DELIVERY_ATTEMPTS, "3")
            .with(NodeSettings.TOPIC_POLICIES, "a=block,#=drop")
            .with(NodeSettings.LAST_VALUE_QUEUES, "prices");
    Policies policies = parse(node, "[#]\nexclusive = true\n[topic:b]\nslowSubscriber = spill");

    assertThat(policies.of(queue("prices")).redelivery().attempts()).isEqualTo(3);
    assertThat(policies.of(queue("prices")).lastValueKey()).isEqualTo("_AMQ_LVQ_NAME");
    assertThat(Stream.of("a", "b", "c").map(name -> policies.of(topic(name)).slowSubscriber()))
        .containsExactly(TopicRule.Policy.BLOCK, TopicRule.Policy.SPILL, TopicRule.Policy.DROP);
    assertThat(policies.of(new Address(Address.Kind.TEMPORARY_QUEUE, "t")).exclusive()).isFalse();
    assertThat(policies.of(Policies.SCHEDULED).exclusive()).isFalse();
  }

  @Test
  void aLetterQueueIsItsOwnAndANameWithSyntaxFallsBack() throws IOException {
    Policies policies = parse("[#]\ndeadLetterQueue = {name}.dead\nexpiryQueue = none");
    Policy policy = policies.of(queue("a"));

    assertThat(policy.deadLetters().of(queue("a.dead"))).isEqualTo(queue("a.dead"));
    assertThat(policy.deadLetters().of(topic("a.*"))).isEqualTo(queue("DLQ"));
    assertThat(policy.expired().of(queue("a"))).isNull();
    assertThat(policies.isLetterQueue(queue("b.dead"))).isTrue();
    assertThat(policies.isLetterQueue(queue("none"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[ Queue : a.> ] # all of them\nmax-messages: 5 ; at most",
        "// a comment\n\n[queue://a.*]\n\tMAX_MESSAGES = '5'",
        "[a.b]\nmaxMessages = 1\n[a.b]\nmaxMessages=5"
      })
  void otherSpellingsMeanTheSame(String text) throws IOException {
    assertThat(parse(text).of(queue("a.b")).quota().messages()).isEqualTo(5);
  }

  /** In each file, ~ is a line end, and the last line has the mistake. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          exclusive = true                                  | must follow a pattern
          [a]~exclusive                                     | neither [PATTERN] nor name = value
          [a] exclusive = true                              | stands alone on its line
          [queue:]                                          | 1 to 1024 characters
          [a,b]                                             | one name or wildcard
          [a::b]                                            | one name or wildcard
          [a?exclusive=true]                                | one name or wildcard
          ["a"]                                             | one name or wildcard
          [queues:a]                                        | one name or wildcard
          [a*]                                              | a whole word between dots
          [a.>.b]                                           | a whole word between dots
          [a]~exclusiv = true                               | did you mean exclusive?
          [a]~exclusive = yes                               | true or false
          [a]~exclusive = true~Exclusive = true             | given twice
          [a]~maxMessages = -1                              | a whole number from 0
          [a]~maxBytes = 1.5m                               | a size from 0
          [a]~whenFull = page                               | wait, fail or dropOldest
          [a]~slowSubscriber = kill                         | spill, drop or block
          [a]~subscriptionExpiry = 60                       | with a unit
          [a]~deadLetterQueue = {name}                      | may hold {name} once
          [a]~deadLetterQueue = {name}.{name}               | may hold {name} once
          [a]~deadLetterQueue = queue://d                   | plain name
          [a]~expiryQueue = d.*                             | plain name
          [a]~forward = b                                   | queue://NAME or topic://NAME
          [a]~forward = queue://b,c                         | one plain name
          [a]~forward = queue://b where                     | where SELECTOR
          [a]~forward = queue://b n > 1                     | where SELECTOR
          [a]~forward = queue://b where n >                 | a valid selector
          [queue:a]~filter = n >                            | a valid selector
          [queue:a]~retroactiveMessages = 1                 | is for topics
          [a]~filter = n > 1                                | is for queues
          [topic:a]~topic = b                               | is for queues
          [queue:a]~topic = topic://b                       | with no prefix
          [a]~declared = true                               | must say which it is
          [queue:a.*]~declared = true                       | only one destination
          [queue:Consumer.A.VirtualTopic.B]~topic = c       | already says which topic
          """)
  void aMistakeIsRefusedWithItsLine(String file, String reason) {
    String text = file.replace('~', '\n');

    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith("\"policies\", line " + text.lines().count() + ": ")
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({"'', [a], 10000", "'', [a.*], 1000", "[a], forward = queue://b, 64"})
  void aFileMayReachItsLimitsAndNotPassThem(String start, String line, int most)
      throws IOException {
    String full = start + "\n" + (line + "\n").repeat(most);

    parse(full);
    assertThatThrownBy(() -> parse(full + line))
        .hasMessageContaining("may have")
        .hasMessageContaining(" " + most + " ");
  }

  /** A section that sets {@code maxMessages} if that is not 0, and has a forward of its own. */
  private record Sample(String kind, String pattern, int maxMessages, String target) {
    String text() {
      return "[%s%s]\nforward = queue://%s\n%s"
          .formatted(
              kind, pattern, target, maxMessages == 0 ? "" : "maxMessages = " + maxMessages + "\n");
    }

    boolean matches(Address address) {
      String words =
          ("." + pattern).replace(".#", "(/\\w)*").replace(".*", "/\\w").replace('.', '/');
      return !kind.equals(address.isTopic() ? "queue:" : "topic:")
          && ("/" + address.name().replace('.', '/')).matches(words);
    }
  }

  @Test
  void theLastMatchingSectionGivesEachValueAndAllGiveTheirForwards() throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      List<Sample> sections = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        String kind = List.of("", "queue:", "topic:").get(random.nextInt(3));
        sections.add(
            new Sample(kind, name(random, "ab*#"), random.nextBoolean() ? i + 1 : 0, "t" + i));
      }
      Policies policies = parse(sections.stream().map(Sample::text).collect(Collectors.joining()));
      for (int i = 0; i < 20; i++) {
        Address address =
            random.nextBoolean() ? queue(name(random, "abc")) : topic(name(random, "abc"));
        List<Sample> matching = sections.stream().filter(each -> each.matches(address)).toList();
        long expected =
            matching.stream()
                .mapToLong(Sample::maxMessages)
                .filter(most -> most > 0)
                .reduce(Long.MAX_VALUE, (earlier, later) -> later);

        Policy policy = policies.of(address);
        assertThat(policy.quota().messages()).as("seed %d, %s", seed, address).isEqualTo(expected);
        assertThat(policy.forwards())
            .as("seed %d, %s", seed, address)
            .map(forward -> forward.target().name())
            .isEqualTo(matching.stream().map(Sample::target).toList());
      }
    }
  }

  private static String name(Random random, String words) {
    return random
        .ints(1 + random.nextInt(3), 0, words.length())
        .mapToObj(at -> words.substring(at, at + 1))
        .collect(Collectors.joining("."));
  }

  @Test
  void aRunningNodeKeepsItsPoliciesWhileTheFileIsEmpty(@TempDir Path folder) throws IOException {
    Path path = Files.writeString(folder.resolve("policies"), "[queue:q]\ntopic = t");
    PolicyFile file =
        new PolicyFile(
            Settings.DEFAULTS.with(NodeSettings.POLICIES, path.toString()), AuditLog.NONE);

    Files.writeString(path, "\n");
    file.refresh();
    file.refresh();
    assertThat(file.current().topicOf(queue("q"))).isEqualTo(topic("t"));

    Files.writeString(path, "# No policies");
    file.refresh();
    file.refresh();
    assertThat(file.current().topicOf(queue("q"))).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"None", "NONE", "\"None\""})
  void noneDropsLettersInAnyCase(String none) throws IOException {
    Policies policies = parse("[#]\ndeadLetterQueue = " + none + "\nexpiryQueue = " + none);

    assertThat(policies.of(queue("a")).deadLetters().of(queue("a"))).isNull();
    assertThat(policies.of(queue("a")).expired().of(queue("a"))).isNull();
    assertThat(policies.isLetterQueue(queue("None"))).isFalse();
  }
}
