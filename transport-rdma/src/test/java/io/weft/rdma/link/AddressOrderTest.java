package io.weft.rdma.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AddressOrderTest {
  private static final InetSocketAddress FAR = new InetSocketAddress("203.0.113.1", 1);
  private static final InetSocketAddress ROUTED = new InetSocketAddress("198.51.100.1", 1);
  private static final InetSocketAddress ONE = new InetSocketAddress("192.0.2.1", 1);
  private static final InetSocketAddress TWO = new InetSocketAddress("192.0.2.2", 1);

  private long nanos;
  private final AddressOrder order =
      new AddressOrder(
          address -> AddressOrder.sharePrefix(address, ONE.getAddress(), 24), () -> nanos);

  @Test
  void neighboursKeepTheNodesOrderAndComeBeforeTheAddressThatWasReached() {
    assertThat(order.sort(List.of(FAR, ROUTED, TWO, ONE), ROUTED.getAddress()))
        .containsExactly(TWO, ONE, ROUTED, FAR);
  }

  @Test
  void anAddressThatHasFailedComesLastForAMinute() {
    order.onFailure(ONE.getAddress());
    assertThat(order.sort(List.of(ONE, FAR), null)).containsExactly(FAR, ONE);

    nanos += TimeUnit.SECONDS.toNanos(61);
    assertThat(order.sort(List.of(ONE, FAR), null)).containsExactly(ONE, FAR);
  }
}
