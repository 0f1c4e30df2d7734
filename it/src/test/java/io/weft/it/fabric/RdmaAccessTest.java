package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Bytes;
import io.weft.core.message.Address;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Quietly;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.rdma.cm.Mailbox;
import io.weft.rdma.verbs.Intruder;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client of our own tries keys that it should not have. */
@Tag("rdma")
class RdmaAccessTest {
  private static final int CAPACITY = 64 * 1024;
  private static final String LOGIN =
      "user=alice&password=" + TestUsers.password("alice").replace(" ", "%20");
  private static final String REFUSED = "remote access error";

  private final UserAccount alice = new UserAccount("alice", null, Set.of());
  private final UserAccount bob = new UserAccount("bob", null, Set.of());
  private final Rig rig = new Rig();
  private final Ring ring = rig.ring(CAPACITY);

  RdmaAccessTest() throws IOException {}

  private record Key(long address, int key) {
    static Key in(byte[] descriptor) {
      return new Key(Bytes.getLong(descriptor, 20), Bytes.getInt(descriptor, 28));
    }

    byte[] readBy(Intruder client) throws IOException {
      return client.read(address, key);
    }
  }

  /** Another class's tear-down must not run into this one's counts. */
  @BeforeAll
  static void awaitIdle() {
    Kernel.awaitIdle();
  }

  @AfterEach
  void closeAndAwaitTearDown() {
    rig.close();
    Kernel.awaitIdle();
  }

  @Test
  void aRingsKeyWorksForItsUserAndForNoOther() throws Exception {
    InProcess.Pair owner = rig.pair(alice);
    Key key = share(owner);

    for (UserAccount other : List.of(bob, new UserAccount("alice", null, Set.of()))) {
      Intruder stranger = intruder(rig.pair(other).client());
      assertThatThrownBy(() -> key.readBy(stranger)).hasMessageContaining(REFUSED);
    }
    assertThat(key.readBy(intruder(owner.client()))).isEqualTo(Rig.bytes(0, 64));
  }

  @Test
  void aLentBuffersKeyWorksForItsUserAndItIsNeverLentToAnother() throws Exception {
    InProcess.Pair owner = rig.pair(alice);
    InProcess.Pair other = rig.pair(bob);
    Key key = lend(owner);
    Rig.until(
        () -> {
          owner.client().poll(ByteBuffer.allocate(CAPACITY));
          Rig.tend(owner.node());
          return loansOf(owner).isEmpty();
        });

    assertThat(lend(other)).isNotEqualTo(key);
    Key held = lend(owner);
    assertThatThrownBy(() -> held.readBy(intruder(other.client()))).hasMessageContaining(REFUSED);
    assertThat(held.readBy(intruder(owner.client()))).isEqualTo(Rig.bytes(0, 64));
  }

  @Test
  void aUserCannotWriteToARingThatItMayRead() throws Exception {
    InProcess.Pair owner = rig.pair(alice);
    Key key = share(owner);

    assertThatThrownBy(() -> intruder(owner.client()).write(key.address, key.key))
        .hasMessageContaining(REFUSED);
    assertThat(key.readBy(intruder(rig.pair(alice).client()))).isEqualTo(Rig.bytes(0, 64));
  }

  @Test
  void aRingIsPinnedOnceForEachUserAndAUsersDomainGoesWithItsLastLinkAndShare() throws Exception {
    List<InProcess.Pair> pairs = List.of(rig.pair(alice), rig.pair(alice));
    share(pairs.get(0));
    long pinned = ProcessMetric.PINNED_BYTES.get();
    share(pairs.get(1));
    assertThat(ProcessMetric.PINNED_BYTES.get()).isEqualTo(pinned);
    int domains = Kernel.count("pd");

    InProcess.Pair other = rig.pair(bob);
    long linked = ProcessMetric.PINNED_BYTES.get();
    RingShare share = other.node().share(ring);
    assertThat(ProcessMetric.PINNED_BYTES.get()).isGreaterThanOrEqualTo(linked + CAPACITY);

    List.of(other.client(), other.node(), share).forEach(Quietly::close);
    await().atMost(Rig.PATIENCE).until(() -> Kernel.count("pd") == domains);
    assertThat(ProcessMetric.PINNED_BYTES.get()).isEqualTo(pinned);
  }

