package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @Test
  void everySettingHasAReadableDefaultAndANameOfItsOwn() {
    List<Setting<?>> all = new ArrayList<>(ClientSettings.ALL);
    all.addAll(NodeSettings.ALL);
    all.add(NodeSettings.LISTEN);

    assertThat(all).allMatch(each -> each.isSecret() == each.name().matches(".*[Pp]assword"));
    assertThat(all.stream().distinct()).extracting(Setting::name).doesNotHaveDuplicates();
    assertThat(all).allMatch(each -> Settings.DEFAULTS.get(each) != null);
  }

  @Test
  void addingAValueLeavesTheOriginalAlone() {
    Settings changed = Settings.DEFAULTS.with(NodeSettings.ALLOW_ANONYMOUS, " TRUE ");

    assertThat(changed.get(NodeSettings.ALLOW_ANONYMOUS)).isTrue();
    assertThat(changed.isGiven(NodeSettings.ALLOW_ANONYMOUS)).isTrue();
    assertThat(Settings.DEFAULTS.get(NodeSettings.ALLOW_ANONYMOUS)).isFalse();
    assertThat(Settings.DEFAULTS.isGiven(NodeSettings.ALLOW_ANONYMOUS)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"4096, 4096", "4096b, 4096", "64k, 65536", "4 MiB, 4194304", "1GB, 1073741824"})
  void sizesTakeTheUsualUnits(String text, long bytes) {
    assertThat(NodeSettings.RING_SIZE.parse(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4095", "-4096", "2g", "1.5m", "999999999999999g", "4 TiB"})
  void aWrongSizeIsRefusedByTheSettingsName(String text) {
    assertThatThrownBy(() -> Settings.DEFAULTS.with(NodeSettings.RING_SIZE, text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("ringSize must be a size");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "2147483648", "99999999999999999999", "1s"})
  void aWrongNumberIsRefusedWithItsRange(String text) {
    assertThatThrownBy(() -> ClientSettings.CALL_TIMEOUT.parse(text))
        .hasMessageContaining("from 1 to 2147483647");
  }

  @Test
  void aFlagIsOnlyTrueOrFalse() {
    assertThatThrownBy(() -> NodeSettings.ALLOW_ANONYMOUS.parse("yes"))
        .hasMessageContaining("true or false");
  }

  @Test
  void sizesArePrintedInTheLargestUnitThatDividesThem() {
    assertThat(LongStream.of(0, 1025, 3 << 10, 4 << 20, 1L << 40).mapToObj(Printable::size))
        .containsExactly("0 bytes", "1025 bytes", "3 KiB", "4 MiB", "1024 GiB");
  }

  @Test
  void quotingEscapesAndShortens() {
    assertThat(Printable.quote("a\"b\\\r")).isEqualTo("\"a\\\"b\\\\\\u000d\"");
    assertThat(Printable.quote("x".repeat(301))).isEqualTo('"' + "x".repeat(300) + "...\"");
  }

  @Property(seed = "1", tries = 300)
  void quotedTextCannotStartALineOrDriveATerminal(@ForAll String text) {
    assertThat(Printable.quote(text)).doesNotContainPattern("[\\p{Cc}\\p{Zl}\\p{Zp}]");
  }
}
