package io.weft.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.MessageView;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Artemis and ActiveMQ Classic add to the selector language. */
class ForeignSelectorTest {
  private static final MessageView MESSAGE =
      Truth.message(Map.of("JMSXGroupID", "g", "JMSXGroupSeq", 2, "XPATH", 1, "REGEX", 2));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AMQPriority = 7 AND AMQDurable = 'DURABLE' AND AMQExpiration = 0",
        "AMQTimestamp = 5000000000 AND AMQUserID = JMSMessageID AND AMQAddress = 'q'",
        "AMQGroupID = 'g' AND _AMQ_GROUP_ID = 'g' AND _AMQ_GROUP_SEQUENCE = 2",
        "JMSDestination = 'queue://q' AND JMSReplyTo IS NULL AND JMSRedelivered",
        "no_convert_string_expressions:no_hyphenated_props:XPATH < REGEX"
      })
  void theseAreTrueAlsoOnceStored(String text) throws SelectorException {
    MessageSelector selector = MessageSelector.compile(text);
    MessageSelector restored = MessageSelector.compileStored(selector.storedText());

    assertThat(selector.matches(MESSAGE, 2)).isTrue();
    assertThat(restored.matches(MESSAGE, 2)).isTrue();
    assertThat(restored.text()).isEqualTo(text);
    assertThat(restored.storedText()).isEqualTo(selector.storedText());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          AMQSize > 0                        | Artemis's encoding
          JMSActiveMQBrokerInTime > 0        | Use JMSTimestamp
          JMSActiveMQBrokerOutTime > 0       | Use JMSTimestamp
          JMSActiveMQBrokerPath = 'null'     | network of brokers
          JMSXProducerTXID IS NULL           | sender's transaction
          JMSXGroupFirstForConsumer          | Use JMSXGroupSeq
          a = 1 AND REGEX('^a', k)           | ActiveMQ Classic's function REGEX
          INLIST(SPLIT(k, ','), 'a')         | ActiveMQ Classic's function INLIST
          XPATH '/a'                         | XPATH reads the body
          NOT xquery '/a'                    | XQUERY reads the body
          hyphenated_props:a-b = 1           | a hyphen is always a minus
          convert_string_expressions:k > 1   | never converts a string
          """)
  void whatWeftLacksIsRefusedWithTheReason(String text, String reason) {
    assertThatThrownBy(() -> MessageSelector.compile(text))
        .isInstanceOf(SelectorException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aSelectorThatWasStoredWithoutAMarkReadsProperties() throws SelectorException {
    String text = "AMQPriority = 7 OR AMQSize = 1";
    MessageSelector stored = MessageSelector.compileStored(text);

    assertThat(stored.matches(MESSAGE, 1)).isFalse();
    assertThat(stored.matches(Truth.message(Map.of("AMQSize", 1)), 1)).isTrue();
    assertThat(stored.storedText()).isEqualTo(text);
  }

  @Test
  void aRedeliveryIsNoKeySinceItChanges() throws SelectorException {
    assertThat(MessageSelector.compile("JMSRedelivered = TRUE").keys()).isEmpty();
  }

  @Test
  void theTwoMeaningsOfOneNameAreDifferentSubjects() throws SelectorException {
    SelectorKey header = MessageSelector.compile("AMQPriority = 7").keys().get(0);
    SelectorKey property = MessageSelector.compileStored("AMQPriority = 7").keys().get(0);

    assertThat(header.hasSubjectOf(property)).isFalse();
  }
}
