package io.weft.bench.measure;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CpuBalanceTest {
  @Test
  void theBusiestAndTheIdlestProcessAreThoseOfAllTheRoundsTogether() {
    CpuBalance balance = new CpuBalance(List.of(1L, 2L));
    balance.add(0, List.of(ofMillis(9000), ofMillis(0)));
    balance.add(1_000_000_000, List.of(ofMillis(9100), ofMillis(400)));
    balance.add(4_000_000_000L, List.of(ofMillis(10_000), ofMillis(800)));

    assertThat(balance.figures().rounds())
        .containsEntry(Metric.BUSIEST_CPU, List.of(25.0))
        .containsEntry(Metric.IDLEST_CPU, List.of(20.0))
        .containsEntry(Metric.CPU_EXCESS, List.of(25.0));
  }
}
