package io.weft.fallback.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Sleeper;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryLinkTest {
  private final AtomicBoolean freed = new AtomicBoolean();
  private final Region region =
      new Region(Region.allocate(MemoryLink.SIZE).buffer(), null, () -> freed.set(true));
  private final Counted toNode = new Counted();
  private final Counted toClient = new Counted();
  private final MemoryLink client = new TestLink(region.retain(), MemoryLink.End.CLIENT, toNode);
  private final MemoryLink node = new TestLink(region, MemoryLink.End.NODE, toClient);

  @Test
  void theDoorbellIsRungOnceAndOnlyForASleeper() throws IOException {
    client.offer(ByteBuffer.allocate(1));
    node.arm(false);
    node.disarm();
    client.offer(ByteBuffer.allocate(1));
    assertThat(toNode.rings).isZero();

    node.arm(false);
    client.offer(ByteBuffer.allocate(1));
    client.offer(ByteBuffer.allocate(1));
    assertThat(toNode.rings).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void freedRoomRingsOnlyASleeperThatAskedForCredit(boolean forCredit) throws IOException {
    assertThat(client.offer(ByteBuffer.allocate(ByteRing.CAPACITY + 1)))
        .isEqualTo(ByteRing.CAPACITY);
    client.arm(forCredit);

    node.poll(ByteBuffer.allocate(ByteRing.CAPACITY));

    assertThat(toClient.rings).isEqualTo(forCredit ? 1 : 0);
  }

  @Test
  void creditThatCameBetweenARefusalAndArmingRingsTheBell() throws IOException {
    try (Sleeper sleeper = new Sleeper()) {
      client.attach(sleeper.newBell(() -> {}));
      client.offer(ByteBuffer.allocate(ByteRing.CAPACITY + 1));
      node.poll(ByteBuffer.allocate(ByteRing.CAPACITY));

      client.arm(true);

      assertThat(sleeper.runTasks()).isOne();
    }
  }

  @Test
  void aNoticeRingsOnlyAnArmedClientOfAnOpenLink() throws IOException {
    Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + 64));
    RingShare share = node.newShare(ring, new byte[0], () -> {});
    share.announcer().announce(1);
    assertThat(toClient.rings).isZero();

    client.arm(false);
    share.announcer().announce(2);
    assertThat(toClient.rings).isOne();

    client.arm(false);
    node.close();
    share.announcer().announce(3);
    assertThat(toClient.rings).isOne();
  }

  @Test
  void theMemoryIsFreedOnlyAfterBothEndsAndEveryShare() throws IOException {
    Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + 64));
    RingShare share = node.newShare(ring, new byte[0], () -> {});
    node.close();
    node.close();
    client.close();
    assertThat(freed).isFalse();

    share.close();

    assertThat(freed).isTrue();
    assertThatThrownBy(() -> node.newShare(ring, new byte[0], () -> {}))
        .isInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bytesThatWereOfferedBeforeTheEndArePolledFirst(boolean died) throws IOException {
    client.offer(ByteBuffer.allocate(3));
    if (died) {
      toClient.cut = true;
    } else {
      client.close();
    }

    assertThat(node.poll(ByteBuffer.allocate(2))).isEqualTo(2);
    assertThat(node.poll(ByteBuffer.allocate(2))).isOne();
    assertThatThrownBy(() -> node.poll(ByteBuffer.allocate(2))).isInstanceOf(EOFException.class);
  }

  @Test
  void aFullLinkToAClosedEndFailsInsteadOfSayingTryAgain() throws IOException {
    client.offer(ByteBuffer.allocate(ByteRing.CAPACITY));
    node.close();

    assertThatThrownBy(() -> client.offer(ByteBuffer.allocate(1))).isInstanceOf(EOFException.class);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, ByteRing.CAPACITY + 1, Long.MIN_VALUE, Long.MAX_VALUE})
  void anImpossibleIndexKillsTheLink(long index) throws IOException {
    client.offer(ByteBuffer.allocate(ByteRing.CAPACITY));
    region.buffer().putLong(0, index).putLong(128, index);

    assertThatThrownBy(() -> node.poll(ByteBuffer.allocate(8))).hasMessageContaining("damaged");
    assertThatThrownBy(() -> client.offer(ByteBuffer.allocate(8))).hasMessageContaining("damaged");
  }

  @Test
  void endsThatCannotWriteToEachOthersHalfRingOnceForEachSleep() throws IOException {
    Region clients = Region.allocate(MemoryLink.HALF_SIZE);
    Region nodes = Region.allocate(MemoryLink.HALF_SIZE);
    MemoryLink sender = new TestLink(clients, readOnly(nodes), toNode);
    MemoryLink receiver = new TestLink(nodes, readOnly(clients), toClient);

    for (int sleeps = 1; sleeps <= 3; sleeps++) {
      receiver.arm(false);
      sender.offer(ByteBuffer.allocate(1));
      sender.offer(ByteBuffer.allocate(ByteRing.CAPACITY));
      assertThat(toNode.rings).isEqualTo(sleeps);

      sender.arm(true);
      assertThat(receiver.poll(ByteBuffer.allocate(ByteRing.CAPACITY)))
          .isEqualTo(ByteRing.CAPACITY);
      assertThat(toClient.rings).isEqualTo(sleeps);
    }
    receiver.arm(false);
    receiver.disarm();
    sender.offer(ByteBuffer.allocate(1));
    assertThat(toNode.rings).isEqualTo(3);
  }

  private static Region readOnly(Region region) {
    return new Region(region.buffer().asReadOnlyBuffer(), null, () -> {});
  }

  @Test
  void movingBytesAllocatesNothing() throws IOException {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    ByteBuffer bytes = ByteBuffer.allocate(100);
    int rounds = 50_000;
    moveBytes(bytes, rounds);

    long before = threads.getCurrentThreadAllocatedBytes();
    moveBytes(bytes, rounds);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
  }

  private void moveBytes(ByteBuffer bytes, int rounds) throws IOException {
    for (int i = 0; i < rounds; i++) {
      node.arm(false);
      node.poll(bytes.clear());
      client.offer(bytes.clear());
      node.disarm();
      node.poll(bytes.clear());
    }
  }

  private static final class TestLink extends MemoryLink {
    TestLink(Region region, End end, Doorbell doorbell) {
      super(region, end, doorbell);
    }

    TestLink(Region own, Region peers, Doorbell doorbell) {
      super(own, peers, doorbell);
    }

    @Override
    public String scheme() {
      return "test";
    }
  }

  private static final class Counted implements Doorbell {
    int rings;
    boolean cut;

    @Override
    public void attach(Bell bell) {}

    @Override
    public void ring() {
      rings++;
    }

    @Override
    public boolean isPeerGone() {
      return cut;
    }

    @Override
    public void close() {}
  }
}
