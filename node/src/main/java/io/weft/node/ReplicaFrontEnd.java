package io.weft.node;

import io.weft.core.protocol.Reply;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Users;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.hello.GroupDirectory;
import io.weft.node.hello.HandshakeListener;
import io.weft.node.journal.EntryStore;
import io.weft.node.monitor.Monitor;
import io.weft.node.monitor.SnapshotSource;
import io.weft.node.partition.CallRouter;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.RoutedPartitions;
import io.weft.node.policy.PolicyFile;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replica's client port and monitor, which stay open while the {@link PartitionThread}s behind
 * them come and go. A partition has a thread here while this replica leads it, which runs on the
 * replicated journal. The first partition has one otherwise too, which has no journal and only
 * serves statistics. Any thread may call, but only one at a time about each partition.
 */
public final class ReplicaFrontEnd implements AutoCloseable {
  /** The subfolder of the data folder in which a replica keeps its files other than the journal. */
  public static final String REPLICA_FOLDER = "replica";

  /** The file in {@link #REPLICA_FOLDER} that marks a data folder as a replica's. */
  public static final String MEMBERSHIP_FILE = "membership";

  /** The file there that does so in a cluster, whose machines need not hold the first partition. */
  public static final String LAYOUT_FILE = "layout";

  /** What the front end needs to know of the replicas. Any thread may call, and nothing blocks. */
  public interface Cluster extends CallRouter {
    ReplicaGroup group(int partition);

    GroupDirectory directory(int partition);
  }

  private record Running(PartitionThread thread, RoutedPartitions calls) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Integer, Running> led = new ConcurrentHashMap<>();
  private final Settings settings;
  private final Cluster cluster;
  private final AuditLog audit;
  private final PolicyFile policies;
  private final Users users;
  private final ProcessShare share;
  private final HandshakeListener port;
  private @Nullable Monitor monitor;
  private volatile PartitionThread first;

  /** How many partitions the port has routes for. Guarded by the lock. */
  private int routed = 1;

  /**
   * The monitor's latest request for a snapshot, which serves all who wait. The thread that had it
   * may stop before it answers, so a new thread must take it over.
   */
  private Runnable lastSnapshotTask = () -> {};

  /**
   * Starts to listen, as a follower that refers clients to the leaders. The exception's message is
   * for users.
   */
  public ReplicaFrontEnd(
      Settings settings, InetSocketAddress address, ProcessShare share, Cluster cluster)
      throws IOException {
    this.settings = settings;
    this.share = share;
    this.cluster = cluster;
    audit = AuditLog.of(settings);
    policies = new PolicyFile(settings, audit);
    users = Users.of(settings, audit);
    Services.cleanUp(settings);
    port = new HandshakeListener(address, settings, users);
    try {
      first = start(Partitions.FIRST, null).thread;
    } catch (IOException | RuntimeException e) {
      port.close();
      throw e;
    }
    try {
      port.refer(
          Partitions.FIRST,
          cluster.directory(Partitions.FIRST),
          first.openEntrance(port.transports()));
      route(Math.max(cluster.count(), Math.toIntExact(settings.get(NodeSettings.PARTITIONS))));
      port.start();
      String name = address.getHostString() + ":" + port.address().getPort();
      monitor =
          new Monitor(
              name, settings, users, new SnapshotSource(this::ask, scope -> first.gather(scope)));
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Whether a data folder is a replica's. Any thread may call. */
  public static boolean isReplicaFolder(Path data) {
    return Files.exists(data.resolve(REPLICA_FOLDER).resolve(MEMBERSHIP_FILE))
        || Files.exists(data.resolve(REPLICA_FOLDER).resolve(LAYOUT_FILE));
  }

  private Running start(int partition, EntryStore.@Nullable Source entries) throws IOException {
    SystemHost host = new SystemHost(share);
    long incarnation = new SecureRandom().nextLong();
    Settings own = share.settingsOf(partition, settings);
    RoutedPartitions calls = new RoutedPartitions(partition, cluster);
    Broker broker =
        new Broker(
            own, policies, audit, host, incarnation, entries, cluster.group(partition), calls);
    PartitionThread.Owner owner =
        new PartitionThread.Owner() {
          @Override
          public void onLastTurns() {
            calls.failUnanswered();
          }
        };
    PartitionThread thread = new PartitionThread(partition, own, broker, host, owner);
    calls.attach(thread::atNextTurn, broker::onPartitionCall);
    thread.use(users);
    thread.start();
    return new Running(thread, calls);
  }

  private void ask(Runnable snapshotTask) {
    lock.lock();
    try {
      lastSnapshotTask = snapshotTask;
      first.atNextTurn(snapshotTask);
    } finally {
      lock.unlock();
    }
  }

  public InetSocketAddress address() {
    return port.address();
  }

  /** Refers the clients of so many partitions to their leaders. Call it before one is led. */
  public void route(int count) {
    lock.lock();
    try {
      for (; routed < count; routed++) {
        port.refer(routed, cluster.directory(routed), null);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Becomes a partition's leader: replays its journal, and then serves clients from it. */
  public void lead(int partition, EntryStore.Source entries) throws IOException {
    Running next = start(partition, entries);
    led.put(partition, next);
    port.serve(
        partition, next.thread.openEntrance(port.transports()), cluster.directory(partition));
    if (partition == Partitions.FIRST) {
      replaceFirst(next.thread, "This replica now leads its group");
    }
  }

  /** Gives up a partition's lead: drops its clients, and all that it had in memory. */
  public void follow(int partition) throws IOException {
    String reason = "This replica no longer leads its group";
    PartitionThread former = Objects.requireNonNull(led.remove(partition)).thread;
    former.requestStop(reason);
    if (partition == Partitions.FIRST) {
      PartitionThread next = start(partition, null).thread;
      port.refer(partition, cluster.directory(partition), next.openEntrance(port.transports()));
      replaceFirst(next, reason);
    } else {
      port.refer(partition, cluster.directory(partition), null);
      former.close(reason);
    }
  }

  private void replaceFirst(PartitionThread next, String reason) {
    first.close(reason);
    lock.lock();
    try {
      first = next;
      next.atNextTurn(lastSnapshotTask);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Passes a call to a partition that is led here, which answers once, on its own thread.
   *
   * @return false if the partition is not led here, and so has not seen the call
   */
  public boolean deliver(int partition, PartitionCall call, Consumer<Reply> answer) {
    Running leader = led.get(partition);
    return leader != null && leader.calls.take(call, answer);
  }

  private List<PartitionThread> threads() {
    return Stream.concat(Stream.of(first), led.values().stream().map(Running::thread)).toList();
  }

  /** Why a partition's thread or the port has stopped by itself, if one has. */
  public @Nullable Throwable failure() {
    return threads().stream()
        .map(PartitionThread::failure)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(port.failure());
  }

  /** No lead may be changing. */
  @Override
  public void close() {
    Quietly.close(monitor);
    port.stopListening();
    threads().forEach(each -> each.requestStop("The node is shutting down"));
    threads().forEach(PartitionThread::close);
    port.close();
  }
}
