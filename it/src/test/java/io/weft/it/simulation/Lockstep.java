package io.weft.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.engine.ClientMemory;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.ProducerRoute;
import io.weft.client.engine.SendStream;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.ring.Region;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.broker.Broker;
import io.weft.node.connection.ClientConnection;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.metric.NodeMetric;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A real broker and real engines on the test's thread, with only the faults that a test names. */
final class Lockstep implements Host {
  static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");
  static final Address TOPIC = new Address(Address.Kind.TOPIC, "t");
  static final Address DLQ = new Address(Address.Kind.QUEUE, "DLQ");

  /** How far the node's clock is ahead of the clients'. */
  long skewMillis;

  long heap = 256 << 20;

  /** While this is set, no job of the node runs, so nothing is synced. A restart clears it. */
  boolean isDiskStuck;

  /** What the connections that are made from now on share. */
  ClientMemory memory = new ClientMemory(256 << 20);

  /** What the node says that it has, to the clients that are plugged in from now on. */
  Capabilities capabilities = Capabilities.OWN;

  /** Who the connections that are made from now on are. */
  Caller nextCaller = Caller.IN_PROCESS;

  private final World world = new World(1);
  private final SimulatedDisk disk = new SimulatedDisk(1, 256 << 20);
  private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
  private final List<ClientConnection> peers = new ArrayList<>();
  private final List<Connection> connections = new ArrayList<>();
  private Settings settings;
  private boolean durable;
  private int halves;
  private Broker broker;

  void start(boolean withDisk, String... options) throws IOException {
    world.quiet = true;
    settings = ConnectionUrl.parse("vm://n?segmentSize=64k" + joined(options)).settings();
    durable = withDisk;
    broker = new Broker(settings, this, world.random.nextLong(), durable ? disk : null);
    settle();
  }

  private static String joined(String... options) {
    return options.length == 0 ? "" : "&" + String.join("&", options);
  }

  /** The node's process dies and comes back. Its clients stay away until they are plugged in. */
  void restart() throws IOException {
    connections.forEach(Connection::cut);
    peers.clear();
    jobs.clear();
    isDiskStuck = false;
    disk.revive();
    broker = new Broker(settings, this, world.random.nextLong(), durable ? disk : null);
    settle();
  }

  /** Puts the clients that connect from now on on other hosts than the node. */
  SimulatedPeers linkClients() {
    world.isLinked = true;
    return world.peers;
  }

  SimulatedPaths paths() {
    return world.paths;
  }

  NodeSnapshot.Backlog row(Address address) {
    return broker.snapshot().destinations().stream()
        .filter(each -> each.address().equals(address) && each.subscription().isEmpty())
        .findAny()
        .orElseThrow();
  }

  /** Like {@link #restart}, but what was not synced may be lost too. */
  void cutPower() throws IOException {
    disk.crash();
    restart();
  }

  /** How many batches this run of the node has synced. */
  long syncs() {
    return broker.snapshot().metric(NodeMetric.JOURNAL_SYNCS);
  }

  Connection connect() {
    return connect(Settings.DEFAULTS);
  }

  Connection connect(Settings options) {
    Connection connection = new Connection(options);
    connections.add(connection);
    connection.plugIn();
    return connection;
  }

  /** Runs until nothing moves. */
  void settle() {
    for (int quiet = 0; quiet < 20; quiet++) {
      quiet = step() ? 0 : quiet;
    }
  }

  /** Gives the node's jobs, the node and then each client a turn. Tells whether anything moved. */
  boolean step() {
    world.skip(1);
    broker.scheduler().beginTurn();
    boolean moved = !isDiskStuck && !jobs.isEmpty();
    while (!isDiskStuck && !jobs.isEmpty()) {
      jobs.remove().run();
    }
    for (ClientConnection peer : peers) {
      moved |= peer.poll();
    }
    peers.removeIf(ClientConnection::isClosed);
    moved |= broker.endTurn();
    for (Connection connection : connections) {
      if (!connection.frozen) {
        moved |= !connection.deaf && connection.engine.poll();
        connection.engine.flushAll();
      }
    }
    return moved;
  }

