package io.weft.bench.measure;

import io.weft.bench.measure.CpuMeter.Party;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;

/**
 * The threads of a measurement, and the clock that takes them through its rounds. The first of them
 * to fail ends the wait for the others. Its jobs may call only {@link #isOver}.
 */
public final class Crew implements AutoCloseable {
  /** What one thread does, until the crew's time is over. */
  public interface Job {
    void run() throws Exception;
  }

  /** Does a little work, and returns how many messages that was. */
  public interface Step {
    int run() throws Exception;
  }

  private static final long TURNS_IN_A_ROUND = 3;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BlockingQueue<Future<Boolean>> ended = new LinkedBlockingQueue<>();
  private final CpuMeter cpu;
  private Map<Party, Double> cpuShares = Map.of();
  private int running;
  private volatile boolean over;

  /** Its figures have the shares that this meter reads in the rounds. */
  public Crew(CpuMeter cpu) {
    this.cpu = cpu;
  }

  public Crew() {
    this(CpuMeter.NONE);
  }

  /** Repeats a step on one thread, and gives how fast the counts that it returns add up. */
  public static Figures rateOf(Schedule schedule, Step step) throws Exception {
    Counter counter = new Counter();
    try (Crew crew = new Crew()) {
      crew.start(
          () -> {
            while (!crew.isOver()) {
              counter.add(step.run());
            }
          });
      return crew.rate(schedule, counter::get);
    }
  }

  /** Repeats a step on one thread, and gives how long it took. */
  public static Figures timesOf(Schedule schedule, CpuMeter cpu, Job step) throws Exception {
    SingleWriterRecorder nanos = new SingleWriterRecorder(3);
    try (Crew crew = new Crew(cpu)) {
      crew.start(
          () -> {
            while (!crew.isOver()) {
              long began = System.nanoTime();
              step.run();
              nanos.recordValue(System.nanoTime() - began);
            }
          });
      List<Histogram> readings = crew.run(schedule, nanos::getIntervalHistogram);
      return Figures.ofTimes(readings.subList(1, readings.size())).withCpu(crew.cpuShares);
    }
  }

  /**
   * Repeats steps on one thread, and gives how long each took. Each has three turns in a round, so
   * all of them meet the same compiled code and the same noise.
   */
  public static List<Figures> timesInTurn(Schedule schedule, List<Job> steps) throws Exception {
    long turnNanos = schedule.round().toNanos() / (TURNS_IN_A_ROUND * steps.size());
    List<SingleWriterRecorder> nanos =
        steps.stream().map(step -> new SingleWriterRecorder(3)).toList();
    try (Crew crew = new Crew()) {
      crew.start(
          () -> {
            for (int turn = 0; !crew.isOver(); turn = (turn + 1) % steps.size()) {
              repeat(steps.get(turn), turnNanos, nanos.get(turn));
            }
          });
      List<List<Histogram>> readings =
          crew.run(
              schedule,
              () -> nanos.stream().map(SingleWriterRecorder::getIntervalHistogram).toList());
      return IntStream.range(0, steps.size())
          .mapToObj(step -> readings.stream().skip(1).map(round -> round.get(step)).toList())
          .map(Figures::ofTimes)
          .toList();
    }
  }

  private static void repeat(Job step, long forNanos, SingleWriterRecorder nanos) throws Exception {
    long start = System.nanoTime();
    long began = start;
    do {
      step.run();
      nanos.recordValue(System.nanoTime() - began);
      began = System.nanoTime();
    } while (began - start < forNanos);
  }

  public void start(Job job) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              job.run();
              return true;
            });
    running++;
    threads.execute(
        () -> {
          task.run();
          ended.add(task);
        });
  }

  public boolean isOver() {
    return over;
  }

  /** Runs to the end, and gives how fast the count rose in each round. */
  public Figures rate(Schedule schedule, LongSupplier count) throws Exception {
    record Reading(long count, long nanos) {}
    List<Reading> readings = run(schedule, () -> new Reading(count.getAsLong(), System.nanoTime()));
    List<Double> rates = new ArrayList<>();
    for (int round = 1; round < readings.size(); round++) {
      Reading before = readings.get(round - 1);
      Reading after = readings.get(round);
      rates.add((after.count() - before.count()) * 1e9 / (after.nanos() - before.nanos()));
    }
    return Figures.of(Metric.RATE, rates).withCpu(cpuShares);
  }

  /** Takes a reading after the warm-up, and one after each round. */
  private <T> List<T> run(Schedule schedule, Supplier<T> reading) throws Exception {
    List<T> readings = new ArrayList<>();
    runFor(schedule.warmUp());
    CpuMeter.Reading start = cpu.read();
    readings.add(reading.get());
    for (int round = 0; round < schedule.rounds(); round++) {
      runFor(schedule.round());
      readings.add(reading.get());
    }
    cpuShares = cpu.since(start);
    over = true;
    awaitAll();
    return readings;
  }

  /** Waits so long, and throws as soon as a job has ended. */
  public void runFor(Duration time) throws Exception {
    Future<Boolean> job = ended.poll(time.toNanos(), TimeUnit.NANOSECONDS);
    if (job != null) {
      check(job);
      throw new IllegalStateException("A thread of the workload ended too soon");
    }
  }

  public void awaitAll() throws Exception {
    while (running > 0) {
      check(ended.take());
    }
  }

  private void check(Future<Boolean> job) throws Exception {
    running--;
    try {
      job.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }

  @Override
  public void close() {
    over = true;
    threads.shutdownNow();
  }
}
