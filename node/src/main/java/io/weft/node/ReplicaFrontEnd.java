package io.weft.node;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Users;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.hello.AdmissionPolicy;
import io.weft.node.hello.GroupDirectory;
import io.weft.node.hello.ListeningPort;
import io.weft.node.journal.EntryStore;
import io.weft.node.monitor.Monitor;
import io.weft.node.monitor.SnapshotSource;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A replica's client port and monitor, which stay open while the {@link Node} behind them is
 * replaced each time the replica gains or loses the lead. While the replica leads, that node runs
 * on the group's replicated journal. Otherwise it has no journal, and only serves statistics. One
 * thread at a time may call.
 */
public final class ReplicaFrontEnd implements AutoCloseable {
  /** The subfolder of the data folder in which a replica keeps its files other than the journal. */
  public static final String REPLICA_FOLDER = "replica";

  /** The file in {@link #REPLICA_FOLDER} that marks a data folder as a replica's. */
  public static final String MEMBERSHIP_FILE = "membership";

  private final ReentrantLock lock = new ReentrantLock();
  private final Settings settings;
  private final ReplicaGroup group;
  private final AuditLog audit;
  private final PolicyFile policies;
  private final AdmissionPolicy leaders;
  private final AdmissionPolicy followers;
  private final ListeningPort port;

  private @Nullable Monitor monitor;
  private volatile Node node;

  /**
   * The monitor's latest request for a snapshot. The monitor makes no other until this one has run,
   * so a new node must take it over.
   */
  private Runnable lastSnapshotTask = () -> {};

  /**
   * Starts to listen, as a follower that refers clients to the leader. The exception's message is
   * for users.
   */
  public ReplicaFrontEnd(
      Settings settings, InetSocketAddress address, ReplicaGroup group, GroupDirectory directory)
      throws IOException {
    this.settings = settings;
    this.group = group;
    audit = AuditLog.of(settings);
    policies = new PolicyFile(settings, audit);
    Users users = Users.of(settings, audit);
    AdmissionPolicy admissionPolicy = AdmissionPolicy.of(settings, users, address);
    leaders = admissionPolicy.ofLeader(directory);
    followers = admissionPolicy.ofFollower(directory);
    port =
        ListeningPort.bind(
            address, users.areRequired(), settings.get(NodeSettings.ALLOW_ANONYMOUS));
    try {
      node = newNode(null);
    } catch (IOException | RuntimeException e) {
      port.close();
      throw e;
    }
    try {
      node.listen(port, followers);
      String name = address.getHostString() + ":" + port.address().getPort();
      monitor =
          new Monitor(
              name, settings, users, new SnapshotSource(this::ask, () -> node.takeSnapshot()));
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Whether a data folder is a replica's. Any thread may call. */
  public static boolean isReplicaFolder(Path data) {
    return Files.exists(data.resolve(REPLICA_FOLDER).resolve(MEMBERSHIP_FILE));
  }

  private Node newNode(EntryStore.@Nullable Source entries) throws IOException {
    SystemHost host = new SystemHost();
    long incarnation = new SecureRandom().nextLong();
    return new Node(
        settings,
        new Broker(settings, policies, audit, host, incarnation, entries, group, Partitions.ONE),
        host);
  }

  private void ask(Runnable snapshotTask) {
    lock.lock();
    try {
      lastSnapshotTask = snapshotTask;
      node.atNextTurn(snapshotTask);
    } finally {
      lock.unlock();
    }
  }

  public InetSocketAddress address() {
    return port.address();
  }

  /** Becomes the leader: replays the group's journal, and then serves clients from it. */
  public void lead(EntryStore.Source entries) throws IOException {
    Node next = newNode(entries);
    node.close("This replica now leads its group");
    take(next, leaders);
  }

  /** Becomes a follower: drops every client, and all that the node had in memory. */
  public void follow() throws IOException {
    node.close("This replica no longer leads its group");
    take(newNode(null), followers);
  }

  private void take(Node next, AdmissionPolicy admissionPolicy) throws IOException {
    lock.lock();
    try {
      node = next;
      next.atNextTurn(lastSnapshotTask);
    } finally {
      lock.unlock();
    }
    next.listen(port, admissionPolicy);
  }

  /** Why the node has stopped by itself, if it has. */
  public @Nullable Throwable failure() {
    return node.failure();
  }

  @Override
  public void close() {
    Quietly.close(monitor);
    node.close();
    port.close();
  }
}
