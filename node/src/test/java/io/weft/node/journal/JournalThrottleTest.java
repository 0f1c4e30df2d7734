package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class JournalThrottleTest {
  @Test
  void writesTakeAtLeastAsLongAsTheirBytesNeed() {
    long began = System.nanoTime();
    JournalThrottle throttle = new JournalThrottle(1_000_000);
    for (int i = 0; i < 10; i++) {
      throttle.await(5000);
    }
    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .isGreaterThanOrEqualTo(Duration.ofMillis(50));
  }
}
