package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import io.weft.rdma.verbs.PinBudget;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Large offers, which a link lends for its peer to read. */
@Tag("rdma")
class RdmaRendezvousTest {
  private static final int BUFFER = 256 * 1024;
  private static final int LINK = 48 * 1024;

  @AutoClose private final Rig rig = new Rig();
  private final long readAtStart = ProcessMetric.LARGE_BYTES_READ.get();
  private final long fragmentedAtStart = ProcessMetric.LARGE_BYTES_IN_FRAGMENTS.get();

  RdmaRendezvousTest() throws IOException {}

  /** So that no other test's memory is counted. */
  @BeforeAll
  @AfterAll
  static void awaitIdle() {
    Kernel.awaitIdle();
  }

  /** One direction of a link, on which runs of a known stream are offered and checked. */
  private static final class Flow {
    final Link from;
    final Link to;
    final ByteBuffer out;
    final ByteBuffer in;

    Flow(Link from, Link to, int length) {
      this.from = from;
      this.to = to;
      byte[] bytes = new byte[length];
      new SplittableRandom(length).nextBytes(bytes);
      out = ByteBuffer.wrap(bytes);
      in = ByteBuffer.allocate(length);
    }

    static Flow of(InProcess.Pair pair, boolean up, int length) {
      return up
          ? new Flow(pair.client(), pair.node(), length)
          : new Flow(pair.node(), pair.client(), length);
    }

    /** Offers and polls pieces of any size; true when all has arrived. */
    boolean stumble(Random random) throws IOException {
      boolean large = random.nextBoolean();
      allow(out, random.nextInt(large ? 400_000 : 20_000));
      if (large) {
        from.offerLarge(out);
      } else {
        from.offer(out);
      }
      allow(in, random.nextInt(200_000));
      to.poll(in);
      return in.position() == in.capacity();
    }

    private static void allow(ByteBuffer buffer, int more) {
      buffer.limit(Math.min(buffer.capacity(), buffer.position() + more));
    }

    void lend(int loans) throws IOException {
      Rig.until(() -> from.offerLarge(out) >= 0 && out.position() >= loans * BUFFER);
    }

    void finish() throws IOException {
      Rig.until(
          () -> {
            Rig.tend(from);
            from.offerLarge(out);
            to.poll(in);
            return !in.hasRemaining();
          });
      assertIntact();
    }

