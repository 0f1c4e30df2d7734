package io.weft.client.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RetryBackoffTest {
  @Test
  void aFirstConnectWaitsTwiceAsLongEachRoundLessUpToHalf() {
    Settings settings = Settings.DEFAULTS.with(ClientSettings.INITIAL_CONNECT_ATTEMPTS, "8");
    Set<Long> lastWaits = new HashSet<>();
    for (int seed = 0; seed < 100; seed++) {
      RetryBackoff retries = RetryBackoff.forFirstLink(settings, new SplittableRandom(seed));
      assertThat(retries.next()).isZero();
      for (long full : List.of(100L, 200L, 400L, 800L, 1600L, 2000L)) {
        assertThat(retries.next()).isBetween(full / 2, full);
      }
      lastWaits.add(retries.next());
      assertThat(retries.hasNext()).isFalse();
    }

    assertThat(lastWaits).hasSizeGreaterThan(80);
  }

  @Test
  void roundsThatMeetReplicasWithoutALeaderDoNotCountAndStayShort() {
    RetryBackoff retries = RetryBackoff.forFirstLink(Settings.DEFAULTS, new SplittableRandom(1));
    retries.next();

    for (int round = 0; round < 10; round++) {
      retries.awaitLeader();
      assertThat(retries.hasNext()).isTrue();
      assertThat(retries.next()).isBetween(50L, 250L);
    }

    assertThat(retries.hasNext()).isFalse();
  }
}