  @Test
  void aClosedLinkReadsNothingThoughItsUserStillHasTheRing() throws Exception {
    InProcess.Pair staying = rig.pair(alice);
    Key key = share(staying);
    InProcess.Pair closing = rig.pair(alice);
    Intruder client = intruder(closing.client());
    assertThat(key.readBy(client)).isEqualTo(Rig.bytes(0, 64));

    int queuePairs = Kernel.count("qp");

    closing.node().close();

    await().atMost(Rig.PATIENCE).until(() -> Kernel.count("qp") < queuePairs);
    // Soft-RoCE repeats an unanswered Read for ever, so later ones show that it has had its time.
    client.startRead(key.address, key.key);
    Intruder witness = intruder(staying.client());
    for (int i = 0; i < 100; i++) {
      assertThat(key.readBy(witness)).isEqualTo(Rig.bytes(0, 64));
    }
    assertThat(client.hasBytes()).isFalse();
  }

  @Test
  void aUserGetsNoKeyWithoutTheRightAndLosesItsKeyWithTheRight(@TempDir Path folder)
      throws Exception {
    String user = TestUsers.user("alice", "reader");
    String users = TestUsers.write(folder, "role reader consume prices", user);
    try (TestNode node = TestNode.start("rdma", users, "ringSize=64k");
        RawPeer peer = new RawPeer(node.url(LOGIN))) {
      assertThat(peer.call(subscribe(0, "salaries"))).isInstanceOf(Reply.Failed.class);
      Key key = Key.in(((Reply.Subscribed) peer.call(subscribe(1, "prices"))).descriptor());
      Intruder client = intruder(peer.link());
      assertThat(key.readBy(client)).hasSize(64);

      int domains = Kernel.count("pd");

      TestUsers.write(folder, "role reader consume news", user);

      // The user's and that of its notices. Each goes only after its queue pairs and its memory.
      await().atMost(Rig.PATIENCE).until(() -> Kernel.count("pd") == domains - 2);
      try (RawPeer again = new RawPeer(node.url(LOGIN))) {
        assertThatThrownBy(() -> key.readBy(intruder(again.link()))).hasMessageContaining(REFUSED);
      }
    }
  }

  private static Request subscribe(int consumer, String topic) {
    return new Request.Subscribe(consumer, new Address(Address.Kind.TOPIC, topic), 0, 0);
  }

  private Key share(InProcess.Pair pair) throws IOException {
    return Key.in(rig.own(pair.node().share(ring)).descriptor());
  }

  private static Key lend(InProcess.Pair pair) throws IOException {
    Rig.until(() -> pair.node().offerLarge(ByteBuffer.wrap(Rig.bytes(0, CAPACITY))) > 0);
    MemoryRegion buffer = (MemoryRegion) loansOf(pair).getLast();
    return new Key(buffer.address(), buffer.remoteKey());
  }

  private static Deque<?> loansOf(InProcess.Pair pair) {
    return (Deque<?>) partOf(pair.node(), "rendezvousSender", "out");
  }

  static Intruder intruder(ClientLink link) {
    return new Intruder(
        (QueuePair) partOf(link, "reader", "requests", "pair"),
        (Mailbox) partOf(link, "completions"),
        (MemoryRegion) partOf(link, "rendezvousReader", "landing"));
  }

  private static Object partOf(Link link, String... fields) {
    return assertDoesNotThrow(
        () -> BrokenLinkTest.follow(BrokenLinkTest.follow(link, "wire"), fields));
  }
}
