package io.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class TimeLimitTest {
  @Test
  void aStepThatIgnoresItsInterruptIsLeftBehind() {
    Semaphore stuck = new Semaphore(0);

    assertThatThrownBy(() -> TimeLimit.perform(50, stuck::acquireUninterruptibly))
        .hasMessageContaining("within 50 ms");

    stuck.release();
  }

  @Test
  void aStepInTimeGivesItsResult() throws Exception {
    assertThat(TimeLimit.run(30_000, () -> "done")).isEqualTo("done");
  }
}
