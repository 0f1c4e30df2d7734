package io.weft.node;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.WaitSettings;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.Services;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.core.wait.Spin;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.hello.AdmissionPolicy;
import io.weft.node.hello.HandshakeListener;
import io.weft.node.hello.ListeningPort;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.monitor.Monitor;
import io.weft.node.monitor.SnapshotSource;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import io.weft.node.store.EntryOutliner;
import io.weft.node.turn.RepeatedJob;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A running node: the thread that drives its broker, and the port that it listens on. Any thread
 * may call.
 */
public final class Node implements RunningNode {
  private static final Logger LOG = System.getLogger("io.weft.node");
  private static final long TICK_NANOS = 1_000_000_000;
  private static final long SHUTDOWN_MILLIS = 30_000;

  /** How often a node that some connections keep busy checks the bells of the other connections. */
  private static final long LOOK_NANOS = 50_000;

  /** The same where only a client's end can ring them, as with RDMA. Each look is a system call. */
  private static final long LOOK_FOR_ENDS_NANOS = 100_000_000;

  private final Sleeper sleeper;
  private final ReentrantLock admission = new ReentrantLock();
  private final Settings settings;
  private final Broker broker;
  private final SystemHost host;
  private final ConnectionPoller poller;
  private final long spinLimit;
  private final Thread thread;
  private volatile @Nullable HandshakeListener handshakeListener;
  private final AtomicReference<@Nullable Monitor> monitor = new AtomicReference<>();
  private volatile Users users = Users.NONE;
  private final RepeatedJob usersRefresh;
  private volatile boolean stopping;
  private volatile String farewell = "The node is shutting down";
  private volatile @Nullable Throwable failure;

  /**
   * Runs a broker, which may have run before. Its journal is closed when the node stops, or cannot
   * start.
   */
  Node(Settings settings, Broker broker, SystemHost host) throws IOException {
    this.settings = settings;
    this.broker = broker;
    this.host = host;
    spinLimit = settings.get(WaitSettings.WAIT_STRATEGY);
    thread = daemon("weft-node", () -> Spin.runLoop(spinLimit, this::run));
    usersRefresh = new RepeatedJob(host, () -> users.refresh());
    try {
      sleeper = new Sleeper();
    } catch (IOException e) {
      broker.close();
      throw e;
    }
    Services.cleanUp(settings);
    poller = new ConnectionPoller(broker, sleeper);
    broker.audit().start();
    host.start(sleeper);
    thread.start();
  }

  /** Starts a node that serves clients at an address. The exception's message is for users. */
  public static Node start(Settings settings, InetSocketAddress address) throws IOException {
    SystemHost host = new SystemHost();
    Node node = new Node(settings, newBroker(settings, host), host);
    try {
      node.listen(address);
      node.show(address.getHostString() + ":" + node.address().getPort());
    } catch (IOException | RuntimeException e) {
      node.close();
      throw e;
    }
    return node;
  }

  /** Replays the journal, if the settings name a folder. */
  static Broker newBroker(Settings settings, SystemHost host) throws IOException {
    // Made before the folder is locked, so that a mistake in either leaves it free.
    AuditLog audit = AuditLog.of(settings);
    PolicyFile policies = new PolicyFile(settings, audit);
    String data = settings.get(NodeSettings.DATA);
    Disk disk;
    try {
      disk = data.isEmpty() ? null : openOwn(Path.of(data));
    } catch (InvalidPathException e) {
      throw new IOException("The data folder " + Printable.quote(data) + " is not a path", e);
    }
    return new Broker(
        settings,
        policies,
        audit,
        host,
        new SecureRandom().nextLong(),
        disk == null ? null : Journal.on(disk, settings, new EntryOutliner()),
        null,
        Partitions.ONE);
  }

  /**
   * Opens a single node's data folder. A replica's folder is refused: its journal may lack changes
   * that the group has confirmed, and must take no changes but the group's.
   */
  private static Disk openOwn(Path folder) throws IOException {
    if (ReplicaFrontEnd.isReplicaFolder(folder)) {
      throw new IOException(
          "The data folder %s is a replica's. Start it with weft node --name, or see docs/operating/replication.md on going back to one node."
              .formatted(Printable.quote(folder.toString())));
    }
    return FileDisk.open(folder);
  }

  static Thread daemon(String name, Runnable work) {
    Thread made = new Thread(work, name);
    made.setDaemon(true);
    return made;
  }

  /** Starts the JMX bean and the HTTP endpoint, as far as the settings ask for them. */
  void show(String name) throws IOException {
    if (MonitorSettings.wantsHttp(settings)) {
      loadUsers();
    }
    monitor.set(
        new Monitor(
            name, settings, users, new SnapshotSource(this::atNextTurn, this::takeSnapshot)));
  }

  /**
   * Runs a task on the node's thread. It is scheduled as a timer, so it runs at the start of a
   * turn, when the clock has just been read.
   */
  void atNextTurn(Runnable task) {
    sleeper.execute(() -> broker.scheduler().at(0, task));
  }

  /** Builds a snapshot of the node's state. For the node's thread. */
  NodeSnapshot takeSnapshot() {
    return broker.snapshot();
  }

  private void use(Users loaded) {
    users = loaded;
    broker.setUsers(loaded);
  }

  private void loadUsers() throws IOException {
    if (!users.areRequired()) {
      use(Users.of(settings, broker.audit()));
    }
  }

  void listen(InetSocketAddress address) throws IOException {
    loadUsers();
    adopt(new HandshakeListener(address, settings, users, broker.incarnation(), this::admit));
  }

  void listen(ListeningPort port, AdmissionPolicy admissionPolicy) throws IOException {
    use(admissionPolicy.users());
    adopt(
        new HandshakeListener(port, admissionPolicy, settings, broker.incarnation(), this::admit));
  }

  private void adopt(HandshakeListener listening) {
    host.allocateWith(listening);
    handshakeListener = listening;
  }

  @Override
  public InetSocketAddress address() {
    return Objects.requireNonNull(handshakeListener, "This node does not listen").address();
  }

  void admitInProcess(NodeLink link) {
    admit(link, Caller.inProcessOf(settings));
  }

  /** Takes over a link, and closes it if the node has stopped. */
  void admit(NodeLink link, Caller caller) {
    admission.lock();
    try {
      if (stopping) {
        link.close();
      } else {
        sleeper.execute(() -> poller.add(link, caller));
      }
    } finally {
      admission.unlock();
    }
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
    Quietly.close(monitor.getAndSet(null));
    HandshakeListener listening = handshakeListener;
    try {
      if (listening != null) {
        listening.stopListening();
      }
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
      Quietly.close(listening);
      sleeper.close();
      broker.audit().flush();
    }
  }

  /**
   * Disconnects every client and ends the turn. Returns true if no background job is outstanding.
   */
  private boolean windDown() {
    broker.disconnectAll(failure == null ? farewell : "The node has failed");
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

  @Override
  public @Nullable Throwable awaitStop() throws InterruptedException {
    thread.join();
    return failure;
  }

  @Nullable Throwable failure() {
    return failure;
  }

  /** Closes the node, and tells its clients this reason. */
  void close(String reason) {
    farewell = reason;
    close();
  }

  @Override
  public void close() {
    refuseLinks();
    sleeper.execute(() -> {});
    Quietly.join(thread, Long.MAX_VALUE);
    // A node that failed at once may have stopped before show() started its monitor.
    Quietly.close(monitor.getAndSet(null));
  }
}
