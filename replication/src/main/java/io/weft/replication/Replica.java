package io.weft.replication;

import io.weft.core.settings.LogOnce;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.RunningNode;
import io.weft.node.destination.RefusedException;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Layout;
import io.weft.replication.raft.RatisDivision;
import io.weft.replication.wire.PeerServer;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A running replica. Its thread joins the group, and then keeps the machine's copies of the
 * partitions in step with the layout. Any thread may call.
 */
public final class Replica implements RunningNode {
  private static final Logger LOG = System.getLogger("io.weft.replication");

  private final Thread thread = Threads.daemon("weft-replica", this::run);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final MachineContext context;
  private final Machine machine;
  private final ReplicaFrontEnd frontEnd;
  private final CopyKeeper copyKeeper;
  private volatile boolean isStopping;

  private Replica(Settings settings, InetSocketAddress address) throws IOException {
    context = MachineContext.of(settings, this::onFatal);
    machine = new Machine(context, address);
    try {
      frontEnd = new ReplicaFrontEnd(settings, address, context.share().ofProcess(), machine);
    } catch (IOException | RuntimeException e) {
      machine.close();
      throw e;
    }
    copyKeeper =
        new CopyKeeper(context, machine.copies, machine.server, frontEnd, machine.directions);
  }

  /**
   * Starts a replica, and returns once it listens, whether or not it leads. The exception's message
   * is for users.
   */
  public static Replica start(Settings settings, InetSocketAddress address) throws IOException {
    Replica replica = new Replica(settings, address);
    try {
      replica.recover();
    } catch (IOException | RuntimeException e) {
      replica.shutDown();
      throw e;
    }
    replica.thread.start();
    return replica;
  }

  /** Validates the settings as {@link #start} would, without changing anything. */
  public static void check(Settings settings, InetSocketAddress address) throws IOException {
    Path data = ReplicaIdentity.dataOf(settings);
    PeerServer.check(
        ReplicaIdentity.of(settings, data, new LayoutFile(data)).bind(address), settings);
  }

  private void recover() throws IOException {
    context
        .layouts()
        .onChange(
            () -> {
              LockSupport.unpark(thread);
              machine.coordinator.wake();
            });
    machine.recover(frontEnd);
    Layout layout = context.layout();
    if (layout != null) {
      machine.coordinator.start();
      copyKeeper.recover(layout);
    }
  }

  private void onFatal(Throwable cause) {
    if (!isStopping) {
      failure.compareAndSet(null, cause);
    }
    LockSupport.unpark(thread);
  }

  private void run() {
    try {
      while (!isStopping && failure.get() == null) {
        step();
        LockSupport.parkNanos(LeadKeeper.LOOK_NANOS);
      }
    } catch (IOException | RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    } finally {
      shutDown();
    }
  }

  private void shutDown() {
    isStopping = true;
    copyKeeper.stop();
    frontEnd.close();
    machine.copies.handOver();
    machine.close();
  }

  private void step() throws IOException {
    Layout layout = context.layout();
    GroupMember first = machine.copies.first();
    if (frontEnd.failure() != null) {
      failure.compareAndSet(null, frontEnd.failure());
    } else if (layout != null) {
      machine.coordinator.start();
      copyKeeper.follow(layout);
      machine.expect(layout);
      goOn(!layout.machines().contains(context.name()), layout.count());
    } else if (first.raft() == null) {
      machine.join();
    } else {
      LeadKeeper keeper = copyKeeper.keeperOf(first);
      keeper.step();
      goOn(keeper.isDismissed() && !machine.findsLayout(), 1);
    }
  }

  private void goOn(boolean isRemoved, int partitions) {
    if (isRemoved) {
      LOG.log(Level.WARNING, "This replica has been removed from its group, and stops");
      isStopping = true;
      return;
    }
    machine.probe();
    int wanted = Math.toIntExact(context.settings().get(NodeSettings.PARTITIONS));
    RatisDivision first = machine.copies.first().raft();
    try {
      if (wanted > partitions && first != null && first.leadingTerm() != 0) {
        machine.admin.addPartitions(wanted);
      }
    } catch (RefusedException e) {
      LogOnce.warn("The setting partitions has no effect yet. " + e.getMessage());
    }
  }

  @Override
  public InetSocketAddress address() {
    return frontEnd.address();
  }

  @Override
  public @Nullable Throwable awaitStop() throws InterruptedException {
    thread.join();
    return failure.get();
  }

  @Override
  public void close() {
    isStopping = true;
    LockSupport.unpark(thread);
    Quietly.join(thread, Long.MAX_VALUE);
  }
}
