package io.weft.it.simulation;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.broker.Broker;
import io.weft.node.connection.ClientConnection;
import io.weft.node.journal.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A node's machine: the real broker, driven in turns as {@code Node} drives it, and its disk. */
final class SimulatedNode {
  private static final int SEGMENT = 64 * 1024;

  private final List<Wire> wires = new ArrayList<>();
  private final List<ClientConnection> peers = new ArrayList<>();
  private final World world;
  private final Settings settings;
  private final SimulatedDisk disk;
  private final long capacity;
  private SimulatedHost host;
  private @Nullable Broker broker;
  private long incarnation;
  private long nextTick;
  private long downUntil;
  private long frozenUntil;
  private long fullUntil;
  private boolean stopping;

  SimulatedNode(World world) {
    this.world = world;
    host = new SimulatedHost(world);
    capacity = world.anyOf(2 << 20, 4 << 20);
    disk = new SimulatedDisk(world.random.nextLong(), capacity);
    settings =
        Settings.DEFAULTS
            .with(NodeSettings.SEGMENT_SIZE, "" + SEGMENT)
            .with(NodeSettings.DISK_LIMIT, "" + world.anyOf(0, 0, 1 << 20))
            .with(NodeSettings.MEMORY_LIMIT, "" + world.anyOf(32 << 10, 128 << 10, 4 << 20))
            .with(NodeSettings.TRANSACTION_LIMIT, "" + world.anyOf(64 << 10, 4 << 20))
            .with(NodeSettings.RING_SIZE, "" + world.anyOf(4096, 64 << 10))
            .with(NodeSettings.MAX_DELIVERY_ATTEMPTS, "" + world.anyOf(-1, -1, 3));
  }

  boolean limitsDeliveries() {
    return settings.get(NodeSettings.MAX_DELIVERY_ATTEMPTS) > 0;
  }

  long incarnation() {
    return incarnation;
  }

  boolean isServing() {
    return broker != null && !stopping;
  }

  Optional<Wire> accept() {
    if (broker == null || stopping) {
      return Optional.empty();
    }
    Wire wire = new Wire(world);
    wires.add(wire);
    peers.add(broker.accept(wire.node, Caller.IN_PROCESS, () -> {}));
    world.note(Event.LINK_MADE, "");
    return Optional.of(wire);
  }

  void freeze(int millis) {
    world.note(Event.NODE_FROZEN, millis);
    frozenUntil = world.millis() + millis;
  }

  void step() throws IOException {
    if (world.millis() < frozenUntil) {
      return;
    }
    if (world.millis() >= fullUntil) {
      disk.setCapacity(capacity);
    }
    if (broker == null) {
      if (world.millis() >= downUntil) {
        start();
      }
      return;
    }
    host.work();
    if (disk.isDown()) {
      crash(Event.NODE_CRASHED_IN_DISK_WORK);
    } else if (!world.oneIn(4)) {
      drive(broker);
    }
  }

  private void drive(Broker running) {
    try {
      if (stopping) {
        shutDown(running);
      } else {
        turn(running);
      }
    } catch (UncheckedIOException e) {
      if (!isFailedSync(e)) {
        throw e;
      }
      world.note(Event.NODE_STOPPED_BY_FAILED_SYNC, "");
      running.abandon();
      stopping = true;
    }
  }

  private static boolean isFailedSync(Exception e) {
    return String.valueOf(e.getMessage()).contains("simulated sync failed");
  }

  private void start() throws IOException {
    if (disk.list().stream().anyMatch(name -> name.endsWith(".pack"))) {
      world.note(Event.STARTED_FROM_COMPACTED_JOURNAL, "");
    }
    if (!world.quiet && incarnation != 0 && world.oneIn(4)) {
      disk.crashAtOperation(world.upTo(100));
    }
    host = new SimulatedHost(world);
    incarnation = world.random.nextLong();
    try {
      broker = new Broker(settings, host, incarnation, disk);
      world.note(Event.NODE_STARTED, "");
    } catch (IOException e) {
      if (!disk.isDown() && !isFailedSync(e)) {
        throw e;
      }
      crash(Event.NODE_CRASHED_IN_RECOVERY);
    }
  }

  private void turn(Broker running) {
    running.scheduler().beginTurn();
    if (world.millis() >= nextTick) {
      nextTick = world.millis() + 1000;
      running.tick();
    }
    host.answer();
    for (ClientConnection peer : peers) {
      if (!world.oneIn(4)) {
        peer.poll();
      }
    }
    peers.removeIf(ClientConnection::isClosed);
    running.endTurn();
  }

  private void shutDown(Broker running) {
    host.answer();
    running.disconnectAll("The node is shutting down");
    running.endTurn();
    if (host.isIdle()) {
      running.close();
      disk.revive();
      goDown(Event.NODE_STOPPED, false);
    }
  }

  void stop() {
    stopping = broker != null;
  }

  void crash() {
    if (broker != null) {
      crash(Event.NODE_CRASHED);
    }
  }

  /** Crashes between two steps of a job, such as a write and its sync. */
  void crashInDiskWork() {
    if (broker != null) {
      disk.crashAtOperation(world.upTo(40));
    }
  }

  /** Mostly the power fails; otherwise only the process dies, and unsynced writes stay unsynced. */
  private void crash(Event how) {
    boolean powerCut = !world.oneIn(4);
    if (powerCut) {
      disk.crash();
    } else {
      disk.revive();
    }
    goDown(how, powerCut && world.oneIn(3));
  }

  private void goDown(Event how, boolean silently) {
    world.note(how, "");
    wires.forEach(wire -> wire.isOrphaned = !wire.node.isClosed());
    wires.forEach(wire -> wire.node.vanish(silently));
    wires.clear();
    peers.clear();
    broker = null;
    stopping = false;
    downUntil = world.millis() + world.upTo(500);
  }

  /** Something else takes all the disk's free space, or nearly, for a while. */
  void fillDisk() {
    if (world.millis() >= fullUntil) {
      world.note(Event.DISK_FILLED, "");
      disk.setCapacity(Math.min(capacity, disk.usedBytes() + world.upTo(SEGMENT) - 1));
      fullUntil = world.millis() + world.between(500, 4000);
    }
  }

  void failNextSync() {
    disk.failNextSync();
  }

  void slowDisk() {
    world.note(Event.DISK_SLOWED, "");
    host.stick(world.upTo(4000));
  }

  /** The bytes on the disk, if they are more than the journal's reserve and two segments. */
  OptionalLong wastedSpace() {
    long limit = settings.get(NodeSettings.DISK_LIMIT);
    long reserve = (limit == 0 ? capacity : limit) / 8;
    return disk.usedBytes() > reserve + 2 * SEGMENT
        ? OptionalLong.of(disk.usedBytes())
        : OptionalLong.empty();
  }
}
