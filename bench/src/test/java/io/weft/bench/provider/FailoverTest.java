package io.weft.bench.provider;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class FailoverTest {
  private static final Schedule ONCE = new Schedule(Duration.ZERO, Duration.ZERO, 1);

  @Test
  void aSilentLeaderIsOutlivedAndComesBackAndNoMessageIsLost(@TempDir Path folder)
      throws Exception {
    try (Undo undo = new Undo()) {
      Outcome outcome = Failover.SILENT.measure(undo, ONCE, folder, MeasuredProvider.WEFT_TCP);

      assertThat(outcome.figures().rounds().get(Metric.OUTAGE)).hasSize(1);
    }
  }
}