    void assertIntact() {
      assertThat(Arrays.mismatch(in.array(), out.array())).as("the first false byte").isNegative();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, false", "2, false", "3, true"})
  void mixedOffersArriveIntactBothWaysAtOnce(int seed, boolean memoryComesAndGoes)
      throws Exception {
    InProcess.Pair pair = rig.pair();
    Flow up = Flow.of(pair, true, 3_000_000 + seed);
    Flow down = Flow.of(pair, false, 4_000_000 + seed);
    Random random = new Random(seed);
    if (memoryComesAndGoes) {
      up.lend(1);
      down.lend(2);
      AutoCloseable hoard = hoard();
      Rig.until(() -> (stumble(up, down, random) || up.in.position() > 1_000_000));
      hoard.close();
    }

    Rig.until(() -> stumble(up, down, random));

    up.assertIntact();
    down.assertIntact();
    assertThat(read()).isPositive();
  }

  private static boolean stumble(Flow one, Flow other, Random random) throws IOException {
    boolean done = one.stumble(random);
    return other.stumble(random) && done;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeOffersGoByReadAndTheKernelSeesFewSends(boolean up) throws Exception {
    Flow flow = Flow.of(rig.pair(), up, 16 * BUFFER + 100);
    long notReady = Kernel.receiverNotReady();
    Path counter = Path.of("/sys/class/infiniband/rxe0/ports/1/hw_counters/rdma_recvs");
    long receives = Files.exists(counter) ? freshCount(counter) : 0;

    flow.finish();

    assertThat(read()).isEqualTo(16L * BUFFER);
    assertThat(fragmented()).as("the short tail").isEqualTo(100);
    assertThat(Kernel.receiverNotReady()).isEqualTo(notReady);
    assumeTrue(Files.exists(counter), "only Soft-RoCE counts its receives");
    receives = freshCount(counter) - receives;
    System.out.println(FabricSuite.PREFIX + "4 MiB by Read took " + receives + " sends");
    assertThat(receives).as("fragments would take over 512").isBetween(17L, 50L);
  }

  /** The kernel serves a port's counters from a copy that it renews every 10 ms. */
  private static long freshCount(Path counter) {
    return await()
        .pollDelay(Duration.ofMillis(50))
        .until(() -> Long.valueOf(Files.readString(counter).strip()), count -> true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSenderThatCannotRegisterSendsFragmentsAndTriesAgainLater(boolean up) throws Exception {
    InProcess.Pair pair = rig.pair();
    long refusals = ProcessMetric.PIN_REFUSALS.get();
    AutoCloseable hoard = hoard();

    Flow.of(pair, up, 2 * BUFFER).finish();

    assertThat(read()).isZero();
    assertThat(fragmented()).isEqualTo(2L * BUFFER);
    assertThat(ProcessMetric.PIN_REFUSALS.get()).isGreaterThan(refusals);
    hoard.close();
    assertReadsResume(pair, up);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReceiverThatCannotRegisterReadsThroughItsLandingAndAsksForFragments(boolean up)
      throws Exception {
    InProcess.Pair pair = rig.pair();
    Flow flow = Flow.of(pair, up, 6 * BUFFER);
    flow.lend(1);
    AutoCloseable hoard = hoard();
    Rig.until(() -> flow.to.poll(flow.in) >= 0 && flow.in.position() == BUFFER);
    assertThat(read()).isEqualTo(BUFFER);
    Deadline pause = Deadline.afterMillis(2000);
    Rig.assertCarries(flow.to, flow.from); // The return came before this.

    int taken = flow.from.offerLarge(flow.out);
    assertThat(taken).as("it has a buffer").isBetween(1, pause.hasPassed() ? BUFFER : BUFFER / 2);
    flow.finish();

    assertThat(read() + fragmented()).isEqualTo(6L * BUFFER);
    hoard.close();
    assertReadsResume(pair, up);
  }

  private void assertReadsResume(InProcess.Pair pair, boolean up) throws IOException {
    long before = read();
    Rig.until(
        () -> {
          Flow.of(pair, up, BUFFER / 4).finish();
          return read() > before;
        });
  }

  @Test
  void aSenderThatWaitsForABufferIsWoken() throws Exception {
    Sleeper sleeper = rig.own(new Sleeper());
    Link client = rig.pairWithControlSocket().client();
    client.attach(sleeper.newBell(() -> {}));
    client.arm(true);

    assertThat(client.offerLarge(ByteBuffer.allocate(BUFFER))).isZero();

    Rig.until(() -> sleeper.sleep(100) > 0);
    assertThat(client.offerLarge(ByteBuffer.allocate(BUFFER))).isEqualTo(BUFFER);
  }

  @Test
  void aFrozenPeerHoldsFourBuffersUntilItsLinkEndsAndIdleOnesAreDeregistered() throws Exception {
    awaitPinned(0);
    Flow stuck = Flow.of(rig.pair(), false, 6 * BUFFER);
    stuck.lend(4);

    Flow other = Flow.of(rig.pair(), false, 4 * BUFFER);
    other.finish();
    Rig.assertCarries(other.to, other.from); // The returns came before this.

    assertThat(read()).isEqualTo(4L * BUFFER);
    awaitPinned(4 * LINK + 4 * BUFFER);
    Rig.tend(stuck.from);
    assertThat(stuck.from.offerLarge(stuck.out)).isZero();
    stuck.from.close();
    awaitPinned(3 * LINK);
  }

  @Test
  void closingInTheMiddleOfLoansLeavesNothingBehind() throws Exception {
    rig.close();
    Kernel.awaitIdle();
    Map<String, Integer> resources = Kernel.resourceCounts();

    for (int seed = 1; seed <= 6; seed++) {
      closeInTheMiddle(new Random(seed));
    }

    Kernel.awaitIdle();
    assertThat(Kernel.resourceCounts()).isEqualTo(resources);
    assertThat(ProcessMetric.PINNED_BYTES.get()).isZero();
    assertThat(Files.readString(Path.of("/proc/self/status"))).containsPattern("VmPin:\\s+0 kB");
    await()
        .atMost(Rig.PATIENCE)
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("commons-pool")));
  }

  private static void closeInTheMiddle(Random random) throws Exception {
    try (Rig own = new Rig()) {
      InProcess.Pair pair = own.pair();
      Flow flow = Flow.of(pair, random.nextBoolean(), 8 * BUFFER);
      flow.lend(1 + random.nextInt(2));
      flow.to.offerLarge(ByteBuffer.allocate(BUFFER)); // Leaves an order under way.
      int wanted = random.nextInt(BUFFER);
      Rig.until(() -> flow.to.poll(flow.in.limit(wanted)) >= 0 && !flow.in.hasRemaining());
      assertThat(
              ManagementFactory.getPlatformMBeanServer()
                  .queryNames(new ObjectName("org.apache.commons.pool2:*"), null))
          .isEmpty();

      if (random.nextBoolean()) {
        flow.from.close();
        flow.in.limit(flow.in.capacity());
        assertThatThrownBy(() -> Rig.until(() -> flow.to.poll(flow.in) < 0))
            .isInstanceOf(IOException.class);
        assertThat(Arrays.mismatch(flow.in.array(), flow.out.array()))
            .isGreaterThanOrEqualTo(flow.in.position());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 16, 0, a rendezvous request of 0 bytes",
    "1, 1, 16, 262145, a rendezvous request of 262145 bytes",
    "1, 1, 15, 1, other than 16 bytes",
    "5, 1, 16, 1, more than 4 rendezvous requests",
    "1, 1, 16, 1, the RDMA link has ended",
    "1, 2, 0, 0, a rendezvous that was not open",
    "1, 9, 0, 0, unknown kind 9"
  })
  void aFalseLoanOrReturnEndsOnlyItsOwnLink(
      int times, int kind, int payload, int length, String complaint) throws Exception {
    InProcess.Pair pair = rig.pair();
    Object outbox = BrokenLinkTest.follow(pair.client(), "wire", "sendBuffers");
    ByteBuffer loan = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putInt(12, length);
    for (int i = 0; i < times; i++) {
      ReflectionSupport.invokeMethod(
          outbox.getClass().getDeclaredMethod("add", int.class, ByteBuffer.class, int.class),
          outbox,
          kind << 16,
          loan.rewind(),
          payload);
    }
    ReflectionSupport.invokeMethod(outbox.getClass().getDeclaredMethod("post"), outbox);
    // More than an outbox holds is taken only once the earlier sends have all arrived.
    ByteBuffer filler = ByteBuffer.allocate(14_000);
    Rig.until(
        () -> {
          Rig.tend(pair.client());
          pair.client().offer(filler);
          return !filler.hasRemaining();
        });

    assertThatThrownBy(() -> Rig.until(() -> pair.node().poll(ByteBuffer.allocate(1)) > 0))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(complaint);

    Flow.of(rig.pair(), true, BUFFER / 4).finish();
  }

  /** Takes all of the budget that large buffers could get, until it or the rig is closed. */
  private AutoCloseable hoard() {
    AtomicLong taken = new AtomicLong();
    for (long bytes = 1L << 62; bytes > 0; bytes /= 2) {
      if (PinBudget.PROCESS.tryCharge(bytes, PinBudget.Need.OPTIONAL)) {
        taken.addAndGet(bytes);
      }
    }
    return rig.own(() -> PinBudget.PROCESS.refund(taken.getAndSet(0), PinBudget.Need.OPTIONAL));
  }

  private static void awaitPinned(long bytes) {
    await().atMost(Rig.PATIENCE).until(ProcessMetric.PINNED_BYTES::get, pinned -> pinned == bytes);
  }

  private long read() {
    return ProcessMetric.LARGE_BYTES_READ.get() - readAtStart;
  }

  private long fragmented() {
    return ProcessMetric.LARGE_BYTES_IN_FRAGMENTS.get() - fragmentedAtStart;
  }
}
