package io.weft.bench.workload;

import java.util.Locale;

/** One figure that a workload measures. */
public enum Metric {
  ROUND_TRIP_MEDIAN("queue round trip, median (us)", false),
  ROUND_TRIP_P99("queue round trip, p99 (us)", false),
  STREAM_RATE("queue stream (messages/s)", true);

  private final String title;
  private final boolean isRate;

  Metric(String title, boolean isRate) {
    this.title = title;
    this.isRate = isRate;
  }

  public String title() {
    return title;
  }

  public String format(double value) {
    return String.format(Locale.ROOT, isRate ? "%,.0f" : "%,.1f", value);
  }

  /** How many times better one value is than another; under 1 if it is worse. */
  public double advantage(double value, double other) {
    return isRate ? value / other : other / value;
  }
}
