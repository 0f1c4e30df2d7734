package io.weft.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassListTest {
  private static final String NESTED = "com.shop.Order$Line$1";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "com",
        "com.shop.",
        "com.shop.*",
        "com.shop.**",
        "com.shop.Order",
        "com.shop.Order.Line",
        "com.shop.Order$Line",
        "com.shop.Order$*",
        "com.shop.Order$",
        "com.shop.Order$Line$1",
        "a.b,,\n com.shop ,"
      })
  void theseCoverANestedClass(String list) {
    assertThat(ClassList.denying(list).covers(NESTED)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-", "default", "com.sho", "com.shop.Order.Lin", "com.shop.Orders"})
  void theseDoNot(String list) {
    assertThat(ClassList.allowing(list).covers(NESTED)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.b;com.shop",
        "a.b com.shop",
        "a.b:com.shop",
        "com.sh*",
        "com.*.Order",
        "*.Order",
        ".*",
        "**",
        "!com.shop",
        "com/shop/Order",
        "com.shop.Order.class",
        "com.shop.Order[]",
        "[a.b, com.shop]",
        "\"com.shop\"",
        "com..shop",
        "com.shop\u200b",
        "${denied}",
        "default"
      })
  void anEntryThatCouldDenyNothingIsRefused(String list) {
    assertThatIllegalArgumentException().isThrownBy(() -> ClassList.denying(list));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " , ", "default", "a.b, default"})
  void anAllowListThatIsEmptyOrSaysSoHasTheDefault(String list) {
    assertThat(ClassList.allowing(list).hasDefault()).isTrue();
  }
}
