package io.weft.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.message.MessageView;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageSelectorTest {
  private static final Map<String, Object> PROPERTIES =
      Map.of(
          "i",
          7,
          "b",
          (byte) 100,
          "big",
          Long.MAX_VALUE,
          "f",
          1.1f,
          "nan",
          Double.NaN,
          "s",
          "it's",
          "digits",
          "2",
          "yes",
          true,
          "größe",
          "a_%\n\uD83D\uDE00");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yes",
        "yes = TRUE and not false",
        "(i = 7) = yes",
        "s = 'it''s'",
        "s <> 'IT''S'",
        "i\t=\f7\r\n",
        "i = 7.0 AND i = 7. AND i = .7e1 AND i = 70E-1 AND i = 7d AND i = 0x1.cp2",
        "i = 07 AND i + 1 = 010 AND i = 0x7 AND i = 0b111 AND i = 7L AND b = 1_00 AND i = +7",
        "big = 9223372036854775807 AND big + 1 = -9223372036854775808",
        "big > big - 1",
        "1 + 2 * 3 = i AND (1 + 2) * 3 = 9 AND 10 - 2 - 1 = i AND 28 / 2 / 2 = i",
        "- -i = 7 AND -i = -7 AND i-1 = 6 AND i - -1 = 8",
        "i / 2 = 3 AND i / 2.0 = 3.5",
        "b * b = 10000",
        "2147483647 + i < 0 AND 2147483647L + i > 0",
        "f = 1.1f AND f <> 1.1 AND f * 2 = 2.2f",
        "nan <> nan AND 0.0 = -0.0 AND 1 / 0.0 > big",
        "i BETWEEN 7 AND 7 AND i NOT BETWEEN 8 AND 6",
        "i NOT BETWEEN none AND 3",
        "s IN ('a', 'it''s') AND s NOT IN ('a')",
        "i % 4 = 3 AND -i % 4 = -3 AND i % 2.5 = 2 AND 7.5f % 2 = 1.5 AND big % 10 = 7",
        "1 + i % 4 * 2 = 7 AND 2 * i % 4 = 2 AND -2147483648 % -1 = 0",
        "NOT i IN ('7') AND NOT i = '7'",
        "s LIKE 'i_''%' AND s LIKE '%%' AND s NOT LIKE 'i_' AND s LIKE '%s%'",
        "größe LIKE 'a!_!%__' ESCAPE '!'",
        "s LIKE 'it''s' ESCAPE 't'",
        "none IS NULL AND i IS NOT NULL AND I IS NULL",
        "none = 1 OR yes",
        "yes OR yes AND FALSE",
        "JMSDeliveryMode = 'PERSISTENT' AND JMSPriority = 7 AND JMSTimestamp = 5000000000",
        "JMSMessageID = 'ID:0000000000000001-2' AND JMSCorrelationID = 'request'",
        "JMSType IS NULL AND JMSExpiration = 0 AND JMSXDeliveryCount = 3"
      })
  void theseAreTrue(String condition) throws SelectorException {
    assertThat(Truth.of(condition, PROPERTIES)).isEqualTo(Truth.TRUE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "digits > 1",
        "digits = 2",
        "digits <> 2",
        "yes = 'true'",
        "s >= s",
        "nan = nan OR nan < 1 OR nan >= 1",
        "s BETWEEN 1 AND 2",
        "s NOT BETWEEN 1 AND 2",
        "i BETWEEN none AND 3",
        "i IN ('7')",
        "i NOT IN ('north')",
        "yes NOT IN ('north')",
        "i LIKE '7'",
        "i NOT LIKE 'north'",
        "f NOT LIKE 'north'",
        "i <> 'north'",
        "yes NOT BETWEEN 1 AND 2",
        "i % 0.0 = 0",
        "s LIKE 'i.*'",
        "s LIKE ''",
        "none = 1 AND FALSE",
        "NOT yes AND FALSE",
        "JMSDeliveryMode = 2"
      })
  void theseAreFalse(String condition) throws SelectorException {
    assertThat(Truth.of(condition, PROPERTIES)).isEqualTo(Truth.FALSE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "none",
        "s",
        "none = none",
        "i <> none",
        "none + 1 > 0",
        "-none < 0",
        "digits + 1 = 3",
        "i / 0 = 0",
        "i % 0 = 0",
        "s % 2 = 0",
        "none BETWEEN 1 AND 2",
        "i NOT BETWEEN none AND 9",
        "none NOT IN ('a')",
        "none NOT LIKE '%'",
        "none = 1 AND yes",
        "none = 1 OR FALSE"
      })
  void theseAreUnknown(String condition) throws SelectorException {
    assertThat(Truth.of(condition, PROPERTIES)).isEqualTo(Truth.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a =                      | 4  | found the end
          a == 1                   | 4  | expected an identifier or a value
          a != 1                   | 3  | has no meaning
          a = "x"                  | 5  | has no meaning
          a = 'x                   | 5  | no closing quote
          a = 1 b                  | 7  | expected an operator or the end
          a = b = c                | 7  | expected an operator or the end
          1a IS NULL               | 2  | expected an operator or the end
          (a = 1                   | 7  | expected )
          a + 1                    | 1  | expected a condition but found a number
          a AND 'x'                | 7  | expected a condition but found a string
          a > 'x'                  | 5  | expected a number but found a string
          TRUE > 0                 | 1  | expected a number but found a condition
          TRUE = 5                 | 8  | expected a condition but found a number
          5 <> TRUE                | 6  | expected a number but found a condition
          'a' = 5                  | 7  | expected a string but found a number
          a + 1 = 'x'              | 9  | expected a number but found a string
          (a > 1) <> 'x'           | 12 | expected a condition but found a string
          a % 'x' = 1              | 5  | expected a number but found a string
          a = NULL                 | 5  | write IS NULL
          escape > 0               | 1  | expected an identifier
          a NOT NULL               | 7  | BETWEEN, IN or LIKE
          a IS 1                   | 6  | expected NULL
          a BETWEEN 1 OR 2         | 13 | expected AND
          a IN ()                  | 7  | expected a string
          a IN (1)                 | 7  | expected a string
          'a' LIKE 'a'             | 1  | expected an identifier
          a LIKE b                 | 8  | expected a string
          a LIKE 'x' ESCAPE 'ab'   | 19 | exactly one character
          a = 9223372036854775808  | 5  | not a valid long
          a = 1e999                | 5  | not a valid long or double
          a = 09                   | 5  | not a valid long
          """)
  void anInvalidSelectorIsRefusedWithThePlaceAndTheReason(String text, int position, String why) {
    assertThatExceptionOfType(SelectorException.class)
        .isThrownBy(() -> MessageSelector.compile(text))
        .withMessageContaining(why)
        .extracting(SelectorException::position)
        .isEqualTo(position);
  }

  @Test
  void aStoredSelectorMayCompareUnlikeTypesWhichIsFalse() throws SelectorException {
    MessageView message = Truth.message(PROPERTIES);

    assertThat(MessageSelector.compileStored("TRUE = 5 OR 'a' <> 5").matches(message, 1)).isFalse();
    assertThat(MessageSelector.compileStored("NOT TRUE = 5 AND i = 7").matches(message, 1))
        .isTrue();
  }

  @Test
  void nullOrBlankTextIsNoSelector() throws SelectorException {
    assertThat(MessageSelector.compile(null)).isNull();
    assertThat(MessageSelector.compile(" \n")).isNull();
    assertThat(MessageSelector.compile(" a ").text()).isEqualTo(" a ");
  }

  @Test
  void longChainsAndListsUseNoStack() throws SelectorException {
    int count = 50_000;
    String list =
        IntStream.range(0, count).mapToObj(n -> "'" + n + "',").collect(Collectors.joining());

    for (String condition :
        List.of(
            "i = 0 OR ".repeat(count) + "yes",
            "(yes) AND ".repeat(count) + "yes",
            "1 + ".repeat(count) + "0 = " + count,
            "1 * ".repeat(count) + "i = 7",
            "digits IN (" + list + "'')",
            "i = " + "0".repeat(count) + "7")) {
      assertThat(Truth.of(condition, PROPERTIES)).isEqualTo(Truth.TRUE);
    }
  }

  @ParameterizedTest
  @CsvSource({"(,)", "'NOT ',''", "-,''"})
  void nestingIsAllowedUpToTheLimit(String open, String close) throws SelectorException {
    IntFunction<String> nested = depth -> open.repeat(depth) + "i = 7" + close.repeat(depth);

    assertThat(Truth.of(nested.apply(MessageSelector.DEEPEST), PROPERTIES)).isEqualTo(Truth.TRUE);
    for (int depth : List.of(MessageSelector.DEEPEST + 1, 100_000)) {
      assertThatThrownBy(() -> MessageSelector.compile(nested.apply(depth)))
          .hasMessageContaining("nested more than 100 deep");
    }
  }

  @Test
  void aSelectorOrPatternOverItsLimitIsRefused() {
    assertThatThrownBy(() -> MessageSelector.compile("a".repeat(MessageSelector.LONGEST + 1)))
        .hasMessageContaining("longer than 1000000 characters");
    assertThatThrownBy(() -> MessageSelector.compile("a LIKE '" + "_".repeat(1025) + "'"))
        .hasMessageContaining("at most 1024 characters");
  }

  @Test
  void aPatternThatWouldKeepARegexBusyForEverIsAnswered() throws SelectorException {
    assertThat(Truth.of("s LIKE '" + "%a".repeat(500) + "b'", Map.of("s", "a".repeat(10_000))))
        .isEqualTo(Truth.FALSE);
  }

  @Property(seed = "1", tries = 5000)
  void anyRunOfTokensIsRefusedOrEvaluated(@ForAll Random random) {
    String[] tokens =
        "i s yes none nan 0 1. 0x 1e _ . ' 'a' ( ) , + - * / % = < > NOT AND OR IN IS NULL LIKE BETWEEN"
            .split(" ");
    String text =
        random
            .ints(random.nextInt(1, 7), 0, tokens.length)
            .mapToObj(index -> tokens[index] + " ".repeat(random.nextInt(2)))
            .collect(Collectors.joining());

    assertThat(catchThrowable(() -> Truth.of(text, PROPERTIES)))
        .matches(thrown -> thrown == null || thrown instanceof SelectorException, text);
  }
}
