package io.weft.bench.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class TrialTest {
  @Test
  void underDropTheFrozenSubscriberIsLappedAndNothingIsSpilled() throws Exception {
    Round round = Trial.run("shm", Policy.DROP, Duration.ZERO, Duration.ZERO, 1).get(0);

    assertThat(round.missedByFourth()).isPositive();
    assertThat(round.bytesOnDisk()).isZero();
  }

  @Test
  void underSpillTheFrozenSubscriberCatchesUpFromTheDisk() throws Exception {
    Round round = Trial.run("tcp", Policy.SPILL, Duration.ZERO, Duration.ZERO, 1).get(0);

    assertThat(round.missedByFourth()).isZero();
    assertThat(round.bytesOnDisk()).isPositive();
  }
}
