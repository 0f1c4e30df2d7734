package io.weft.bench.measure;

import java.util.List;

/** The middle and the range of a figure over its rounds. */
public record Spread(double median, double least, double most) {
  public static Spread of(List<Double> rounds) {
    double[] sorted = rounds.stream().mapToDouble(each -> each).sorted().toArray();
    int last = sorted.length - 1;
    return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
  }
}
