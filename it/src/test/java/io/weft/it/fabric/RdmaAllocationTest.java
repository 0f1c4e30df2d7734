package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import jakarta.jms.Destination;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts the bytes that threads allocate. A guest's JVM has only the first compiler, which does no
 * escape analysis, so every {@code new} shows.
 */
@Tag("rdma")
class RdmaAllocationTest {
  private static final int SMALLEST_OBJECT = 16;
  private static final int ROUNDS = 200;

  /** The bytes that some threads, which must exist by now, allocate. */
  private static final class Meter {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final long[] ids;
    private long before;

    Meter(String... names) {
      List<Thread> found =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> List.of(names).contains(thread.getName()))
              .toList();
      assertThat(found).extracting(Thread::getName).contains(names);
      ids = found.stream().mapToLong(Thread::getId).toArray();
    }

    /** How many since the last call. It allocates none itself. */
    long take() {
      long total = 0;
      for (long id : ids) {
        total += threads.getThreadAllocatedBytes(id);
      }
      long taken = total - before;
      before = total;
      return taken;
    }
  }

  /** What is left comes with wake-ups and timers, and so for each batch. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNodeAllocatesNothingForEachMessageOfAStream(boolean toTopic) throws Exception {
    Destination destination = toTopic ? topic("stream") : queue("stream");
    Traffic.saturating(
        destination,
        traffic -> {
          Meter meter = new Meter("weft-node", "weft-rdma-control");
          traffic.streamUntilSteady(
              () -> {
                long bytes = meter.take();
                assertThat(bytes).isLessThan(Traffic.STREAM * SMALLEST_OBJECT / 2);
                System.out.printf(
                    "%sthe node allocated %d bytes for %d messages by %s%n",
                    FabricSuite.PREFIX, bytes, Traffic.STREAM, destination);
              });
        });
  }

  @Test
  void theTransportAllocatesNothingForASendANoticeOrARead() throws Exception {
    Kernel.awaitIdle();
    try (Rig rig = new Rig()) {
      Rounds rounds = new Rounds(rig);
      Meter meter = new Meter(Thread.currentThread().getName(), "weft-rdma-control");
      long least = Long.MAX_VALUE;
      // Loading a class allocates, and so does waiting for a lock.
      for (int tries = 0; tries < 10 && least > 0; tries++) {
        meter.take();
        for (int round = 0; round < ROUNDS; round++) {
          rounds.next();
        }
        least = Math.min(least, meter.take());
      }

      System.out.println(FabricSuite.PREFIX + ROUNDS + " rounds allocated " + least + " bytes");
      assertThat(least).isLessThan(ROUNDS * SMALLEST_OBJECT / 4);
    }
  }

  /** Does all that a message needs of the transport, and itself allocates nothing. */
  private static final class Rounds {
    private final ByteBuffer bytes = ByteBuffer.allocate(128);
    private final ByteBuffer nothing = ByteBuffer.allocate(0);
    private final Deadline deadline = Deadline.afterMillis(Rig.PATIENCE.toMillis());
    private final InProcess.Pair pair;
    private final Announcer announcer;
    private final RingView view;
    private long head;

    Rounds(Rig rig) throws IOException {
      pair = rig.pair();
      RingShare share = rig.own(pair.node().share(rig.ring(4096)));
      announcer = share.announcer();
      view = rig.own(pair.client().view(share.descriptor()));
    }

    void next() throws IOException {
      carry(pair.client(), pair.node());
      carry(pair.node(), pair.client());
      long position = head;
      head += bytes.capacity();
      while (view.head() < head) {
        announcer.announce(head);
        tend(pair.client());
      }
      bytes.clear();
      while (view.read(position, bytes) == 0) {
        tend(pair.client());
      }
    }

    private void carry(Link from, Link to) throws IOException {
      to.arm(false);
      bytes.clear();
      while (from.offer(bytes) == 0) {
        tend(from);
      }
      bytes.clear();
      while (to.poll(bytes) == 0) {
        tend(from);
      }
      to.disarm();
    }

    private void tend(Link link) throws IOException {
      if (deadline.hasPassed()) {
        throw new AssertionError("Patience has run out");
      }
      Thread.yield();
      link.poll(nothing);
    }
  }
}
