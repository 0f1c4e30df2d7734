package io.weft.it.simulation;

import io.weft.core.message.Address;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** All that the clients see as one node. */
final class SimulatedNode {
  static final int MOST_PARTITIONS = 4;
  static final Address DEAD_LETTERS = new Address(Address.Kind.QUEUE, "DLQ");

  final List<SimulatedPartition> partitions = new ArrayList<>();
  final boolean isReplicated;
  final World world;
  final Settings settings;
  final SimulatedCalls calls;

  /** Whether it has several partitions, or soon will. */
  final boolean isPartitioned;

  private final int count;
  private long nextAdded;

  SimulatedNode(World world, boolean isPartitioned, boolean isReplicated) throws IOException {
    this.isPartitioned = isPartitioned;
    count = isPartitioned ? world.between(2, MOST_PARTITIONS) : 1;
    this.world = world;
    this.isReplicated = isReplicated;
    settings =
        Settings.DEFAULTS
            .with(NodeSettings.SEGMENT_SIZE, "" + Machine.SEGMENT)
            .with(NodeSettings.DISK_LIMIT, "" + world.anyOf(0, 0, 1 << 20))
            .with(NodeSettings.MEMORY_LIMIT, "" + world.anyOf(32 << 10, 128 << 10, 4 << 20))
            .with(NodeSettings.TRANSACTION_LIMIT, "" + world.anyOf(64 << 10, 4 << 20))
            .with(NodeSettings.RING_SIZE, "" + world.anyOf(4096, 64 << 10))
            .with(NodeSettings.MAX_DELIVERY_ATTEMPTS, "" + world.anyOf(-1, -1, 3));
    calls = new SimulatedCalls(world, partitions);
    int atFirst = world.oneIn(4) ? world.between(1, count) : count;
    while (partitions.size() < atFirst) {
      partitions.add(new SimulatedPartition(this, partitions.size()));
    }
    nextAdded = world.millis() + world.upTo(1000);
  }

  boolean limitsDeliveries() {
    return settings.get(NodeSettings.MAX_DELIVERY_ATTEMPTS) > 0;
  }

  /** Whether no restart can have lost a message that was only in memory. */
  boolean hasKept(Sent message) {
    return partitions.get(message.partition()).incarnation() == message.run()
        && hasKeptInTransit(message, message.to())
        && (!limitsDeliveries() || hasKeptInTransit(message, DEAD_LETTERS));
  }

  private boolean hasKeptInTransit(Sent message, Address to) {
    int home = world.homes.getOrDefault(to, message.partition());
    return home == message.partition() || partitions.get(home).startedAt() <= message.time();
  }

  boolean isServing() {
    return partitions.stream().allMatch(SimulatedPartition::isServing);
  }

  Optional<Wire> accept(int partition) {
    return partitions.get(partition).anyServing().map(BrokerRun::accept);
  }

  SimulatedPartition anyPartition() {
    return world.anyOf(partitions);
  }

  void step() throws IOException {
    if (partitions.size() < count && world.millis() >= nextAdded) {
      world.note(Event.PARTITION_ADDED, partitions.size());
      partitions.add(new SimulatedPartition(this, partitions.size()));
      nextAdded = world.millis() + world.upTo(1000);
    }
    calls.step();
    for (SimulatedPartition partition : partitions) {
      partition.step();
    }
  }

  Optional<String> unfinished() {
    return partitions.stream().flatMap(partition -> partition.unfinished().stream()).findFirst();
  }
}
