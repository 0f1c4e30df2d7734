package io.weft.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Schedule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FixedRateTest implements FixedRate.Clock {
  private long now;
  private long number;

  @Override
  public long now() {
    return now;
  }

  @Override
  public void awaitTime(long time) {
    now = Math.max(now, time);
  }

  @Test
  void aStallIsChargedToEveryMessageThatItDelays() throws Exception {
    Schedule schedule = new Schedule(Duration.ofSeconds(1), Duration.ofSeconds(2), 2);
    FixedRate timetable = new FixedRate(this, () -> 0, schedule, 1000);

    timetable.sendAll(
        () -> {
          now += number == 2000 ? Duration.ofMillis(800).toNanos() : 0;
          timetable.arrived(number++);
        });

    // One send was slow, but 800 of the second round's 1,000 waited, for 800 ms down to 1.
    List<Double> medians = timetable.figures().rounds().get(Metric.MEDIAN);
    assertThat(number).isEqualTo(3000);
    assertThat(medians.get(0)).isZero();
    assertThat(medians.get(1)).isBetween(299_000.0, 301_000.0);
  }
}
