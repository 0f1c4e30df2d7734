package io.weft.it.simulation;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** All that the clients see as one node. */
final class SimulatedNode {
  final List<SimulatedPartition> partitions = new ArrayList<>();
  final boolean isReplicated;
  final World world;
  final Settings settings;
  final SimulatedCalls calls;

  /** The partition of the queue of dead letters, once a client has found it. */
  int ofDeadLetters;

  SimulatedNode(World world, int count, boolean isReplicated) throws IOException {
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
    while (partitions.size() < count) {
      partitions.add(new SimulatedPartition(this, partitions.size()));
    }
  }

  boolean limitsDeliveries() {
    return settings.get(NodeSettings.MAX_DELIVERY_ATTEMPTS) > 0;
  }

  /** Whether no restart can have lost a message that was only in memory. */
  boolean hasKept(Sent message) {
    return partitions.get(message.partition()).incarnation() == message.run()
        && (!limitsDeliveries() || partitions.get(ofDeadLetters).startedAt() <= message.time());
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
    calls.step();
    for (SimulatedPartition partition : partitions) {
      partition.step();
    }
  }

  Optional<String> unfinished() {
    return partitions.stream().flatMap(partition -> partition.unfinished().stream()).findFirst();
  }
}
