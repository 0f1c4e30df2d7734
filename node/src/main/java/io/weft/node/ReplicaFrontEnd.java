package io.weft.node;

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
 * A replica's client port and monitor, which stay open while the {@link PartitionThread} behind
 * them is replaced each time the replica gains or loses the lead. While the replica leads, that
 * node runs on the group's replicated journal. Otherwise it has no journal, and only serves
 * statistics. One thread at a time may call.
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
  private final GroupDirectory directory;
  private final Users users;
  private final ProcessShare share = new ProcessShare(1);
  private final HandshakeListener port;
  private @Nullable Monitor monitor;
  private volatile PartitionThread node;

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
    this.directory = directory;
    users = Users.of(settings, audit);
    Services.cleanUp(settings);
    port = new HandshakeListener(address, settings, users);
    try {
      node = newNode(null);
    } catch (IOException | RuntimeException e) {
      port.close();
      throw e;
    }
    try {
      port.refer(Partitions.FIRST, directory, node.openEntrance());
      port.start();
      String name = address.getHostString() + ":" + port.address().getPort();
      monitor =
          new Monitor(
              name, settings, users, new SnapshotSource(this::ask, scope -> node.gather(scope)));
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Whether a data folder is a replica's. Any thread may call. */
  public static boolean isReplicaFolder(Path data) {
    return Files.exists(data.resolve(REPLICA_FOLDER).resolve(MEMBERSHIP_FILE));
  }

  private PartitionThread newNode(EntryStore.@Nullable Source entries) throws IOException {
    SystemHost host = new SystemHost(share);
    long incarnation = new SecureRandom().nextLong();
    Broker broker =
        new Broker(settings, policies, audit, host, incarnation, entries, group, Partitions.ONE);
    PartitionThread made =
        new PartitionThread(Partitions.FIRST, settings, broker, host, PartitionThread.Owner.NONE);
    made.use(users);
    made.start();
    return made;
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
    PartitionThread next = newNode(entries);
    port.serve(Partitions.FIRST, next.openEntrance(), directory);
    replaceNode(next, "This replica now leads its group");
  }

  /** Becomes a follower: drops every client, and all that the node had in memory. */
  public void follow() throws IOException {
    String reason = "This replica no longer leads its group";
    node.requestStop(reason);
    PartitionThread next = newNode(null);
    port.refer(Partitions.FIRST, directory, next.openEntrance());
    replaceNode(next, reason);
  }

  private void replaceNode(PartitionThread next, String reason) {
    node.close(reason);
    lock.lock();
    try {
      node = next;
      next.atNextTurn(lastSnapshotTask);
    } finally {
      lock.unlock();
    }
  }

  /** Why the node has stopped by itself, if it has. */
  public @Nullable Throwable failure() {
    return node.failure();
  }

  @Override
  public void close() {
    Quietly.close(monitor);
    port.close();
    node.close();
  }
}
