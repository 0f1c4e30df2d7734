package io.weft.it.simulation;

import io.weft.node.journal.Journal;
import io.weft.node.store.EntryOutliner;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The one machine of a partition that has no replicas: a broker that writes its own journal. */
final class SingleMachine extends Machine {
  SingleMachine(SimulatedPartition partition) {
    super(partition, partition.world.random.nextLong());
  }

  @Override
  void start() throws IOException {
    run = new BrokerRun(partition, Journal.on(disk, partition.settings, new EntryOutliner()), null);
  }

  @Override
  void work() {
    run.host.work();
    if (disk.isDown()) {
      crash(Event.NODE_CRASHED_IN_DISK_WORK);
    } else if (!world.oneIn(4)) {
      turn();
    }
  }

  private void turn() {
    try {
      if (run.turn()) {
        goDown(Event.NODE_STOPPED, false);
      }
    } catch (UncheckedIOException e) {
      if (!isFailedSync(e)) {
        throw e;
      }
      world.note(Event.NODE_STOPPED_BY_FAILED_SYNC, this);
      run.broker.abandon();
      run.stop();
    }
  }

  @Override
  void stop() {
    if (run != null) {
      run.stop();
    }
  }

  @Override
  @Nullable SimulatedHost journalHost() {
    return run == null ? null : run.host;
  }

  @Override
  public String toString() {
    return partition.toString();
  }
}
