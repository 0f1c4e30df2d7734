package io.weft.it.simulation;

import io.weft.core.settings.NodeSettings;
import io.weft.node.journal.Disk;
import io.weft.node.journal.SimulatedDisk;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A disk and the process that keeps one partition's journal on it, with the faults of both. */
abstract class Machine {
  static final int SEGMENT = 64 * 1024;

  final SimulatedPartition partition;
  final World world;
  final SimulatedDisk disk;

  /** Null while the process is down, and on a follower. */
  @Nullable BrokerRun run;

  private boolean isUp;
  private boolean hasStarted;
  private long downUntil;
  private long frozenUntil;
  private long fullUntil;
  private long tornBytes;

  Machine(SimulatedPartition partition, long diskSeed) {
    this.partition = partition;
    world = partition.world;
    disk = new SimulatedDisk(diskSeed, partition.capacity);
  }

  /** Recovers what the disk holds. */
  abstract void start() throws IOException;

  /** Gives each of the process's threads a chance to run. */
  abstract void work() throws IOException;

  /** Begins a clean restart. */
  abstract void stop();

  /** The threads that write the journal, or null while the process is down. */
  abstract @Nullable SimulatedHost journalHost();

  /** The process has ended. */
  void onDown(boolean isPowerCut) {}

  final boolean isUp() {
    return isUp;
  }

  final boolean isRunning() {
    return isUp && world.millis() >= frozenUntil;
  }

  final void step() throws IOException {
    if (world.millis() < frozenUntil) {
      return;
    }
    if (world.millis() >= fullUntil) {
      disk.setCapacity(partition.capacity);
    }
    if (isUp) {
      work();
    } else if (world.millis() >= downUntil) {
      boot();
    }
  }

  private void boot() throws IOException {
    if (disk.list().stream().anyMatch(name -> name.endsWith(".pack"))) {
      world.note(Event.STARTED_FROM_COMPACTED_JOURNAL, this);
    }
    if (!world.quiet && hasStarted && world.oneIn(4)) {
      disk.crashAtOperation(world.upTo(100));
    }
    hasStarted = true;
    try {
      start();
      tornBytes = tornBytes();
      isUp = true;
    } catch (IOException e) {
      if (!disk.isDown() && !isFailedSync(e)) {
        throw e;
      }
      crash(Event.NODE_CRASHED_IN_RECOVERY);
    }
  }

  /** What recoveries have cut off the journal, and set aside for an operator to delete. */
  private long tornBytes() throws IOException {
    long bytes = 0;
    for (String name : disk.list()) {
      if (name.startsWith("journal.cut-")) {
        try (Disk.Handle file = disk.open(name)) {
          bytes += file.size();
        }
      }
    }
    return bytes;
  }

  static boolean isFailedSync(Exception e) {
    return String.valueOf(e.getMessage()).contains("simulated sync failed");
  }

  final void freeze(int millis) {
    world.note(Event.NODE_FROZEN, this + " for " + millis);
    frozenUntil = world.millis() + millis;
  }

  final void crash() {
    if (isUp) {
      crash(Event.NODE_CRASHED);
    }
  }

  /** Crashes between two steps of a job, such as a write and its sync. */
  final void crashInDiskWork() {
    if (isUp) {
      disk.crashAtOperation(world.upTo(40));
    }
  }

  /** Mostly the power fails; otherwise only the process dies, and unsynced writes stay unsynced. */
  final void crash(Event how) {
    goDown(how, !world.oneIn(4));
  }

  final void goDown(Event how, boolean isPowerCut) {
    world.note(how, this);
    if (isPowerCut) {
      disk.crash();
    } else {
      disk.revive();
    }
    onDown(isPowerCut);
    if (run != null) {
      run.vanish(isPowerCut && world.oneIn(3));
    }
    run = null;
    isUp = false;
    downUntil = world.millis() + world.upTo(500);
  }

  /** Something else takes all the disk's free space, or nearly, for a while. */
  final void fillDisk() {
    if (world.millis() >= fullUntil) {
      world.note(Event.DISK_FILLED, this);
      disk.setCapacity(Math.min(partition.capacity, disk.usedBytes() + world.upTo(SEGMENT) - 1));
      fullUntil = world.millis() + world.between(500, 4000);
    }
  }

  final void failNextSync() {
    disk.failNextSync();
  }

  final void slowDisk() {
    SimulatedHost host = journalHost();
    if (host != null) {
      world.note(Event.DISK_SLOWED, this);
      host.stick(world.upTo(4000));
    }
  }

  /** Says so if the disk holds more than the journal's reserve and two segments. */
  final Optional<String> wastedSpace() {
    long limit = partition.settings.get(NodeSettings.DISK_LIMIT);
    long reserve = (limit == 0 ? partition.capacity : limit) / 8;
    return disk.usedBytes() - tornBytes > reserve + 2 * SEGMENT
        ? Optional.of("the journal of " + this + " keeps " + disk.usedBytes() + " bytes")
        : Optional.empty();
  }
}
