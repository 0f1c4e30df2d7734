package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.workload.Metric;
import org.junit.jupiter.api.Test;

class TableTest {
  private final Table table = new Table();

  @Test
  void aLowerTimeAndAHigherRateAreBothAdvantages() {
    table.add(Provider.WEFT_SHM, Metric.ROUND_TRIP_MEDIAN, 10);
    table.add(Provider.ARTEMIS, Metric.ROUND_TRIP_MEDIAN, 200);
    table.add(Provider.WEFT_SHM, Metric.STREAM_RATE, 50_000);
    table.add(Provider.ARTEMIS, Metric.STREAM_RATE, 100_000);

    assertThat(table.lines().get(1)).containsSubsequence("median", "10.0 (20.0x)", "200.0");
    assertThat(table.lines().get(2)).containsSubsequence("stream", "50,000 (0.5x)", "100,000");
  }

  @Test
  void withoutAPeerThereAreNoRatios() {
    table.add(Provider.WEFT_TCP, Metric.STREAM_RATE, 50_000);

    assertThat(table.lines()).hasSize(2).last().asString().endsWith("50,000");
  }
}
