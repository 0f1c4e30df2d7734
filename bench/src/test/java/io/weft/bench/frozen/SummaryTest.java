package io.weft.bench.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SummaryTest {
  @Test
  void aRatioIsTakenWithinEachRoundAndShownWithItsRange() {
    List<Round> rounds =
        List.of(
            new Round(100, 90, 180, 0, 0, 0),
            new Round(1000, 500, 500, 0, 0, 0),
            new Round(10, 12, 20, 0, 0, 0));

    assertThat(Summary.lines(rounds))
        .map(line -> line.strip().replaceAll(" +", " "))
        .contains(
            "four running (messages/s) 100 (10 to 1,000)",
            "frozen / four running (%) 90 (50 to 120)",
            "frozen / three alone (%) 60 (50 to 100)");
  }
}
