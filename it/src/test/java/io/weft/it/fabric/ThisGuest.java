package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;

/** Changes the network of the guest that this runs in, and refuses to anywhere else. */
final class ThisGuest {
  /** Has all multicast vanish on its way in, as behind a switch that does not forward it. */
  static final String DROP_MULTICAST =
      "tc qdisc add dev eth0 ingress;"
          + " tc filter add dev eth0 ingress protocol ip u32 match ip dst 239.0.0.0/8 action drop";

  static final String PASS_MULTICAST = "tc qdisc del dev eth0 ingress";

  private static final boolean INSIDE = System.getenv("SOFTROCE_GUEST") != null;

  private ThisGuest() {}

  static void assumeInside() {
    assumeTrue(INSIDE, "it would disturb a real network");
  }

  /** Outside a guest it does nothing. */
  static void runThisThreadAndItsChildrenUntilTheyWait() throws IOException, InterruptedException {
    if (INSIDE) {
      run("chrt --fifo --pid 1 " + Path.of("/proc/thread-self").toRealPath().getFileName());
    }
  }

  static void run(String script) throws IOException, InterruptedException {
    assertThat(INSIDE).as("inside a guest").isTrue();
    Guests.run(new ProcessBuilder("sh", "-ec", script)).orFail();
  }
}
