package io.weft.node.destination;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueNameTest {
  @ParameterizedTest
  @CsvSource({
    "q?last-value=TRUE, _AMQ_LVQ_NAME",
    "q?last-value=false, ''",
    "q?last-value=true&last-value-key=k, k",
    "q?last-value-key=k&last-value=true, k"
  })
  void optionsLeaveTheNameAndANamedKeyWins(String text, String key) {
    assertThat(QueueName.parse(text)).isEqualTo(new QueueName("q", key));
  }

  @ParameterizedTest
  @ValueSource(strings = {"q?", "?last-value=true", "q?last-value-key=", "q?last-value=true&x=1"})
  void anythingElseIsPartOfTheName(String text) {
    assertThat(QueueName.parse(text)).isEqualTo(new QueueName(text, ""));
  }
}
