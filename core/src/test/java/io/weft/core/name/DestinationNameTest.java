package io.weft.core.name;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.Address;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DestinationNameTest {
  private static Address address(String kind, String name) {
    return new Address(Address.Kind.valueOf(kind), name);
  }

  private static DestinationName parse(Address address) {
    return DestinationName.parse(address, literal -> false);
  }

  private static String describe(DestinationName name) {
    return name.parts().stream()
        .map(
            part ->
                describe(part.address())
                    + (part.isWildcard() ? " matching" : "")
                    + (part.source() == null ? "" : " from " + describe(part.source())))
        .collect(Collectors.joining(" + "));
  }

  private static String describe(Address address) {
    return (address.isTopic() ? "t:" : "q:") + address.name();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      QUEUE | orders                           | q:orders
      QUEUE | why?                             | q:why?
      QUEUE | a*b#/c:d                         | q:a*b#/c:d
      QUEUE | a, b ,a,                         | q:a + q:b
      QUEUE | a,topic://b,queue://c/d          | q:a + t:b + q:c/d
      TOPIC | a,queue://b                      | t:a + q:b
      QUEUE | a.>                              | q:a.# matching
      TOPIC | >                                | t:# matching
      QUEUE | Consumer.A.VirtualTopic.X        | q:Consumer.A.VirtualTopic.X from t:VirtualTopic.X
      QUEUE | Consumer.A.VirtualTopic.>        | q:Consumer.A.VirtualTopic.# from t:VirtualTopic.#
      QUEUE | Consumer.*.VirtualTopic.X        | q:Consumer.*.VirtualTopic.X matching
      QUEUE | VirtualTopic.X::Consumer.A.VirtualTopic.X | q:Consumer.A.VirtualTopic.X from t:VirtualTopic.X
      QUEUE | a::b                             | q:b from q:a
      QUEUE | a::a                             | q:a
      TOPIC | a.#::b                           | q:b from t:a.#
      QUEUE | queue:///DEV.QUEUE.1?targetClient=1&persistence=2 | q:DEV.QUEUE.1
      TOPIC | topic://sport/results            | t:sport/results
      QUEUE | a?max-consumers=-1&exclusive=true | q:a
      """)
  void aNameStandsForItsParts(String kind, String name, String parts) {
    assertThat(describe(parse(address(kind, name)))).isEqualTo(parts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      QUEUE | ,                          | commas
      QUEUE | ?exclusive=true            | empty
      QUEUE | a::                        | empty
      QUEUE | a.>.b                      | last word
            TOPIC | s::q,t::q                  | different things
      QUEUE | a::b::c                     | twice
      QUEUE | a::b.*                     | wildcard
      QUEUE | a?foo=bar                  | "foo"
      QUEUE | a?ring-size=3              | dropOldest
      QUEUE | a?exclusive=maybe          | true or false
      QUEUE | a?last-value-key=          | no value
      QUEUE | a?consumer.selector=5%     | %25
      TOPIC | a?exclusive=true           | policy
      QUEUE | queue://QM1/A              | queue manager
      QUEUE | temp-queue://a             | session
      TOPIC | topic://sport/+/results    | between dots
      TOPIC | ActiveMQ.Advisory.Queue    | advisory
      TOPIC | a,ActiveMQ.Advisory.>      | advisory
      QUEUE | activemq.management        | management
      """)
  void whatWeftLacksIsRefusedWithTheReason(String kind, String name, String reason) {
    assertThatThrownBy(() -> parse(address(kind, name)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "q?last-value=TRUE, _AMQ_LVQ_NAME",
    "q?last-value=false, ''",
    "q?last-value=true&last-value-key=k, k",
    "q?last-value-key=k&last-value=true, k"
  })
  void aNamedLastValueKeyWinsAndEveryNodeKnowsTheseOptions(String text, String key) {
    assertThat(parse(address("QUEUE", text)).options().lastValueKey()).isEqualTo(key);
    assertThat(DestinationName.needsIdioms(address("QUEUE", text))).isFalse();
  }

  @Test
  void aCompositeHasAtMostSixtyFourParts() {
    String most =
        IntStream.range(0, 64).mapToObj(Integer::toString).collect(Collectors.joining(","));

    assertThat(parse(address("QUEUE", most)).parts()).hasSize(64);
    assertThatThrownBy(() -> parse(address("QUEUE", most + ",x"))).hasMessageContaining("64");
  }

  /**
   * Recovery takes a stored name with syntax for an earlier release's, so no name may lead to such
   * a destination.
   */
  @Test
  void noNameLeadsToADestinationThatWouldPassForLiteral() {
    List<String> pieces =
        List.of(
            "a",
            "b",
            ".",
            ".",
            ",",
            "*",
            "#",
            ">",
            "::",
            ":",
            "?",
            "=",
            " ",
            "/",
            "+",
            "queue://",
            "topic://",
            "Consumer.A.",
            "VirtualTopic.",
            "?exclusive=true",
            "ActiveMQ.Advisory.");
    Random random = new Random(1);
    int read = 0;
    for (int i = 0; i < 50_000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(6), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      Address given = address(random.nextBoolean() ? "QUEUE" : "TOPIC", text);
      DestinationName name;
      try {
        name = parse(given);
      } catch (IllegalArgumentException refused) {
        assertThat(DestinationName.hasSyntax(given)).as(text).isTrue();
        continue;
      }
      read++;
      for (DestinationName.Part part : name.parts()) {
        boolean isStoredAsItIs =
            part.address().isTopic() || (!part.isWildcard() && part.topic() == null);
        assertThat(isStoredAsItIs && DestinationName.hasSyntax(part.address())).as(text).isFalse();
        assertThat(part.topic() != null && DestinationName.hasSyntax(part.topic()))
            .as(text)
            .isFalse();
      }
    }
    assertThat(read).isGreaterThan(20_000);
  }
}
