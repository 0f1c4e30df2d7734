package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * One way through a queue, by a timetable. A message's latency counts from when it was due, not
 * from when it was sent, so a stall is charged to every message that it delays.
 */
final class FixedRate {
  /** A sleep overruns by about half of this, and that must not count as latency. */
  private static final long SPIN_NANOS = 100_000;

  /** The time, in nanoseconds. */
  interface Clock {
    long now();

    void awaitTime(long time);
  }

  private final Clock clock;
  private final int rate;
  private final LongSupplier startTime;
  private final long unmeasured;
  private final long inEachRound;
  private final List<Histogram> rounds;

  /** The start time is when the first message is due, and is known once that has been sent. */
  FixedRate(Clock clock, LongSupplier startTime, Schedule schedule, int rate) {
    this.clock = clock;
    this.startTime = startTime;
    this.rate = rate;
    unmeasured = schedule.warmUp().toMillis() * rate / 1000;
    inEachRound = Math.max(1, schedule.round().toMillis() * rate / 1000);
    long longest = Duration.ofHours(1).toNanos();
    rounds = Stream.generate(() -> new Histogram(longest, 3)).limit(schedule.rounds()).toList();
  }

  static Figures send(Stage stage, Run run) throws Exception {
    Session session = stage.connect();
    Outbox outbox = new Outbox(session, stage.queue(session, 0));
    FixedRate timetable = of(run);
    try (Crew crew = new Crew()) {
      run.coordination().setStartTime(System.nanoTime());
      crew.start(() -> timetable.sendAll(outbox::send));
      Figures figures = Figures.NONE.withCpu(run.cpu().during(run.schedule()));
      crew.awaitAll();
      // Only now, since the receiver's process must still be there when its CPU time is read.
      outbox.end();
      return figures;
    }
  }

  static Figures receive(Stage stage, Run run) throws JMSException {
    Session session = stage.connect();
    Inbox inbox = new Inbox(session, stage.queue(session, 0));
    FixedRate timetable = of(run);
    run.coordination().markReady();
    for (long number = 0; inbox.take(); number++) {
      timetable.arrived(number);
    }
    return timetable.figures();
  }

  private static FixedRate of(Run run) {
    return new FixedRate(
        new SystemClock(), run.coordination()::startTime, run.schedule(), run.argument());
  }

  /** Skips nothing: after a stall, it sends all that is overdue. */
  void sendAll(Crew.Job send) throws Exception {
    for (long number = 0; number < unmeasured + inEachRound * rounds.size(); number++) {
      clock.awaitTime(due(number));
      send.run();
    }
  }

  void arrived(long number) {
    if (number >= unmeasured) {
      int round = (int) ((number - unmeasured) / inEachRound);
      rounds.get(round).recordValue(clock.now() - due(number));
    }
  }

  Figures figures() {
    return Figures.ofTimes(rounds);
  }

  private long due(long number) {
    return startTime.getAsLong() + (long) (number * 1e9 / rate);
  }

  /** Sleeps for most of a wait, since spinning would take a core from the provider. */
  private static final class SystemClock implements Clock {
    @Override
    public long now() {
      return System.nanoTime();
    }

    @Override
    public void awaitTime(long time) {
      for (long left = time - now(); left > 0; left = time - now()) {
        if (left > SPIN_NANOS) {
          LockSupport.parkNanos(left - SPIN_NANOS);
        } else {
          Thread.onSpinWait();
        }
      }
    }
  }
}
