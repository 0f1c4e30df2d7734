package io.weft.bench.measure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** Compares the CPU time of a group's replicas, over all the rounds together. For one thread. */
public final class CpuBalance {
  private final List<Long> pids;
  private final List<Reading> readings = new ArrayList<>();

  private record Reading(long nanos, List<Duration> used) {}

  /** With no processes, it gives no figures. */
  public CpuBalance(List<Long> pids) {
    this.pids = pids;
  }

  /** Call it before the first round and after each. */
  public void read() {
    add(System.nanoTime(), pids.stream().map(CpuBalance::usedBy).toList());
  }

  void add(long nanos, List<Duration> used) {
    readings.add(new Reading(nanos, used));
  }

  private static Duration usedBy(long pid) {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().totalCpuDuration())
        .orElseThrow(
            () -> new IllegalStateException("A replica has ended, or its CPU time is not known"));
  }

  /** The shares of a core that the busiest and the idlest process had, and how far apart. */
  public Figures figures() {
    if (pids.isEmpty()) {
      return Figures.NONE;
    }
    DoubleSummaryStatistics shares =
        percentages(readings.get(0), readings.get(readings.size() - 1));
    Figures both =
        Figures.of(Metric.BUSIEST_CPU, List.of(shares.getMax()))
            .and(Figures.of(Metric.IDLEST_CPU, List.of(shares.getMin())));
    return shares.getMin() > 0
        ? both.and(
            Figures.of(Metric.CPU_EXCESS, List.of(100 * (shares.getMax() / shares.getMin() - 1))))
        : both;
  }

  private static DoubleSummaryStatistics percentages(Reading before, Reading after) {
    return IntStream.range(0, after.used().size())
        .mapToDouble(each -> after.used().get(each).minus(before.used().get(each)).toNanos())
        .map(nanos -> 100 * nanos / (after.nanos() - before.nanos()))
        .summaryStatistics();
  }
}
