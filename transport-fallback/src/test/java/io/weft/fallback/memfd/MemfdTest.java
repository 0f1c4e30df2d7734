package io.weft.fallback.memfd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class MemfdTest {
  private static final int F_ADD_SEALS = 1033;
  private static final int F_SEAL_SEAL = 1;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private MemfdServer server;
  private Memfd memfd;

  @TempDir Path folder;

  @BeforeEach
  void serve() throws IOException {
    memfd = keep(Memfd.create("weft-test", 4096));
    server = keep(new MemfdServer(folder));
  }

  @AfterEach
  void close() {
    opened.forEach(Quietly::close);
  }

  @Test
  void aWriterAndAReaderShareMemoryThatNobodyElseCanChange() throws IOException {
    Region written = keep(redeem(server.grant(memfd).ticket()).mapToWrite());
    memfd.seal();
    Memfd readers = redeem(server.grant(memfd).ticket());
    Region read = keep(readers.mapToRead());

    written.buffer().putLong(8, 42);

    assertThat(read.buffer().getLong(8)).isEqualTo(42);
    assertThatThrownBy(readers::mapToWrite).isInstanceOf(IOException.class);
    try (RandomAccessFile file =
        new RandomAccessFile("/proc/self/fd/" + readers.descriptor(), "rw")) {
      assertThatThrownBy(() -> file.write(1)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> file.setLength(0)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> file.setLength(8192)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void aWriterThatForbidsTheSealIsFoundOut() throws IOException {
    Memfd writers = redeem(server.grant(memfd).ticket());
    SystemCalls.libc().fcntl(writers.descriptor(), F_ADD_SEALS, F_SEAL_SEAL);

    assertThatThrownBy(memfd::seal).hasMessageContaining("cannot be sealed");
  }

  @Test
  void memoryThatCouldShrinkIsNotMapped() throws IOException {
    Memfd loose = keep(new Memfd(SystemCalls.libc().memfdCreate("loose", 1)));
    SystemCalls.libc().fallocate(loose.descriptor(), 0, 0, 4096);

    assertThatThrownBy(redeem(server.grant(loose).ticket())::mapToRead)
        .hasMessageContaining("fixed size");
  }

  @Test
  void aTicketIsGoodOnceAndOnlyUntilItsGrantIsClosed() throws IOException {
    MemfdServer.Grant used = server.grant(memfd);
    MemfdServer.Grant closed = server.grant(memfd);
    redeem(used.ticket());
    closed.close();

    for (MemfdServer.Grant grant : List.of(used, closed)) {
      assertThatThrownBy(() -> redeem(grant.ticket())).hasMessageContaining("did not honour");
    }
    assertThat(used.isRedeemed()).isTrue();
    assertThat(closed.isRedeemed()).isFalse();
  }

  @Test
  void aPeerWithoutATicketGetsNothing() throws IOException {
    MemfdServer.Grant grant = server.grant(memfd);
    for (int length : new int[] {1, 16, 1000}) {
      UnixSocket peer = connect(socketOf(grant.ticket()));
      peer.send(new byte[length], List.of());

      UnixSocket.await(List.of(peer), 30_000);
      UnixSocket.Packet answer = peer.receive(16, 4);
      assertThat(answer.bytes()).isEmpty();
      assertThat(answer.memfds()).isEmpty();
    }
    redeem(grant.ticket());
  }

  @Test
  void silentPeersAreBoundedAndKeepNobodyWaiting() throws IOException {
    byte[] ticket = server.grant(memfd).ticket();
    UnixSocket oldest = connect(socketOf(ticket));
    for (int i = 0; i < SocketListener.MOST_SILENT; i++) {
      connect(socketOf(ticket));
    }

    await().until(() -> oldest.receive(1, 0) != null);
    redeem(ticket);
  }

  @Test
  void whoeverTakesTheSocketsPlaceCannotPassForTheNode() throws IOException {
    byte[] ticket = server.grant(memfd).ticket();
    SocketListener impostor =
        keep(new SocketListener(folder, (secret, peer) -> peer.send(secret, List.of(memfd))));
    Files.delete(socketOf(ticket));
    Files.move(impostor.file(), socketOf(ticket));

    assertThatThrownBy(() -> redeem(ticket)).hasMessageContaining("did not honour");
  }

  @Test
  void aClientConnectsOnlyToWhatLooksLikeANodesSocket() throws IOException {
    Path other = folder.resolve("other.sock");
    UnixSocket service = keep(UnixSocket.open());
    service.listen(other);
    Path disguise = Files.createSymbolicLink(folder.resolve("weft-0123456789abcdef.sock"), other);

    for (Path named : List.of(other, disguise)) {
      Encoder ticket = new Encoder(16).putString(named.toString());
      ticket.putBytes(new byte[16]).putBytes(new byte[16]);
      assertThatThrownBy(() -> redeem(ticket.toArray())).isInstanceOf(IOException.class);
    }
    assertThat(service.accept()).isNull();
  }

  @Test
  void aNodeThatDoesNotAnswerIsGivenUp() throws IOException {
    Path file = SocketFolder.newSocket(folder);
    keep(UnixSocket.open()).listen(file);

    assertThatThrownBy(
            () -> MemfdTicket.redeem(MemfdTicket.issue(file).encode(), 1, Deadline.afterMillis(20)))
        .hasMessageContaining("did not answer");
  }

  @Test
  void aDeletedSocketIsMadeAgainAndOnlyThoseOfDeadNodesAreSwept() throws IOException {
    Path live = socketOf(keep(new MemfdServer(folder)).grant(memfd).ticket());
    Files.delete(socketOf(server.grant(memfd).ticket()));
    try (UnixSocket dead = UnixSocket.open()) {
      dead.listen(SocketFolder.newSocket(folder));
    }

    redeem(server.grant(memfd).ticket());
    server.close();

    assertThat(folder.toFile().listFiles()).containsExactly(live.toFile());
    assertThatThrownBy(() -> server.grant(memfd)).hasMessageContaining("stopping");
  }

  @Test
  void mappingsAreRefusedLongBeforeTheSystemsLimit() throws IOException {
    Region first = memfd.mapToRead();
    for (int mapped = 1; mapped < Memfd.MOST_MAPPED; mapped++) {
      keep(memfd.mapToRead());
    }

    assertThatThrownBy(memfd::mapToRead).hasMessageContaining("vm.max_map_count");
    first.release();
    keep(memfd.mapToRead());
  }

  private Memfd redeem(byte[] ticket) throws IOException {
    return keep(MemfdTicket.redeem(ticket, 1, Deadline.afterMillis(30_000)).get(0));
  }

  private UnixSocket connect(Path socket) throws IOException {
    UnixSocket peer = keep(UnixSocket.open());
    assertThat(peer.connect(socket)).isTrue();
    return peer;
  }

  private static Path socketOf(byte[] ticket) {
    return Path.of(new Decoder(ticket).getText());
  }

  private Region keep(Region region) {
    opened.push(region::release);
    return region;
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }
}
