package io.weft.core.multiplex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.multiplex.ClientMultiplexer.ClientSublink;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Sleeper;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Both ends of a shared link, with one thread that plays all threads in a seeded order. */
class MultiplexerTest implements NodeMultiplexer.Owner {
  private static final int SERVED = 4;
  private static final long BUDGET = 32 << 20;

  private final Sleeper sleeper = new Sleeper();
  private final SublinkBudget budget = new SublinkBudget(BUDGET);
  private final List<NodeLink> taken = new ArrayList<>();
  private Random random;
  private SteppedLink wire;
  private ClientMultiplexer client;
  private NodeMultiplexer node;
  private boolean isClientAwake = true;
  private boolean isTendingDue;
  private int ends;

  MultiplexerTest() throws IOException {}

  @Override
  public Consumer<NodeLink> takerFor(int partition) {
    return partition < SERVED ? taken::add : null;
  }

  @Override
  public void onEnded() {
    ends++;
  }

  private void connect(long seed, int capacity) {
    random = new Random(seed);
    wire = SteppedLink.pair(capacity, random);
    Bell ofClient = sleeper.newBell(() -> isClientAwake = true);
    wire.attach(ofClient);
    client = new ClientMultiplexer(wire, ofClient, budget);
    node =
        new NodeMultiplexer(wire.peer(), sleeper.newBell(() -> isTendingDue = true), budget, this);
    taken.add(node.openFirst());
    node.attach();
  }

  @AfterEach
  void closeSleeper() {
    sleeper.close();
  }

  /** Opens a sublink while the first is idle. */
  private ClientSublink open(int partition) throws IOException {
    ClientSublink sublink = client.open(partition);
    while (!sublink.isOpen() && !sublink.isRefused()) {
      node.tend();
      client.first().poll(ByteBuffer.allocate(0));
    }
    return sublink;
  }

  /** Sends a stream of bytes and checks the one that comes back, as a connection's end would. */
  private final class User {
    final Link link;
    final ByteBuffer sending;
    final ByteBuffer received;
    User peer;
    boolean isAwake = true;
    boolean reads = true;

    User(Link link, int length, int peersLength) {
      this.link = link;
      sending = ByteBuffer.allocate(length).limit(0);
      random.nextBytes(sending.array());
      received = ByteBuffer.allocate(peersLength);
    }

    boolean step() throws IOException {
      int room = reads ? Math.min(received.remaining(), size()) : 0;
      int count = link.poll(received.slice(received.position(), room));
      received.position(received.position() + count);
      if (!sending.hasRemaining()) {
        sending.limit(Math.min(sending.capacity(), sending.position() + size()));
      }
      return count + (random.nextBoolean() ? link.offer(sending) : link.offerLarge(sending)) > 0;
    }

    int size() {
      return 1 + random.nextInt(1 << random.nextInt(8, 18));
    }

    void arm() throws IOException {
      if (reads) {
        link.arm(sending.hasRemaining());
      } else {
        link.armForCredit();
      }
    }

    void assertHasAll() {
      assertThat(received.remaining()).as("bytes that never came").isZero();
      assertThat(received.rewind().mismatch(ByteBuffer.wrap(peer.sending.array()))).isEqualTo(-1);
      received.position(received.limit());
    }
  }

  private final List<User> clients = new ArrayList<>();
  private final List<User> partitions = new ArrayList<>();

  private void addUsers(int longest) throws IOException {
    for (int i = 0; i < SERVED; i++) {
      int up = longest / 2 + random.nextInt(longest / 2);
      int down = random.nextInt(longest);
      User ofClient = new User(i == 0 ? client.first() : open(i), up, down);
      User ofNode = new User(taken.get(i), down, up);
      ofNode.link.attach(sleeper.newBell(() -> ofNode.isAwake = true));
      ofClient.peer = ofNode;
      ofNode.peer = ofClient;
      clients.add(ofClient);
      partitions.add(ofNode);
    }
  }

