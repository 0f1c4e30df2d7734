package io.weft.bench.floor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.bench.measure.Metric;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PerftestTest {
  private static final String OUTPUT =
      """
      ------------------------------------------------------------
                          Send Latency Test
       Dual-port       : OFF\t\tDevice         : rxe0
       TX depth        : 1
      ------------------------------------------------------------
       #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    \
      t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec]
      Conflicting CPU frequency values detected: 1200.0 != 2600.0. CPU Frequency is not max.
       128     10000          1.10           9.00         1.25     \t       1.30        \t0.20   \t\t2.50    \t\t7.00
      ------------------------------------------------------------
      """;

  @Test
  void aSendsHalfRoundTripIsDoubledAndAReadsIsNot() throws IOException {
    assertThat(Perftest.IB_SEND_LAT.parse(OUTPUT).rounds())
        .isEqualTo(Map.of(Metric.MEDIAN, List.of(2.5), Metric.P99, List.of(5.0)));
    assertThat(Perftest.IB_READ_LAT.parse(OUTPUT).rounds())
        .isEqualTo(Map.of(Metric.MEDIAN, List.of(1.25), Metric.P99, List.of(2.5)));
  }

  @Test
  void aVersionWithoutPercentilesGivesTheMedianAlone() throws IOException {
    String output = "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n128 9 1.0 4.0 2.0";

    assertThat(Perftest.IB_READ_LAT.parse(output).rounds()).containsOnlyKeys(Metric.MEDIAN);
  }

  @Test
  void outputWithoutFiguresIsRefused() {
    assertThatThrownBy(() -> Perftest.IB_SEND_LAT.parse("Unable to find the device"))
        .hasMessage("ib_send_lat printed no figures");
  }

  @Test
  void onlyAnAddressBeyondLoopbackChoosesTheDevice() {
    assertThat(Perftest.IB_SEND_LAT.command("127.0.0.1")).doesNotContain("-R");
    assertThat(Perftest.IB_SEND_LAT.command("node"))
        .startsWith("ib_send_lat -s 128")
        .endsWith("-R");
  }
}
