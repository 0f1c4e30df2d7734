package io.weft.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.bench.measure.CpuMeter.Party;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Schedule;
import io.weft.bench.report.Label.Role;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ReportTest {
  private static final Schedule SCHEDULE =
      new Schedule(Duration.ofSeconds(5), Duration.ofSeconds(9), 3);

  private final Results results = new Results();

  @Test
  void aRatioIsAgainstTheFasterPeerWhetherLowerOrHigherIsBetter() {
    add("trip", "weft", Role.WEFT, Metric.MEDIAN, 12.0, 10.0, 9.0);
    add("trip", "slow", Role.PEER, Metric.MEDIAN, 200.0);
    add("trip", "fast", Role.PEER, Metric.MEDIAN, 50.0);
    add("trip", "wire", Role.FLOOR, Metric.MEDIAN, 1.0);
    add("stream", "weft", Role.WEFT, Metric.RATE, 5000.0);
    add("stream", "slow", Role.PEER, Metric.RATE, 100.0);
    add("stream", "fast", Role.PEER, Metric.RATE, 10_000.0);

    assertThat(table())
        .containsSubsequence(
            "trip: median (us)",
            "weft 10.0 (9.0 to 12.0) 5.0x fast",
            "slow 200.0",
            "wire 1.0 floor",
            "stream: rate (messages/s)",
            "weft 5,000 0.5x fast");
    assertThat(results.anyFailed()).isFalse();
  }

  @Test
  void aRateIsShownAsAShareOfItsFloorAndOfItsPreviousStep() {
    add("row", "ten", Role.WEFT, Metric.RATE, 800.0);
    results.add(
        new Label("row", "hundred", Role.WEFT, "ten", "", SCHEDULE),
        Outcome.measured(Figures.of(Metric.RATE, List.of(600.0))));
    add("row", "disk", Role.FLOOR, Metric.RATE, 1000.0);

    assertThat(table()).contains("ten 800 80% of disk", "hundred 600 75% of ten, 60% of disk");
  }

  @Test
  void aTimeIsShownAsAMultipleOfItsBaselineAlone() {
    results.add(
        new Label("trip", "weft", Role.WEFT, "ring", "", SCHEDULE),
        Outcome.measured(Figures.of(Metric.MEDIAN, List.of(5.0))));
    add("trip", "ring", Role.FLOOR, Metric.MEDIAN, 2.0);
    add("trip", "wire", Role.FLOOR, Metric.MEDIAN, 1.0);

    assertThat(table()).contains("weft 5.0 2.5 times as long as ring");
  }

  @Test
  void theCpuOfEachProcessIsInTheTableAndTheJson() throws IOException {
    Map<Party, Double> cpu = Map.of(Party.SERVER, 4.5, Party.SENDERS, 99.0, Party.RECEIVERS, 80.0);
    results.add(
        label("row", "weft", Role.WEFT),
        Outcome.measured(Figures.of(Metric.RATE, List.of(7.0)).withCpu(cpu)));

    assertThat(table())
        .containsSubsequence("CPU: server senders receivers", "weft 7 4.5% 99.0% 80.0%");
    JsonNode json = new ObjectMapper().readTree(JsonReport.of(results, Map.of()));
    assertThat(json.at("/results/0/cpuPercentOfCore/server").asDouble()).isEqualTo(4.5);
  }

  @Test
  void aFailedPeerIsShownWithItsCauseAndNoRatioIsClaimed() {
    add("row", "weft", Role.WEFT, Metric.RATE, 800.0);
    add("row", "slow", Role.PEER, Metric.RATE, 1.0);
    results.add(label("row", "broken", Role.PEER), Outcome.failed(new IOException("No\nroom")));

    assertThat(table()).contains("weft 800", "slow 1", "broken FAILED: No room");
    assertThat(results.anyFailed()).isTrue();
  }

  @Test
  void theJsonHasEveryRoundTheSettingsAndTheMachine() throws IOException {
    add("row", "weft", Role.WEFT, Metric.RATE, 30.0, 10.0, 20.0);
    add("row", "peer", Role.PEER, Metric.RATE, 5.0);

    JsonNode json = new ObjectMapper().readTree(JsonReport.of(results, Map.of("processors", "2")));

    assertThat(json.at("/machine/processors").asText()).isEqualTo("2");
    assertThat(json.at("/results/0/settings").asText()).isEqualTo("as \"given\"");
    assertThat(json.at("/results/0/figures/rate/median").asDouble()).isEqualTo(20);
    assertThat(json.at("/results/0/figures/rate/rounds")).hasToString("[30.0,10.0,20.0]");
    assertThat(json.at("/results/0/figures/rate/timesBetterThan/peer").asDouble()).isEqualTo(4);
  }

  @Test
  void thePlotHasACurveOnLogarithmicAxesForEachLatency() throws Exception {
    add("stream", "weft", Role.WEFT, Metric.RATE, 1.0);
    assertThat(Plot.of(results)).isEmpty();
    Histogram nanos = new Histogram(3);
    nanos.recordValueWithCount(1_000, 950);
    nanos.recordValueWithCount(100_000, 50);
    results.add(
        label("a < b", "weft", Role.WEFT), Outcome.measured(Figures.ofTimes(List.of(nanos))));

    Document svg =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(Plot.of(results).orElseThrow())));

    assertThat(svg.getDocumentElement().getTextContent())
        .contains("a < b", "99.9%", "10 µs", "1 ms");
    assertThat(svg.getElementsByTagName("polyline").getLength()).isOne();
    // A nine is 130 wide, and a decade 100 high.
    assertThat(
            svg.getElementsByTagName("polyline")
                .item(0)
                .getAttributes()
                .getNamedItem("points")
                .getNodeValue())
        .contains("90.0,345.0", "220.0,345.0", "350.0,145.0");
  }

  private void add(String row, String subject, Role role, Metric metric, Double... rounds) {
    results.add(label(row, subject, role), Outcome.measured(Figures.of(metric, List.of(rounds))));
  }

  private static Label label(String row, String subject, Role role) {
    return new Label(row, subject, role, null, "as \"given\"", SCHEDULE);
  }

  private List<String> table() {
    return Table.lines(results).stream().map(line -> line.strip().replaceAll(" +", " ")).toList();
  }
}