  /** Runs until everybody sleeps. Only bells wake them, so a lost wake-up leaves bytes behind. */
  private void run(List<User> running) throws IOException {
    while (sleeper.runTasks() > 0
        || isClientAwake
        || isTendingDue
        || running.stream().anyMatch(each -> each.isAwake)) {
      int turn = random.nextInt(running.size() + 2);
      if (turn < running.size()) {
        turnOf(running.get(turn));
      } else if (turn == running.size() && isClientAwake) {
        turnOfClient();
      } else if (isTendingDue) {
        isTendingDue = !node.tend();
      }
      if (random.nextInt(200) == 0) {
        (random.nextBoolean() ? client : node).trim();
      }
    }
  }

  private void turnOf(User partition) throws IOException {
    if (partition.isAwake) {
      partition.link.disarm();
      if (!partition.step()) {
        partition.arm();
        partition.isAwake = partition.step();
      }
    }
  }

  private void turnOfClient() throws IOException {
    clients.forEach(each -> each.link.disarm());
    if (!stepClients()) {
      for (User each : clients) {
        each.arm();
      }
      isClientAwake = stepClients();
    }
  }

  private boolean stepClients() throws IOException {
    boolean moved = false;
    for (User each : clients) {
      moved |= each.step();
    }
    return moved;
  }

  static IntStream seeds() {
    return IntStream.range(0, 30);
  }

