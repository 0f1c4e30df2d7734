package io.weft.it.simulation;

import io.weft.node.access.Caller;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.connection.ClientConnection;
import io.weft.node.journal.EntryStore;
import io.weft.node.policy.PolicyFile;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One life of a real broker, driven in turns as {@code Node} drives it, and its links. */
final class BrokerRun {
  final Broker broker;
  final SimulatedHost host;

  private final List<Wire> wires = new ArrayList<>();
  private final List<ClientConnection> peers = new ArrayList<>();
  private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
  private final SimulatedCalls.View calls;
  private final World world;
  private long nextTick;
  private boolean isStopping;

  /** Replays the entries. */
  BrokerRun(SimulatedPartition partition, EntryStore.Source entries, @Nullable ReplicaGroup group)
      throws IOException {
    world = partition.world;
    host = new SimulatedHost(world, partition.node.isPartitioned);
    calls = partition.node.calls.new View(partition.number, this::atNextTurn);
    broker =
        new Broker(
            partition.settings,
            new PolicyFile(partition.settings, AuditLog.NONE),
            AuditLog.NONE,
            host,
            world.random.nextLong(),
            world.commits.watch(entries),
            group,
            calls);
    world.note(Event.NODE_STARTED, partition);
    partition.onStarted(this);
  }

  boolean isServing() {
    return !isStopping;
  }

  void atNextTurn(Runnable task) {
    tasks.add(task);
  }

  Wire accept() {
    Wire wire = new Wire(world);
    wires.add(wire);
    peers.add(broker.accept(wire.node, Caller.IN_PROCESS, () -> {}));
    world.note(Event.LINK_MADE, "");
    return wire;
  }

  /** Takes a turn, and tells whether the broker has now closed. */
  boolean turn() {
    if (isStopping) {
      return windDown();
    }
    broker.scheduler().beginTurn();
    if (world.millis() >= nextTick) {
      nextTick = world.millis() + 1000;
      broker.tick();
    }
    host.answer();
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
    calls.expire(false);
    for (ClientConnection peer : peers) {
      if (!world.oneIn(4)) {
        peer.poll();
      }
    }
    peers.removeIf(ClientConnection::isClosed);
    broker.endTurn();
    return false;
  }

  private boolean windDown() {
    host.answer();
    calls.expire(true);
    broker.disconnectAll("The node is shutting down");
    broker.endTurn();
    if (!host.isIdle()) {
      return false;
    }
    broker.close();
    vanish(false);
    return true;
  }

  /** Begins a clean stop. */
  void stop() {
    isStopping = true;
  }

  /** Ends at once, which the clients may not notice. */
  void vanish(boolean silently) {
    isStopping = true;
    wires.forEach(wire -> wire.isOrphaned = !wire.node.isClosed());
    wires.forEach(wire -> wire.node.vanish(silently));
    wires.clear();
  }
}
