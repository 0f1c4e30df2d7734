package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.rdma.verbs.PinBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A link's registered memory, which follows its traffic. */
@Tag("rdma")
class LinkMemoryTest {
  private static final long IDLE = 48 << 10;
  private static final long BUSY_ONE_WAY = (64 + 128) << 10;

  /** Where an offer of one IPv4 address ended before buffers could grow. */
  private static final int FIXED_OFFER = 26;

  @AutoClose private Rig rig;
  private long position;

  @BeforeEach
  void start() throws IOException {
    Kernel.awaitIdle();
    rig = new Rig();
  }

  @Test
  void anIdleEndPinsLittleABusyOneMoreAndHeartbeatsGiveThatBack() throws Exception {
    InProcess.Pair pair = rig.pair();
    long notReady = Kernel.receiverNotReady();
    assertThat(ProcessMetric.PINNED_BYTES.get()).isEqualTo(2 * IDLE);

    for (int round = 0; round < 2; round++) {
      Rig.until(
          () ->
              carry(pair.client(), pair.node(), 300_000)
                  && ProcessMetric.PINNED_BYTES.get() == 2 * IDLE + BUSY_ONE_WAY);
      carry(pair.client(), pair.node(), 300_000);
      if (round == 0) {
        await()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(20))
            .atMost(Rig.PATIENCE)
            .until(
                () ->
                    carry(pair.client(), pair.node(), 20)
                        && carry(pair.node(), pair.client(), 20)
                        && ProcessMetric.PINNED_BYTES.get() == 2 * IDLE);
      }
    }
    assertThat(Kernel.receiverNotReady()).isEqualTo(notReady);
  }

  @Test
  void aLinkWhoseOtherEndKnowsOnlyFixedBuffersHasLargeOnesFromTheStart() throws Exception {
    PendingLink pending = rig.prepareLink();
    ClientLink client = rig.connect(Arrays.copyOf(pending.offer(), FIXED_OFFER));
    NodeLink node = rig.own(pending.complete());

    assertThat(ProcessMetric.PINNED_BYTES.get()).isEqualTo(2 * (128 + 16) << 10);
    carry(client, node, 500_000);
    carry(node, client, 500_000);
  }

  @Test
  void theBudgetIsChargedForTheCardsQueuesToo() throws Exception {
    rig.pair();
    long room = PinBudget.PROCESS.room(PinBudget.Need.ESSENTIAL);
    InProcess.Pair pair = rig.pair();

    // Two queue pairs and the client's completion queue.
    assertThat(room - PinBudget.PROCESS.room(PinBudget.Need.ESSENTIAL))
        .isEqualTo(2 * IDLE + ((36 + 36 + 8) << 10));
    pair.client().close();
    pair.node().close();
    await()
        .atMost(Rig.PATIENCE)
        .until(() -> PinBudget.PROCESS.room(PinBudget.Need.ESSENTIAL) == room);
  }

  private boolean carry(Link from, Link to, int length) throws IOException {
    ByteBuffer out = ByteBuffer.wrap(Rig.bytes(position++, length));
    ByteBuffer in = ByteBuffer.allocate(length);
    Rig.until(
        () -> {
          Rig.tend(from);
          from.offer(out);
          to.poll(in);
          return !in.hasRemaining();
        });
    assertThat(Arrays.mismatch(in.array(), out.array())).isNegative();
    return true;
  }
}
