package io.weft.node;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.WaitSettings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.core.wait.Spin;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.admin.SnapshotScope;
import io.weft.node.broker.Broker;
import io.weft.node.hello.Entrance;
import io.weft.node.hello.TransportAcceptors;
import io.weft.node.turn.RepeatedJob;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The thread that drives one partition's broker, and the entrance by which links reach it. Any
 * thread may call.
 */
final class PartitionThread implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.node");
  private static final long TICK_NANOS = 1_000_000_000;
  private static final long SHUTDOWN_MILLIS = 30_000;

  /** How often a node that some connections keep busy checks the bells of the other connections. */
  private static final long LOOK_NANOS = 50_000;

  /** The same where only a client's end can ring them, as with RDMA. Each look is a system call. */
  private static final long LOOK_FOR_ENDS_NANOS = 100_000_000;

  private final Sleeper sleeper;
  private final ReentrantLock admission = new ReentrantLock();
  private final Broker broker;
  private final SystemHost host;
  private final Owner owner;
  private final Entrance entrance;
  private final ConnectionPoller poller;
  private final long spinLimit;
  private final Thread thread;
  private volatile Users users = Users.NONE;
  private final RepeatedJob usersRefresh;
  private volatile boolean stopping;
  private volatile String farewell = "The node is shutting down";
  private volatile @Nullable Throwable failure;

  /** What the thread does for whoever has made it. Each method runs on that thread. */
  interface Owner {
    Owner NONE = new Owner() {};

    /** Runs about once a second, at the start of a turn. */
    default void onTick() throws IOException {}

    /** Runs once, before the clients are disconnected, whether or not the partition has failed. */
    default void onStopping() {}

    /** Runs in each of the turns that follow, until no background job is left. */
    default void onLastTurns() {}

    /** Runs last, when the partition's links and ring shares have been closed. */
    default void onStopped() {}
  }

  /**
   * Prepares to run a broker, which may have run before. Its journal is closed when the thread
   * ends, or if this fails.
   *
   * @param settings the partition's own, from {@link ProcessShare#settingsOf}
   */
  PartitionThread(int partition, Settings settings, Broker broker, SystemHost host, Owner owner)
      throws IOException {
    this.broker = broker;
    this.host = host;
    this.owner = owner;
    spinLimit = settings.get(WaitSettings.WAIT_STRATEGY);
    String name = partition == 0 ? "weft-node" : "weft-node-" + partition;
    thread = daemon(name, () -> Spin.runLoop(spinLimit, this::run));
    usersRefresh = new RepeatedJob(host, () -> users.refresh());
    try {
      sleeper = new Sleeper();
    } catch (IOException e) {
      broker.close();
      throw e;
    }
    entrance = new Entrance(this::admit);
    poller = new ConnectionPoller(broker, sleeper);
  }

  /** Must be called, since only the thread frees what the partition holds. */
  void start() {
    broker.audit().start();
    host.start(sleeper);
    thread.start();
  }

  static Thread daemon(String name, Runnable work) {
    Thread made = new Thread(work, name);
    made.setDaemon(true);
    return made;
  }

  /**
   * Runs a task on the partition's thread. It is scheduled as a timer, so it runs at the start of a
   * turn, when the clock has just been read.
   */
  void atNextTurn(Runnable task) {
    sleeper.execute(() -> broker.scheduler().at(0, task));
  }

  /** Gathers a snapshot of all partitions. For this partition's thread. */
  CompletableFuture<NodeSnapshot> gather(SnapshotScope scope) {
    return broker.gather(scope);
  }

  void use(Users loaded) {
    users = loaded;
    broker.setUsers(loaded);
  }

  /**
   * Returns the entrance for a port to lead to, and has new rings made so that its clients can
   * share them. Call it after {@link #start}. The thread withdraws it when it stops.
   */
  Entrance openEntrance(TransportAcceptors transports) {
    host.allocateWith(transports);
    return entrance;
  }

  /** Takes over a link, and closes it if the node has stopped. */
  void admit(NodeLink link, Caller caller) {
    admission.lock();
    try {
      if (!stopping) {
        sleeper.execute(() -> poller.add(link, caller));
        return;
      }
    } finally {
      admission.unlock();
    }
    // Closing a sublink takes its link's lock, whose holder may be admitting another sublink.
    link.close();
  }

  private void run() {
    try {
      serve();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      broker.abandon();
      LOG.log(Level.ERROR, "The node has stopped: " + Printable.reason(e), e);
    } finally {
      shutDown();
    }
  }

  private void serve() throws IOException {
    Scheduler scheduler = broker.scheduler();
    long lastTick = System.nanoTime();
    long lastLook = lastTick;
    long lastWork = lastTick;
    while (!stopping) {
      long now = System.nanoTime();
      scheduler.beginTurn();
      if (now - lastTick >= TICK_NANOS) {
        lastTick = now;
        owner.onTick();
        broker.tick();
        sleeper.recountChannels();
        if (users.areRequired()) {
          usersRefresh.startUnlessRunning();
        }
      }
      boolean look =
          now - lastLook >= (sleeper.hasDataChannels() ? LOOK_NANOS : LOOK_FOR_ENDS_NANOS);
      boolean worked = (look ? sleeper.sleep(0) : sleeper.runTasks()) > 0;
      lastLook = look ? now : lastLook;
      worked |= poller.poll(now);
      worked |= broker.endTurn();
      if (worked) {
        lastWork = now;
      } else if (poller.isIdle() && !broker.isHoldingBack()) {
        sleeper.sleep(
            Math.min(scheduler.millisUntilTimer(), (lastTick + TICK_NANOS - now) / 1_000_000 + 1));
        lastLook = System.nanoTime();
      } else {
        Spin.pause(now - lastWork, spinLimit);
      }
    }
  }

  private void shutDown() {
    refuseLinks();
    try {
      owner.onStopping();
      entrance.withdraw();
      sleeper.runTasks();
      Deadline deadline = Deadline.afterMillis(SHUTDOWN_MILLIS);
      while (!windDown() && !deadline.hasPassed()) {
        sleeper.sleep(deadline.remainingMillis());
      }
    } catch (IOException | RuntimeException e) {
      failure = failure == null ? e : failure;
      LOG.log(Level.WARNING, "The node did not stop cleanly", e);
    } finally {
      host.stop();
      broker.close();
      sleeper.close();
      broker.audit().flush();
      owner.onStopped();
    }
  }

  /**
   * Disconnects every client and ends the turn. Returns true if no background job is outstanding.
   */
  private boolean windDown() {
    broker.disconnectAll(failure == null ? farewell : "The node has failed");
    owner.onLastTurns();
    do {
      broker.endTurn();
    } while (broker.isHoldingBack());
    return host.isIdle();
  }

  private void refuseLinks() {
    admission.lock();
    try {
      stopping = true;
    } finally {
      admission.unlock();
    }
  }

  void join() throws InterruptedException {
    thread.join();
  }

  /** Why the thread has stopped by itself, if it has. */
  @Nullable Throwable failure() {
    return failure;
  }

  /** Has the thread stop and tell its clients this reason, and does not wait for that. */
  void requestStop(String reason) {
    farewell = reason;
    refuseLinks();
    sleeper.execute(() -> {});
  }

  /** Closes the partition, and tells its clients this reason. */
  void close(String reason) {
    requestStop(reason);
    Quietly.join(thread, Long.MAX_VALUE);
  }

  @Override
  public void close() {
    close(farewell);
  }
}
