package io.weft.node.direct;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GrantRateTest {
  private final GrantRate rate = new GrantRate();

  private int takeAllOfATick() {
    int count = 0;
    while (rate.tryTake()) {
      count++;
    }
    rate.tick();
    return count;
  }

  @Test
  void itRisesOnlyWhileItIsUsedUp() {
    rate.tick();
    rate.tick();

    assertThat(Stream.generate(this::takeAllOfATick).limit(3)).containsExactly(4, 6, 8);
  }

  @Test
  void failuresHalveItButNeverStopIt() {
    for (int expected : List.of(4, 2, 1, 1)) {
      rate.onFailed();
      assertThat(takeAllOfATick()).isEqualTo(expected);
    }
  }
}
