package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.weft.core.hello.DialRound;
import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.hello.KnownGroup;
import io.weft.core.hello.NotLeaderReason;
import io.weft.core.protocol.Partitioning;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Quietly;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.node.EmbeddedNodes;
import io.weft.node.access.Users;
import io.weft.node.hello.Entrance;
import io.weft.node.hello.GroupDirectory;
import io.weft.node.hello.HandshakeListener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A hello leads to the partition that it names, through a port that all of them share. */
class PartitionHelloTest {
  private static final Settings PATIENT =
      Port.settings("connectTimeout=" + TestNode.PATIENCE_MILLIS);

  @TempDir Path folder;
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();

  private record Arrival(String entrance, NodeLink link) {}

  /** A group whose leader is known to clients by one address, and to its replicas by another. */
  private record Group(long identity, String advertised, Endpoint leadersPort)
      implements GroupDirectory {
    @Override
    public List<String> clientAddresses() {
      return List.of();
    }

    @Override
    public NotLeaderReason notLeaderReason() {
      return new NotLeaderReason("another leads", true, advertised, List.of());
    }
  }

  @AfterEach
  void closeAll() {
    System.clearProperty("weft.moveTo");
    opened.forEach(Quietly::close);
  }

  private <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  private static DialState wanting(int partition) {
    DialState state = new DialState(DialState.Purpose.USE);
    state.want(partition);
    return state;
  }

