package io.weft.node.turn;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsumerPaceTest {
  private final QueuedHost host = new QueuedHost();
  private final Scheduler scheduler = new Scheduler(host);
  private final ConsumerPace pace = new ConsumerPace(scheduler);

  private boolean isQuickAfter(int duration, long bytesPerMilli) {
    boolean quick = false;
    for (int i = 0; i < duration; i++) {
      host.millis++;
      scheduler.beginTurn();
      pace.onConsumed(bytesPerMilli);
      quick = pace.isQuick();
    }
    return quick;
  }

  @ParameterizedTest
  @CsvSource({"0, false", "90000, false", "110000, true"})
  void onlyAConsumerOfAHundredMegabytesASecondIsQuick(long bytesPerMilli, boolean quick) {
    assertThat(isQuickAfter(200, bytesPerMilli)).isEqualTo(quick);
  }

  @Test
  void oneThatPausesForATimeSliceStaysQuickAndOneThatFreezesDoesNot() {
    isQuickAfter(200, 500_000);

    assertThat(isQuickAfter(20, 0)).isTrue();
    assertThat(isQuickAfter(100, 0)).isFalse();
  }
}
