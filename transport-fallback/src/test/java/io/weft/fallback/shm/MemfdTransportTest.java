package io.weft.fallback.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class MemfdTransportTest {
  private static final int CAPACITY = 4096;

  private final MemfdTransport transport = new MemfdTransport();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final UserAccount ann = new UserAccount("ann", null, Set.of());
  private final Ring ring = newRing();
  private Acceptor acceptor;

  @TempDir Path folder;

  private record Ends(ClientLink client, NodeLink node) {}

  @BeforeEach
  void serve() throws IOException {
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.SOCKET_FOLDER, folder.toString())
            .with(NodeSettings.RING_MEMORY, "" + 2 * CAPACITY);
    acceptor = transport.serve(settings, 1);
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    opened.forEach(Quietly::close);
    acceptor.close();

    assertThat(mappings()).isEmpty();
    assertThat(descriptors()).isZero();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void eachEndWritesOnlyItsOwnHalfAndKeepsNoDescriptor() throws IOException {
    link(ann);

    assertThat(mappings())
        .map(line -> line.replaceAll("\\S+ (\\S+) .*memfd:(\\S+).*", "$1 $2"))
        .containsExactlyInAnyOrder(
            "rw-s weft-link-node",
            "r--s weft-link-node",
            "rw-s weft-link-client",
            "r--s weft-link-client");
    assertThat(descriptors()).isZero();
  }

  @Test
  void aClientThatHasNotFetchedItsMemoryGetsNoLinkAndCannotFetchItLater() throws IOException {
    PendingLink pendingLink = acceptor.prepareLink(newSocket(), ann);

    assertThatThrownBy(pendingLink::complete).hasMessageContaining("has not fetched");
    assertThatThrownBy(() -> transport.connect(pendingLink.offer(), newSocket(), Deadline.NEVER))
        .hasMessageContaining("did not honour");
  }

  @Test
  void aCopyHasWhatWasPublishedBeforeDuringAndAfterItsMaking() throws IOException {
    Ends ends = link(ann);
    publish(3000);
    RingShare share = share(ends, ring);
    RingView view = view(ends, share);
    assertShowsTheRing(view);

    publish(2000);
    share.announcer();
    assertShowsTheRing(view);

    for (int length : new int[] {1, CAPACITY, 3 * CAPACITY + 7}) {
      publish(length);
      share.announcer().announce(ring.head());
      assertShowsTheRing(view);
    }
  }

  @Test
  void aViewThatOutstaysItsUsersSharesSeesNothingNew() throws IOException {
    Ends former = link(ann);
    Ends renewed = link(new UserAccount("ann", null, Set.of()));
    RingShare ended = share(former, ring);
    RingShare going = share(renewed, ring);
    RingView kept = view(former, ended);

    ended.close();
    publish(100);
    going.announcer().announce(ring.head());

    assertShowsTheRing(view(renewed, going));
    assertThat(kept.head()).isZero();
    assertThat(read(kept)).containsOnly(0);
  }

  @Test
  void oneUsersSubscribersShareACopyAndAllCopiesFitInRingMemory() throws IOException {
    Ends ends = link(ann);
    share(ends, ring);
    share(link(ann), ring);
    RingShare second = share(ends, newRing());
    assertThat(descriptors()).isEqualTo(2);

    assertThatThrownBy(() -> share(ends, newRing())).hasMessageContaining("ringMemory");
    second.close();
    share(ends, newRing());
  }

  @Test
  void aClosedLinkSharesNothing() throws IOException {
    Ends ends = link(ann);
    ends.node.close();

    assertThatThrownBy(() -> share(ends, ring)).hasMessageContaining("closed");
  }

  @Test
  void onlyANodeOnThisHostThatKnowsMemfdsIsAskedForThem() {
    ShmTransport files = new ShmTransport();
    Encoder offer = new Encoder(16).putString("/file").putBytes(new byte[16]).putLong(1);
    assertThat(files.alternativeTo(offer.toArray())).as("an earlier release").isEmpty();

    offer.putString(MemfdTransport.HOST);
    assertThat(files.alternativeTo(offer.toArray())).isEqualTo(transport.scheme());
    assertThat(MemfdTransport.mayReach("another host"))
        .isEqualTo(Files.isDirectory(MemfdTransport.RUN_FOLDER));
  }

  private static Ring newRing() {
    return new Ring(1, Region.allocate(Ring.DATA_OFFSET + CAPACITY));
  }

  private void publish(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    for (int at = 0; at < length; at += CAPACITY) {
      ring.write(ring.head() + at, bytes, at, Math.min(CAPACITY, length - at));
    }
    ring.publish(ring.head() + length);
  }

  private void assertShowsTheRing(RingView view) throws IOException {
    byte[] expected = new byte[CAPACITY];
    ring.read(0, expected, 0, CAPACITY);
    assertThat(view.head()).isEqualTo(ring.head());
    assertThat(read(view)).isEqualTo(expected);
  }

  private static byte[] read(RingView view) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(CAPACITY);
    view.read(0, all);
    return all.array();
  }

  private Ends link(UserAccount account) throws IOException {
    PendingLink pendingLink = acceptor.prepareLink(newSocket(), account);
    ClientLink client = transport.connect(pendingLink.offer(), newSocket(), Deadline.NEVER);
    Ends ends = new Ends(client, pendingLink.complete());
    opened.addAll(List.of(ends.client, ends.node));
    return ends;
  }

  private RingShare share(Ends ends, Ring shared) throws IOException {
    RingShare share = ends.node.share(shared);
    opened.add(share);
    return share;
  }

  private RingView view(Ends ends, RingShare share) throws IOException {
    RingView view = ends.client.view(share.descriptor());
    opened.add(view);
    return view;
  }

  private SocketChannel newSocket() throws IOException {
    SocketChannel socket = SocketChannel.open();
    opened.add(socket);
    return socket;
  }

  private static List<String> mappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:weft-"))
        .toList();
  }

  private static int descriptors() {
    int count = 0;
    for (File each : new File("/proc/self/fd").listFiles()) {
      try {
        count += Files.readSymbolicLink(each.toPath()).toString().contains("memfd:weft-") ? 1 : 0;
      } catch (IOException closedMeanwhile) {
        continue;
      }
    }
    return count;
  }
}
