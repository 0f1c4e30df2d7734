package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.it.link.MovingClient;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The guest's RDMA port is down when a client connects, and comes up under its traffic. */
@Tag("rdma")
class RdmaReturnsTest {
  private static final String PORT_DOWN = "ip link set eth0 down";

  /** An interface that goes down loses its routes. */
  private static final String PORT_UP =
      "ip link set eth0 up; ip route replace 224.0.0.0/4 dev eth0";

  @Test
  void aConnectionThatFellBackToTcpMovesToRdmaUnnoticed() throws Exception {
    ThisGuest.assumeInside();
    Kernel.awaitIdle();
    ThisGuest.run(PORT_DOWN);
    try (TestNode node = TestNode.start("weft", "shmFolder=/dev/null/nowhere")) {
      WeftConnectionFactory factory = node.factory();
      try (MovingClient client = new MovingClient(factory, 1)) {
        assertThat(client.transport()).isEqualTo("tcp");
        ThisGuest.run(PORT_UP);
        client.assertMovesUnnoticedTo("rdma");
        assertThat(factory.getMetric(WeftMetric.RECONNECTS)).isZero();
      }
    } finally {
      ThisGuest.run(PORT_UP);
    }
    Kernel.awaitIdle();
    assertThat(Kernel.resourceCounts().values()).containsOnly(0);
  }
}
