package io.weft.core.selector;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.MessageView;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorKeyTest {
  @Property(seed = "1", tries = 10_000)
  void aMessageThatMatchesHasEveryKey(@ForAll Random random) throws SelectorException {
    RandomSelectors generator = new RandomSelectors(random);
    MessageSelector selector = MessageSelector.compile(generator.equalities(2));
    for (int i = 0; i < 10; i++) {
      Map<String, Object> properties = generator.properties();
      MessageView message = Truth.message(properties);

      assertThat(!selector.matches(message, 1) || hasKeys(message, selector))
          .as("%s of %s", selector.text(), properties)
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          s = 'b'                             | false
          'b' = s                             | false
          i = 8                               | false
          p = FALSE                           | false
          none = 'a'                          | false
          JMSCorrelationID = 'other'          | false
          JMSMessageID = 'ID:1'               | false
          s IN ('b', 'c')                     | false
          s = 'b' OR s IN ('c')               | false
          i > 9 AND (s = 'a' AND i = 8)       | false
          i = 7 AND s = 'b' OR s = 'c'        | false
          s = 'b' OR i = 8                    | true
          s <> 'a'                            | true
          s NOT IN ('a')                      | true
          i = 8.0                             | true
          f = 16777217                        | true
          JMSXDeliveryCount = 9               | true
          """)
  void onlyEqualitiesThatMustHoldRuleAMessageOut(String text, boolean isPossible)
      throws SelectorException {
    MessageView message = Truth.message(Map.of("s", "a", "i", 7, "p", true, "f", 16_777_216f));

    assertThat(hasKeys(message, MessageSelector.compile(text))).isEqualTo(isPossible);
  }

  private static boolean hasKeys(MessageView message, MessageSelector selector) {
    return selector.keys().stream().allMatch(key -> hasTag(key, key.tagOf(message)));
  }

  private static boolean hasTag(SelectorKey key, int tag) {
    return tag == SelectorKey.ANY_TAG
        || IntStream.range(0, key.tagCount()).anyMatch(i -> key.tag(i) == tag);
  }
}