  private Partitioning reached(ClientLink link) throws IOException {
    return own(new RawPeer(link, false)).partitioning();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void aNodeGivesThePartitionThatIsNamedAndOtherwiseTheFirst(String scheme) throws IOException {
    TestNode node = own(TestNode.start(scheme, "partitions=3"));
    Endpoint port = new Endpoint(scheme, "127.0.0.1", node.port());
    Partitioning unnamed = reached(Dialer.dial(port, PATIENT));
    assertThat(unnamed.partition()).isZero();
    assertThat(unnamed.identity()).isNotZero();

    assertThat(reached(Dialer.dial(port, PATIENT, wanting(Partitioning.ANY)))).isEqualTo(unnamed);
    for (int partition = 0; partition < 3; partition++) {
      assertThat(reached(Dialer.dial(port, PATIENT, wanting(partition))))
          .isEqualTo(new Partitioning(partition, 3, unnamed.identity()));
    }
    for (int absent : new int[] {3, -2, Integer.MAX_VALUE}) {
      assertThatIOException()
          .isThrownBy(() -> Dialer.dial(port, PATIENT, wanting(absent)))
          .withMessageEndingWith("no partition " + absent + ", since its setting partitions is 3.");
    }
  }

  @Test
  void soDoesAnEmbeddedNode() throws IOException {
    Embedder.Lease lease =
        own(new EmbeddedNodes().lease("partition-hello", Port.settings("partitions=2")));
    lease.discardOnStop();
    assertThat(reached(lease.connect()).partition()).isZero();
    assertThat(reached(lease.connect(1)).partition()).isOne();
    assertThatIOException()
        .isThrownBy(() -> lease.connect(2))
        .withMessageContaining("no partition 2");
  }

  private HandshakeListener listener(String... settings) throws IOException {
    return own(
        new HandshakeListener(
            new InetSocketAddress("127.0.0.1", 0), Port.settings(settings), Users.NONE));
  }

  private Entrance entrance(String name) {
    return new Entrance((link, caller) -> arrivals.add(new Arrival(name, own(link))));
  }

  private static Endpoint endpoint(String scheme, HandshakeListener listener) {
    return new Endpoint(scheme, "127.0.0.1", listener.address().getPort());
  }

  private static Group ledBy(HandshakeListener leader, long identity) {
    Endpoint port = endpoint("tcp", leader);
    return new Group(identity, port.hostAndPort(), port);
  }

  private Arrival nextArrival() throws InterruptedException {
    return arrivals.poll(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Dials as a client whose URL names only this port, and gives the entrance that it came to. */
  private String arriveBy(HandshakeListener port, int partition) throws InterruptedException {
    List<Endpoint> url = List.of(endpoint("tcp", port));
    DialRound round =
        new DialRound(
            url, KnownGroup.behind(url), PATIENT, wanting(partition), TestNode.PATIENCE_MILLIS);
    round.relayAtOnce();
    ClientLink link = round.run();
    assertThat(link).as(() -> round.misses().toString()).isNotNull();
    own(link);
    return nextArrival().entrance();
  }

  @Test
  void eachPartitionIsReferredOrRelayedToItsOwnLeaderAsTheLeadMoves() throws Exception {
    HandshakeListener a = listener();
    HandshakeListener b = listener();
    a.serve(0, entrance("0 at a"), ledBy(a, 7));
    b.refer(0, ledBy(a, 7), null);
    a.refer(1, ledBy(b, 8), entrance("metrics of 1 at a"));
    Entrance deposed = entrance("1 at b");
    b.serve(1, deposed, ledBy(a, 8));
    a.start();
    b.start();
    assertThat(arriveBy(a, 1)).isEqualTo("1 at b");
    assertThat(arriveBy(b, 0)).isEqualTo("0 at a");
    assertThat(arriveBy(b, Partitioning.ANY)).isEqualTo("1 at b");

    HandshakeListener gone = listener();
    gone.close();
    a.refer(1, new Group(8, endpoint("tcp", gone).hostAndPort(), endpoint("tcp", b)), null);
    assertThat(arriveBy(a, 1)).as("relayed").isEqualTo("1 at b");

    a.serve(1, entrance("1 at a"), ledBy(a, 8));
    deposed.withdraw();
    assertThat(arriveBy(b, 1)).isEqualTo("1 at a");
    assertThat(arriveBy(b, Partitioning.ANY)).isEqualTo("0 at a");
  }

  private Socket proposeTcp(HandshakeListener port, int partition) throws IOException {
    Socket socket = own(new Socket("127.0.0.1", port.address().getPort()));
    socket.setSoTimeout((int) TestNode.PATIENCE_MILLIS);
    HelloBytes.greet(socket);
    socket.getOutputStream().write(HelloBytes.step(19, new byte[] {(byte) partition, 0, 0, 0}));
    socket.getOutputStream().write(HelloBytes.propose("tcp"));
    return socket;
  }

  @Test
  void anEntranceThatIsWithdrawnEndsOnlyItsOwnHellos() throws Exception {
    HandshakeListener port = listener();
    Entrance leaving = entrance("leaving");
    port.serve(0, entrance("staying"), null);
    port.serve(1, leaving, null);
    port.start();
    Socket toStaying = proposeTcp(port, 0);
    Socket toLeaving = proposeTcp(port, 1);
    assertThat(HelloBytes.readStep(toStaying)).startsWith(HandshakeMessage.OFFER);
    assertThat(HelloBytes.readStep(toLeaving)).startsWith(HandshakeMessage.OFFER);
    assertThat(HelloBytes.readStep(proposeTcp(port, 5))).containsExactly(20, 2, 0, 0, 0);

    leaving.withdraw();
    assertThat(toLeaving.getInputStream().read()).isEqualTo(-1);
    assertThat(HelloBytes.readStep(proposeTcp(port, 1))).startsWith(HandshakeMessage.REFUSAL);
    toStaying.getOutputStream().write(HelloBytes.CONFIRM);
    assertThat(nextArrival().entrance()).isEqualTo("staying");
  }

  @Test
  void aLinkThatMovesStaysWithItsPartition() throws Exception {
    System.setProperty("weft.moveTo", "shm");
    Path later = Files.createFile(folder.resolve("later"));
    HandshakeListener port = listener("shmFolder=" + later);
    port.serve(0, entrance("first"), null);
    port.serve(1, entrance("second"), null);
    port.start();
    DialState state = wanting(1);
    try (LinkEnd<ClientLink> client =
            new LinkEnd<>(Dialer.dial(endpoint("weft", port), PATIENT, state));
        LinkEnd<NodeLink> node = new LinkEnd<>(nextArrival().link())) {
      Files.delete(later);
      state.moveTicket().redeem(PATIENT);
      client.tend();
      client.send(new byte[] {7});

      assertThat(node.receive(1)).containsExactly(7);
      assertThat(state.moveTicket().link().canMove()).isFalse();
      assertThat(arrivals).isEmpty();
    }
  }
}
