package io.weft.node.hello;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.hello.LoginThrottle.Source;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
  private static final Source GUESSER = new Source("ann", "far");

  private final LoginThrottle throttle = new LoginThrottle();

  private void fail(Source source, int times) {
    for (int i = 0; i < times; i++) {
      throttle.fail(source, 0);
    }
  }

  @Test
  void eachFailureDoublesTheDelayUpToALimit() {
    List<Long> delays = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      delays.add(throttle.delay(GUESSER, 0));
      throttle.fail(GUESSER, 0);
    }

    assertThat(delays).startsWith(0L, 25L, 50L, 100L).isSorted().endsWith(4000L);
    assertThat(throttle.delay(GUESSER, 4000)).isZero();
  }

  @Test
  void neitherAnotherNameNorAnotherAddressGetsRoundIt() {
    fail(GUESSER, 20);

    assertThat(throttle.delay(new Source("bob", "far"), 0)).isEqualTo(4000);
    assertThat(throttle.delay(new Source("ann", "farther"), 0)).isEqualTo(1000);
    assertThat(throttle.delay(new Source("bob", "near"), 0)).isZero();
  }

  @Test
  void aUserAtAFamiliarAddressWaitsOnlyForFailuresOfThatPair() {
    Source home = new Source("ann", "near");
    throttle.succeed(home);
    fail(GUESSER, 20);
    fail(new Source("bob", "near"), 20);
    assertThat(throttle.delay(home, 0)).isZero();

    fail(home, 3);
    throttle.succeed(home);
    assertThat(throttle.delay(home, 0)).isEqualTo(100);
  }

  @Test
  void aGuessersOwnLoginForgivesNothingButTimeDoes() {
    fail(GUESSER, 20);
    throttle.succeed(new Source("eve", "far"));
    assertThat(throttle.delay(GUESSER, 0)).isEqualTo(4000);
    assertThat(throttle.suspicion(GUESSER, 0)).isEqualTo(20);

    throttle.fail(GUESSER, LoginThrottle.FORGIVEN_AFTER);
    assertThat(throttle.delay(GUESSER, LoginThrottle.FORGIVEN_AFTER)).isEqualTo(25);
  }

  @Test
  void itRemembersOnlySoMany() {
    fail(GUESSER, 20);
    for (int i = 0; i < LoginThrottle.CAPACITY; i++) {
      throttle.fail(new Source("user " + i, "network " + i), 0);
    }

    assertThat(throttle.delay(GUESSER, 0)).isZero();
  }

  @Test
  void theAddressesOfOneIpv6NetworkCountAsOne() throws IOException {
    assertThat(Source.of("ann", InetAddress.getByName("2001:db8::1")))
        .isEqualTo(Source.of("ann", InetAddress.getByName("2001:db8::2:3")))
        .isNotEqualTo(Source.of("ann", InetAddress.getByName("2001:db8:0:1::1")));
  }
}
