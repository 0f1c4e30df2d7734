package io.weft.bench.measure;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * Measures what share of one core each process of a measurement uses, with all its threads. The
 * system counts in ticks of 10 ms, so a share is taken over all the rounds together.
 *
 * @param pids a process that has ended, or whose time the system does not give, has no share
 */
public record CpuMeter(Map<Party, Long> pids) {
  public static final CpuMeter NONE = new CpuMeter(Map.of());

  /** What a process does in a measurement. */
  public enum Party {
    SERVER,
    SENDERS,
    RECEIVERS
  }

  /** The CPU time that each process had used at one moment. */
  record Reading(long nanos, Map<Party, Duration> used) {}

  /** Sleeps through a schedule, and gives the percentages of its measured part. */
  public Map<Party, Double> during(Schedule schedule) throws InterruptedException {
    Thread.sleep(schedule.warmUp().toMillis());
    Reading start = read();
    Thread.sleep(schedule.measured().toMillis());
    return since(start);
  }

  Reading read() {
    Map<Party, Duration> used = new EnumMap<>(Party.class);
    pids.forEach(
        (party, pid) ->
            ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .ifPresent(time -> used.put(party, time)));
    return new Reading(System.nanoTime(), used);
  }

  Map<Party, Double> since(Reading start) {
    Reading end = read();
    Map<Party, Double> percentages = new EnumMap<>(Party.class);
    start
        .used()
        .forEach(
            (party, before) -> {
              Duration after = end.used().get(party);
              if (after != null) {
                double nanos = after.minus(before).toNanos();
                percentages.put(party, 100 * nanos / (end.nanos() - start.nanos()));
              }
            });
    return percentages;
  }
}
