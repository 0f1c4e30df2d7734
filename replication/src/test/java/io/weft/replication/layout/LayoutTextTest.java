package io.weft.replication.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.weft.core.settings.ReplicaList;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LayoutTextTest {
  private static final String TEXT =
      """
      format 1
      cluster fffffffffffffffd version 9 copies 2 announced 1
      machines a=h:1,b=[::1]:2,c=h:3 departing b
      partition 0 group fffffffffffffffd since 8 holders a,c founder - joining c leaving b pinned a
      partition 1 group 0 since 9 holders a,c founder c joining - leaving - pinned -
      end
      """;
  private static final Layout LAYOUT =
      new Layout(
          -3,
          9,
          2,
          1,
          ReplicaList.parse("a=h:1,b=[::1]:2,c=h:3"),
          Set.of("b"),
          List.of(
              new Assignment(-3, 8, List.of("c", "a"), "", "c", "b", "a"),
              new Assignment(0, 9, List.of("a", "c"), "c", "", "", "")));

  @Test
  void itsTextStaysAsItIs() throws IOException {
    assertThat(LayoutText.of(LAYOUT)).isEqualTo(TEXT);
    assertThat(LayoutText.parse(TEXT)).isEqualTo(LAYOUT);
  }

  @Test
  void aTextThatIsCutAnywhereIsRefused() {
    for (int length = 0; length < TEXT.length(); length++) {
      String cut = TEXT.substring(0, length);
      assertThatIOException()
          .isThrownBy(() -> LayoutText.parse(cut))
          .withMessageContaining("damaged");
    }
  }

  @Test
  void aLaterFormatIsRefusedAsSuch() {
    assertThatIOException()
        .isThrownBy(() -> LayoutText.parse("format 2\nanything"))
        .withMessageContaining("has format 2, but this Weft reads up to 1");
  }
}