  private void connectWithUsers(int seed) throws IOException {
    int capacity = List.of(100, 5000, 300_000).get(seed % 3);
    connect(seed, capacity);
    addUsers(Math.min(600_000, 500 * capacity));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachSublinksBytesArriveInOrderAndNoWakeUpIsLost(int seed) throws IOException {
    connectWithUsers(seed);
    run(partitions);
    clients.forEach(User::assertHasAll);
    partitions.forEach(User::assertHasAll);

    partitions.forEach(each -> each.link.close());
    clients.forEach(each -> each.link.close());
    assertThat(List.of(wire.isClosed, wire.peer().isClosed)).containsOnly(true);
    assertThat(budget.free()).isEqualTo(BUDGET);
    assertThat(ends).isOne();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aPartitionThatIsStuckOrLeavesItsBytesUnreadHoldsUpNoOther(int seed) throws IOException {
    connectWithUsers(seed);
    turnOf(partitions.get(0));
    partitions.get(1).reads = false;
    run(partitions.subList(1, SERVED));
    clients.subList(1, SERVED).forEach(User::assertHasAll);
    partitions.subList(2, SERVED).forEach(User::assertHasAll);

    partitions.get(1).reads = true;
    partitions.get(1).isAwake = true;
    run(partitions);
    clients.forEach(User::assertHasAll);
    partitions.forEach(User::assertHasAll);
  }

  @Test
  void idleSublinksGiveTheirMemoryBack() throws IOException {
    connectWithUsers(2);
    run(partitions);
    for (int i = 0; i < 3; i++) {
      client.trim();
      node.trim();
      run(partitions);
    }
    assertThat(budget.free()).isEqualTo(BUDGET);
  }

  @Test
  void aSublinkThatSendsWithoutPauseLeavesTheOthersTheirTurnsOnAFullLink() throws IOException {
    connect(1, 100);
    Link other = open(1);
    ByteBuffer flood = ByteBuffer.allocate(ReceiveWindow.SMALLEST);
    client.first().offer(flood.limit(1000));

    assertThat(client.first().offer(flood.limit(2000))).isZero();
    assertThat(other.offer(ByteBuffer.allocate(10))).isEqualTo(10);
  }

  @Test
  void aSublinkThatIsRefusedOrClosedEndsAloneAndAfterItsBytes() throws IOException {
    connect(1, 5000);
    assertThat(open(SERVED).isRefused()).isTrue();
    Link leaving = open(1);
    taken.get(1).offer(ByteBuffer.wrap(new byte[] {7}));
    taken.get(1).close();
    ByteBuffer read = ByteBuffer.allocate(2);

    assertThatThrownBy(() -> pollForEver(leaving, read)).isInstanceOf(EOFException.class);
    assertThat(read.flip()).isEqualTo(ByteBuffer.wrap(new byte[] {7}));
    assertThatIOException().isThrownBy(() -> leaving.offer(ByteBuffer.allocate(1)));
    leaving.close();
    assertThat(open(1).isOpen()).isTrue();
    assertThat(ends).isZero();
  }

  private static void pollForEver(Link link, ByteBuffer into) throws IOException {
    for (int i = 0; i < 100_000; i++) {
      link.poll(into);
    }
  }

  private void assertEndsTheLink(String reason, IntStream frames, SublinkFrame kind, int value) {
    connect(1, 100_000);
    assertThatIOException()
        .isThrownBy(
            () -> {
              for (int id : frames.toArray()) {
                wire.offer(ByteBuffer.allocate(Long.BYTES).putLong(0, kind.header(id, value)));
              }
              pollForEver(taken.get(0), ByteBuffer.allocate(1));
            })
        .withMessageContaining(reason);
    assertThat(wire.peer().isClosed).isTrue();
    taken.clear();
  }

  @Test
  void aClientThatBreaksTheRulesLosesItsLink() {
    assertEndsTheLink("more credit", IntStream.of(0), SublinkFrame.DATA, 8193);
    assertEndsTheLink("more credit", IntStream.of(0), SublinkFrame.UNUSED_CREDIT, 8193);
    assertEndsTheLink("any window", IntStream.of(0), SublinkFrame.CREDIT, 1 << 20);
    assertEndsTheLink("twice", IntStream.of(0), SublinkFrame.OPEN, 1);
    assertEndsTheLink("too many", IntStream.range(1, 2000), SublinkFrame.OPEN, 1);
    assertEndsTheLink("unknown kind", IntStream.of(0), SublinkFrame.DATA, 0x7F000000);
  }

  @Test
  void soDoesOneThatAsksOnAndOnAndReadsNoAnswer() throws IOException {
    connect(1, 5000);
    ByteBuffer open = ByteBuffer.allocate(Long.BYTES).putLong(0, SublinkFrame.OPEN.header(1, 99));
    for (int i = 0; i < 100_000 && ends == 0; i++) {
      wire.poll(ByteBuffer.allocate(0));
      wire.offer(open.clear());
      node.tend();
    }
    assertThatIOException()
        .isThrownBy(() -> taken.get(0).poll(ByteBuffer.allocate(1)))
        .withMessageContaining("does not read");
    assertThat(budget.free()).isEqualTo(BUDGET);
  }

  @Test
  void aPinnedRingOutlastsItsSublinkWhileTheClientMayStillReadIt() throws Exception {
    connect(1, 5000);
    Link subscriber = open(1);
    AtomicBoolean hasClientClosed = new AtomicBoolean();
    AtomicBoolean wasInTime = new AtomicBoolean();
    wire.peer().nextShare = new Pinned(() -> wasInTime.set(hasClientClosed.get()));
    Thread worker = new Thread(taken.get(1).share(null)::close);
    long closedAt = System.nanoTime();
    taken.get(1).close();
    worker.start();
    worker.join(50);

    hasClientClosed.set(true);
    boolean isLate = System.nanoTime() - closedAt > 400_000_000;
    subscriber.close();
    node.tend();
    worker.join();
    assertThat(wasInTime.get() || isLate).isTrue();
  }

  private record Pinned(Runnable onClose) implements RingShare {
    @Override
    public byte[] descriptor() {
      return new byte[0];
    }

    @Override
    public Announcer announcer() {
      return null;
    }

    @Override
    public boolean isPinned() {
      return true;
    }

    @Override
    public void close() {
      onClose.run();
    }
  }
}
