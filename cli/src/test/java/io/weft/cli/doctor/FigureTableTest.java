package io.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.doctor.Measurement.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

class FigureTableTest {
  private static final RoundTrips TRIPS = RoundTrips.of(9000, 4000, 5000);

  @Test
  void eachRowGetsPerftestsFiguresForItsOperationAndSize() {
    List<String> lines =
        FigureTable.of(
            List.of(
                new Measurement(Kind.PING, 16, TRIPS, Double.NaN),
                new Measurement(Kind.QUEUE, 16, TRIPS, 1e6),
                new Measurement(Kind.READ, 16, TRIPS, 2e5),
                new Measurement(Kind.READ, 4096, TRIPS, 1e5)),
            List.of(
                new Perftest.Result(Perftest.Verb.SEND, 16, 2.5, 4e6),
                new Perftest.Result(Perftest.Verb.READ, 16, 1.5, 5e6)));

    assertThat(lines.stream().map(line -> line.replaceAll(" +", " ")))
        .containsSequence(
            "ping - | 5.0 9.0 2.5 | - - | - -",
            "queue 16 | 5.0 9.0 2.5 | 1000000 4000000 | 16.00 64.00",
            "Read 16 | 5.0 9.0 1.5 | 200000 5000000 | 3.20 80.00",
            "Read 4096 | 5.0 9.0 - | 100000 - | 409.60 -");
  }
}
