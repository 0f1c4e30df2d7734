package io.weft.it.simulation;

import io.weft.core.settings.Settings;
import io.weft.node.journal.LogPosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One partition: a machine of its own, or three replicas. */
final class SimulatedPartition {
  final SimulatedNode node;
  final int number;
  final World world;
  final Settings settings;
  final long capacity;

  private final List<Machine> machines = new ArrayList<>();
  private final List<ReplicaMachine> replicas = new ArrayList<>();

  /** The broker that started last, which may have ended. */
  private @Nullable BrokerRun latest;

  private long startedAt;

  SimulatedPartition(SimulatedNode node, int number) throws IOException {
    this.node = node;
    world = node.world;
    settings = node.settings;
    this.number = number;
    capacity = world.anyOf(2 << 20, 4 << 20);
    if (node.isReplicated) {
      long diskSeed = world.random.nextLong();
      List<RaftModel> group = new ArrayList<>();
      while (replicas.size() < 3) {
        replicas.add(new ReplicaMachine(this, diskSeed, group));
      }
      machines.addAll(replicas);
    } else {
      machines.add(new SingleMachine(this));
    }
  }

  void step() throws IOException {
    for (Machine machine : machines) {
      machine.step();
    }
  }

  void onStarted(BrokerRun run) {
    if (latest != null && latest.isServing()) {
      world.note(Event.LEADER_DEPOSED_UNAWARES, this);
    }
    latest = run;
    startedAt = world.millis();
  }

  long incarnation() {
    return latest.broker.incarnation();
  }

  /** When its latest broker started. */
  long startedAt() {
    return startedAt;
  }

  /** Any broker that believes that it leads. */
  Optional<BrokerRun> anyServing() {
    List<BrokerRun> serving =
        machines.stream()
            .map(machine -> machine.run)
            .filter(run -> run != null && run.isServing())
            .toList();
    return serving.isEmpty() ? Optional.empty() : Optional.of(world.anyOf(serving));
  }

  /** The machine for a fault, which among replicas is more often the leader than not. */
  Machine victim() {
    return replicas.isEmpty() ? machines.get(0) : anyReplica();
  }

  ReplicaMachine anyReplica() {
    return replicas.stream()
        .filter(each -> each.run != null && world.oneIn(2))
        .findFirst()
        .orElseGet(() -> world.anyOf(replicas));
  }

  void cutAllPower() {
    if (replicas.size() > 1 && replicas.stream().allMatch(Machine::isUp)) {
      world.note(Event.ALL_REPLICAS_LOST_POWER, this);
    }
    machines.stream().filter(Machine::isUp).forEach(each -> each.goDown(Event.NODE_CRASHED, true));
  }

  /** The bytes that a majority of the replicas has room for. */
  long groupRoom() {
    return replicas.stream().mapToLong(ReplicaMachine::room).sorted().toArray()[1];
  }

  boolean isServing() {
    return latest != null && latest.isServing();
  }

  /** What is still not as it should be at rest, if anything. */
  Optional<String> unfinished() {
    try {
      if (!replicas.isEmpty() && !compareReplicas()) {
        return Optional.of("a replica of " + this + " is behind");
      }
    } catch (IOException e) {
      // The machine's next step tells a late fault from a damaged journal.
      return Optional.of(e.toString());
    }
    if (latest.broker.snapshot().destinations().stream()
        .anyMatch(each -> each.location().inTransit() > 0)) {
      return Optional.of(this + " has messages in transit");
    }
    return machines.stream().flatMap(machine -> machine.wastedSpace().stream()).findFirst();
  }

  /** Checks that the journals agree, or returns false if they are not at one position. */
  private boolean compareReplicas() throws IOException {
    LogPosition position = replicas.get(0).restingPosition();
    if (position == null
        || !replicas.stream().allMatch(each -> position.equals(each.restingPosition()))) {
      return false;
    }
    Map<Long, Integer> held = replicas.get(0).held();
    for (ReplicaMachine other : replicas.subList(1, replicas.size())) {
      world.check(other.held().equals(held), "The replicas' journals differ", other);
    }
    return true;
  }

  @Override
  public String toString() {
    return "partition " + number;
  }
}
