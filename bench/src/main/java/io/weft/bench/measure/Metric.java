package io.weft.bench.measure;

import java.util.Locale;

/** A kind of figure. */
public enum Metric {
  MEDIAN("median", "us", "%,.1f"),
  P99("p99", "us", "%,.1f"),
  MEDIAN_WITHIN("median within a partition", "us", "%,.1f"),
  MEDIAN_ACROSS("median across two partitions", "us", "%,.1f"),
  ACROSS_TO_WITHIN("median across to median within", "times as long", "%.2f"),
  P99_WITHIN("p99 within a partition", "us", "%,.1f"),
  P99_ACROSS("p99 across two partitions", "us", "%,.1f"),
  RATE("rate", "messages/s", "%,.0f"),
  CPU("CPU", "% of a core", "%.2f"),
  BUSIEST_CPU("CPU of the busiest replica", "% of a core", "%.1f"),
  IDLEST_CPU("CPU of the idlest replica", "% of a core", "%.1f"),
  CPU_EXCESS("CPU that the busiest replica uses more than the idlest", "%", "%.0f"),
  OUTAGE("time to the next confirmed send", "ms", "%,.0f");

  private final String title;
  private final String unit;
  private final String format;

  Metric(String title, String unit, String format) {
    this.title = title;
    this.unit = unit;
    this.format = format;
  }

  public String title() {
    return title;
  }

  public String unit() {
    return unit;
  }

  public String format(double value) {
    return String.format(Locale.ROOT, format, value);
  }

  /** False if it is read against another figure of its subject, and not against other subjects. */
  public boolean comparesSubjects() {
    return this != BUSIEST_CPU && this != IDLEST_CPU && this != CPU_EXCESS;
  }

  /** How many times better one value is than another; under 1 if it is worse. */
  public double advantage(double value, double other) {
    return this == RATE ? value / other : other / value;
  }
}
