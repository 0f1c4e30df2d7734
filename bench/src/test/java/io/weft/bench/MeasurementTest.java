package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.workload.Metric;
import io.weft.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasurementTest {
  @ParameterizedTest
  @CsvSource({
    "WEFT_SHM, ROUND_TRIP, ROUND_TRIP_MEDIAN",
    "WEFT_TCP, STREAM, STREAM_RATE",
    "ARTEMIS, STREAM, STREAM_RATE"
  })
  void aWorkloadRunsToItsEndWithEveryMessageChecked(
      Provider provider, Workload workload, Metric metric) throws IOException {
    assertThat(Measurement.take(provider, workload, Duration.ZERO, Duration.ofMillis(500)))
        .containsKey(metric);
  }
}
