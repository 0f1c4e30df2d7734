package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.hello.Dialer;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Sleeper;
import io.weft.node.access.Users;
import io.weft.node.hello.HandshakeListener;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** The shared-memory doorbell, whose bytes say only that something happened at some time. */
class DoorbellTest {
  @Test
  void theLastPollBeforeSleepingDoesNotSwallowANewRing() throws Exception {
    BlockingQueue<NodeLink> links = new LinkedBlockingQueue<>();
    try (HandshakeListener handshakeListener =
            new HandshakeListener(
                new InetSocketAddress("127.0.0.1", 0),
                Settings.DEFAULTS,
                Users.NONE,
                (link, caller) -> links.add(link));
        Sleeper sleeper = new Sleeper();
        Sleeper nodeSleeper = new Sleeper();
        ClientLink client =
            Dialer.dial(
                new Endpoint("shm", "127.0.0.1", handshakeListener.address().getPort()),
                Settings.DEFAULTS);
        NodeLink node = links.take()) {
      client.attach(sleeper.newBell(() -> {}));
      node.attach(nodeSleeper.newBell(() -> {}));
      Region region = handshakeListener.transports().allocate(Ring.DATA_OFFSET + 4096);
      try (RingShare share = node.share(new Ring(1, region))) {
        // A poll that finds bytes leaves the doorbell that announced them unread.
        client.arm(false);
        node.offer(ByteBuffer.allocate(1));
        assertThat(sleeper.sleep(LinkEnd.PATIENCE_MILLIS)).isPositive();
        assertThat(client.poll(ByteBuffer.allocate(8))).isOne();

        client.arm(false);
        share.announcer().announce(0);
        assertThat(client.poll(ByteBuffer.allocate(8))).isZero();

        assertThat(sleeper.sleep(LinkEnd.PATIENCE_MILLIS)).isPositive();
      } finally {
        region.release();
      }
    }
  }
}