  /** Lets so many seconds pass. */
  void pass(int seconds) {
    for (int half = 0; half < 2 * seconds; half++) {
      passHalfASecond();
    }
  }

  void passHalfASecond() {
    world.skip(Engine.TICK_NANOS);
    connections.stream().filter(each -> !each.frozen).forEach(each -> each.engine.tick());
    if (++halves % 2 == 0) {
      broker.scheduler().beginTurn();
      broker.tick();
    }
    settle();
  }

  /** Runs, without letting time pass, until a condition holds or nothing more happens. */
  boolean reaches(BooleanSupplier condition) {
    for (int round = 0; round < 50 && !condition.getAsBoolean(); round++) {
      settle();
    }
    return condition.getAsBoolean();
  }

  /** The next message, not yet taken, or null. */
  Delivery peek(Inbox inbox) {
    reaches(() -> inbox.peek() != null);
    return inbox.peek();
  }

  /** Acknowledges all that comes, and returns the messages' sequence numbers. */
  List<Long> drain(Inbox inbox) {
    List<Long> numbers = new ArrayList<>();
    for (Delivery next = peek(inbox); next != null; next = peek(inbox)) {
      numbers.add(Envelope.sequence(next.message(), 0));
      inbox.take(next, null).acknowledge();
    }
    return numbers;
  }

  @Override
  public long millis() {
    return world.millis() + skewMillis;
  }

  @Override
  public long maxHeap() {
    return heap;
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    jobs.add(
        () -> {
          try {
            onDone.accept(job.run());
          } catch (IOException e) {
            onFailure.accept(e);
          }
        });
  }

  final class Connection {
    final Engine engine;

    /** While this is set, it reads nothing. */
    boolean deaf;

    /** While this is set, it does nothing unless a test calls it. */
    boolean frozen;

    /** Who it is on its next link. */
    Caller caller = nextCaller;

    private Wire wire;

    Connection(Settings options) {
      engine =
          new Engine(options, world.random.nextLong(), world.wallClock(), world::nanos, memory);
    }

    void plugIn() {
      dial();
      settle();
    }

    /** Makes a new link, on which nothing has moved yet. */
    void dial() {
      deaf = false;
      wire = new Wire(world);
      peers.add(broker.accept(wire.node, caller, () -> {}));
      engine.connect(wire.client, false, capabilities);
    }

    /** Loses the link, and what has not been flushed. */
    void cut() {
      engine.lose(new IOException("cut"));
    }

    /** Ends its process. */
    void kill() {
      wire.client.die(false);
      connections.remove(this);
    }

    void reset() {
      cut();
      settle();
      plugIn();
    }

    Reply call(Request request) throws ClientException {
      PendingCall call = engine.call(request);
      settle();
      return call.get();
    }

    /** A session with an open route to a destination. */
    SendStream session(Address to) throws ClientException {
      SendStream outbox = new SendStream(engine, world.random.nextLong());
      engine.routes().to(to);
      settle();
      return outbox;
    }

    /** Packs a message, and returns its sequence number. */
    long pack(SendStream outbox, Address to, boolean persistent, int flags, int size)
        throws ClientException {
      ProducerRoute route = engine.routes().to(to);
      assertThat(reaches(() -> route.isOpen() && outbox.isReady())).as("room to send").isTrue();
      long sequence = outbox.nextSequence();
      byte[] message =
          new MessageWriter(new Encoder(0), BodyType.BYTES, to)
              .id(outbox.name(), sequence)
              .persistent(persistent)
              .body()
              .putRaw(new byte[size], 0, size)
              .toArray();
      if (outbox.isLarge(size)) {
        int head = message.length - size;
        outbox.sendLarge(
            route, flags, Arrays.copyOf(message, head), ByteBuffer.wrap(message, head, size));
      } else {
        outbox.send(route, flags, out -> out.putRaw(message, 0, message.length));
      }
      return sequence;
    }

    /** Sends persistent messages of these sizes, numbered from 1. */
    void send(Address to, int... sizes) throws ClientException {
      SendStream outbox = session(to);
      for (int size : sizes) {
        pack(outbox, to, true, 0, size);
      }
      outbox.close();
      settle();
    }
  }
}
