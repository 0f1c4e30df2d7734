package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.settings.TopicRule.Policy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicRuleTest {
  @ParameterizedTest
  @ValueSource(strings = {"", " ", "\t", "\u00a0", "\u200b", " \u202f"})
  void spaceOfAnyKindAroundANameIsNoPartOfIt(String space) {
    String text = "_prices.#_=_drop_,_audit log_=_Block_,_,_spill_".replace("_", space);

    assertThat(TopicRule.parseAll(text))
        .containsExactly(
            new TopicRule("prices.#", Policy.DROP),
            new TopicRule("audit log", Policy.BLOCK),
            new TopicRule("#", Policy.SPILL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"=drop", "prices", "prices=", "a=drop b=block", "a=drop;b=block"})
  void whatIsNoRuleIsRefusedWithAnExample(String text) {
    assertThatThrownBy(() -> TopicRule.parseAll(text)).hasMessageContaining("prices.#=drop");
  }
}
