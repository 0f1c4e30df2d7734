package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0 B",
    "1023, 1023 B",
    "1024, 1.0 KiB",
    "1048500, 1023.9 KiB",
    "1048575, 1.0 MiB",
    "5905580032, 5.5 GiB",
    "9223372036854775807, 8.0 EiB"
  })
  void aSizeHasTheLargestUnitThatItFills(long bytes, String text) {
    assertThat(Units.size(bytes)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0 ms",
    "999, 999 ms",
    "1000, 1.0 s",
    "119900, 119.9 s",
    "120000, 2 min",
    "7200000, 2 h",
    "172800000, 2 d"
  })
  void aTimeHasAUnitThatSuitsIt(long millis, String text) {
    assertThat(Units.time(millis)).isEqualTo(text);
  }
}
