package io.weft.fallback.memfd;

import static io.weft.core.transport.PathEnd.Role.CONSUMER;
import static io.weft.core.transport.PathEnd.Role.PRODUCER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.wait.AdoptedDescriptor;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import java.io.File;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class MemfdPathsTest {
  private final List<PathEnd> ends = new ArrayList<>();
  private Sleeper sleeper;
  private Bell bell;
  private MemfdServer server;
  private PathSource.Memory memory;
  private long descriptorsBefore;

  @TempDir Path folder;

  @BeforeEach
  void create() throws IOException {
    sleeper = new Sleeper();
    bell = sleeper.newBell(() -> {});
    server = new MemfdServer(folder);
    // The first path starts the node's socket.
    new MemfdPaths(server).create(4096, 384).close();
    descriptorsBefore = descriptors();
    memory = new MemfdPaths(server).create(4096, 384);
  }

  /** The tests end at different steps of the handshake. */
  @AfterEach
  void nothingIsLeft() throws IOException {
    ends.forEach(PathEnd::close);
    memory.close();
    sleeper.sleep(0);

    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("weft-path");
    await().until(() -> descriptors() <= descriptorsBefore);
    server.close();
    sleeper.close();
  }

  @Test
  void allThreeShareTheMemoryAndOnlyTheDoorbellsStayOpen() throws IOException {
    PathEnd consumer = join(CONSUMER);
    PathEnd producer = join(PRODUCER);
    memory.stopJoins();
    consumer.open();

    producer.ring().putInt(0, 1);
    consumer.receipts().putInt(0, 2);
    memory.ring().putInt(4, 3);
    memory.receipts().putInt(4, 4);

    assertThat(consumer.ring().getLong(0)).isEqualTo(3L << 32 | 1);
    assertThat(producer.receipts().getLong(0)).isEqualTo(4L << 32 | 2);
    await().until(() -> descriptors() <= descriptorsBefore + 2);
  }

  @Test
  void anEndIsWokenByARingAndByTheOthersLeavingAndNeverWaitsToRing() throws IOException {
    PathEnd consumer = join(CONSUMER);
    PathEnd producer = join(PRODUCER);
    consumer.open();
    sleeper.sleep(0);
    assertThat(sleeper.sleep(0)).isZero();

    producer.wakePeer();
    assertThat(sleeper.sleep(0)).isOne();
    assertThat(consumer.isPeerGone()).isFalse();
    assertThat(sleeper.sleep(0)).isZero();

    for (int i = 0; i < 10_000; i++) {
      consumer.wakePeer();
    }
    assertThat(consumer.isPeerGone()).isFalse();
    producer.close();
    sleeper.sleep(0);
    assertThat(consumer.isPeerGone()).isTrue();
  }

  @Test
  void aProducerGetsNoReceiptsThatTheConsumerHasNotSealed() throws IOException {
    fetchWithoutSealing(CONSUMER, 1);

    assertThatThrownBy(() -> join(PRODUCER)).hasMessageContaining("did not honour");
  }

  @Test
  void aConsumerGetsNoRingThatTheProducerHasNotSealed() throws IOException {
    PathEnd consumer = join(CONSUMER);
    fetchWithoutSealing(PRODUCER, 3);

    assertThatThrownBy(consumer::open).hasMessageContaining("did not honour");
  }

  @Test
  void aConsumerGetsNoRingBeforeTheProducer() throws IOException {
    assertThatThrownBy(join(CONSUMER)::open).hasMessageContaining("did not honour");
  }

  @Test
  void eachEndJoinsOnce() throws IOException {
    for (PathEnd.Role role : List.of(CONSUMER, PRODUCER)) {
      join(role);
      assertThatThrownBy(() -> join(role)).hasMessageContaining("did not honour");
    }
  }

  @Test
  void nobodyJoinsAPathThatHasEnded() {
    memory.close();

    assertThatThrownBy(() -> join(CONSUMER)).hasMessageContaining("did not honour");
  }

  @Test
  void aFilesNameIsNotTakenForTickets() {
    byte[] name = "/dev/shm/path".getBytes(StandardCharsets.UTF_8);

    assertThat(MemfdPathEnd.describes(name)).isFalse();
    for (byte[] descriptor : List.of(name, new byte[0], new byte[5])) {
      assertThatThrownBy(() -> MemfdPathEnd.join(descriptor, CONSUMER, bell))
          .hasMessageContaining("malformed");
    }
  }

  @Test
  void anotherDescriptorIsNeverTakenForAChannels() throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink();
        Memfd other = Memfd.create("weft-test", 1)) {
      assertThat(AdoptedDescriptor.hasNumber(SystemCalls.libc(), source, other.descriptor()))
          .isFalse();
      assertThat(AdoptedDescriptor.hasNumber(SystemCalls.libc(), sink, -1)).isFalse();
    }
  }

  private PathEnd join(PathEnd.Role role) throws IOException {
    PathEnd end = MemfdPathEnd.join(memory.descriptor(role), role, bell);
    ends.add(end);
    return end;
  }

  private void fetchWithoutSealing(PathEnd.Role role, int count) throws IOException {
    byte[] ticket = PathTickets.decode(memory.descriptor(role)).toJoin();
    MemfdTicket.redeem(ticket, count, Deadline.afterMillis(30_000)).forEach(Memfd::close);
  }

  private static long descriptors() {
    return new File("/proc/self/fd").list().length;
  }
}
