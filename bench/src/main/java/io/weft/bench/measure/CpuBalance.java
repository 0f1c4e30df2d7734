package io.weft.bench.measure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** Compares the CPU time of a group's replicas, round by round. For one thread. */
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

  /** The share of a core that the busiest and the idlest process had in each round. */
  public Figures figures() {
    if (pids.isEmpty()) {
      return Figures.NONE;
    }
    List<DoubleSummaryStatistics> rounds =
        IntStream.range(1, readings.size())
            .mapToObj(round -> percentages(readings.get(round - 1), readings.get(round)))
            .toList();
    List<Double> most = rounds.stream().map(DoubleSummaryStatistics::getMax).toList();
    List<Double> least = rounds.stream().map(DoubleSummaryStatistics::getMin).toList();
    return Figures.of(Metric.BUSIEST_CPU, most).and(Figures.of(Metric.IDLEST_CPU, least));
  }

  private static DoubleSummaryStatistics percentages(Reading before, Reading after) {
    return IntStream.range(0, after.used().size())
        .mapToDouble(each -> after.used().get(each).minus(before.used().get(each)).toNanos())
        .map(nanos -> 100 * nanos / (after.nanos() - before.nanos()))
        .summaryStatistics();
  }
}
