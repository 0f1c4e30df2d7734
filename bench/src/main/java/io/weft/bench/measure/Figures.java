package io.weft.bench.measure;

import io.weft.bench.measure.CpuMeter.Party;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.HdrHistogram.Histogram;

/**
 * What one measurement found.
 *
 * @param rounds each metric's value in every round
 * @param curve the latencies of all the rounds together, if any were taken
 * @param cpu the percentage of one core that each process used in the rounds, where that is known
 */
public record Figures(Map<Metric, List<Double>> rounds, List<Point> curve, Map<Party, Double> cpu) {
  public static final Figures NONE = new Figures(Map.of(), List.of(), Map.of());

  private static final int POINTS_FOR_EACH_NINE = 10;
  private static final int MOST_NINES = 5;

  /** The time within which this percentage of the messages arrived. */
  public record Point(double percentile, double micros) {}

  public static Figures of(Metric metric, List<Double> rounds) {
    return new Figures(Map.of(metric, rounds), List.of(), Map.of());
  }

  /** From each round's nanoseconds. A round in which nothing arrived shows in the next one. */
  public static Figures ofTimes(List<Histogram> rounds) {
    List<Histogram> filled = rounds.stream().filter(each -> each.getTotalCount() > 0).toList();
    if (filled.isEmpty()) {
      throw new IllegalStateException("Nothing arrived in the measured time");
    }
    Histogram all = new Histogram(3);
    filled.forEach(all::add);
    List<Point> curve = new ArrayList<>();
    double nines = Math.min(MOST_NINES, Math.log10((double) all.getTotalCount()));
    for (int step = 0; step <= nines * POINTS_FOR_EACH_NINE; step++) {
      double percentile = 100 - 100 / Math.pow(10, (double) step / POINTS_FOR_EACH_NINE);
      curve.add(new Point(percentile, micros(all, percentile)));
    }
    return new Figures(
        Map.of(
            Metric.MEDIAN, filled.stream().map(each -> micros(each, 50)).toList(),
            Metric.P99, filled.stream().map(each -> micros(each, 99)).toList()),
        curve,
        Map.of());
  }

  /**
   * These figures and those of other metrics. Only one of the two may have a curve or CPU shares.
   */
  public Figures and(Figures other) {
    Map<Metric, List<Double>> both = new HashMap<>(rounds);
    both.putAll(other.rounds);
    return new Figures(
        both, curve.isEmpty() ? other.curve : curve, cpu.isEmpty() ? other.cpu : cpu);
  }

  /** The rounds of one metric, which these figures must have, under the name of another. */
  public Figures only(Metric metric, Metric name) {
    return of(name, Objects.requireNonNull(rounds.get(metric)));
  }

  public Figures withCpu(Map<Party, Double> shares) {
    return new Figures(rounds, curve, shares);
  }

  public Optional<Spread> spread(Metric metric) {
    return Optional.ofNullable(rounds.get(metric)).map(Spread::of);
  }

  private static double micros(Histogram nanos, double percentile) {
    return nanos.getValueAtPercentile(percentile) / 1e3;
  }
}
