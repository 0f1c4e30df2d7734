package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.hello.NotLeaderReason;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.destination.RefusedException;
import io.weft.node.hello.GroupDirectory;
import io.weft.replication.BootstrapStatus.Stage;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.journal.Threads;
import io.weft.replication.raft.ClientAddresses;
import io.weft.replication.raft.LogCompactor;
import io.weft.replication.raft.MembershipAdmin;
import io.weft.replication.raft.RatisServer;
import io.weft.replication.raft.RatisSettings;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.PeerDialer;
import io.weft.replication.wire.PeerServer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The part of a replica that takes part in the group: its journal, its replication port, and, once
 * it has a group, its Ratis server. One thread calls {@link #join} and {@link #close}; any thread
 * may call the rest.
 */
final class GroupMember implements ReplicaGroup, GroupDirectory, AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");

  private static final long PROBE_MILLIS = 500;

  final LocalJournal journal;

  private final ScheduledExecutorService compaction =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("weft-replica-trim", work));
  private final Settings settings;
  private final RatisServer.Listener listener;
  private final ReplicaFolder folder;
  private final ReplicaIdentity self;
  private final SnapshotStore snapshots;
  private final PeerDialer dialer;
  private final ClusterBootstrap bootstrap;
  private final PeerServer peerServer;
  private final ClientAddresses clientAddresses;

  private volatile @Nullable RatisServer raft;
  private volatile @Nullable MembershipAdmin membershipAdmin;

  private final Set<String> probing = ConcurrentHashMap.newKeySet();
  private Deadline nextProbe = Deadline.afterMillis(0);

  /** Locks the folder and listens. The exception's message is for users. */
  GroupMember(Settings settings, InetSocketAddress ofClients, RatisServer.Listener listener)
      throws IOException {
    this.settings = settings;
    this.listener = listener;
    RatisSettings.quieten();
    Path data = ReplicaIdentity.dataOf(settings);
    journal = new LocalJournal(data, settings, listener::onFatal);
    try {
      folder = new ReplicaFolder(data);
      self = ReplicaIdentity.of(settings, folder.membership());
      clientAddresses = new ClientAddresses(self.name(), this::members);
      snapshots = new SnapshotStore(folder, journal);
      dialer = new PeerDialer(settings);
      bootstrap =
          new ClusterBootstrap(
              self.name(),
              self.replicaList(),
              journal.exists(),
              other -> ask(other, self.replicaList()));
      peerServer = new PeerServer(self.bind(ofClients), settings, this::answer);
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  private ReplicaList members() {
    Membership member = folder.membership();
    return member == null ? self.replicaList() : member.replicaList();
  }

  /**
   * Recovers the data folder, and starts Ratis if the folder belongs to a group.
   *
   * @param ofClients the client port, as it is bound
   */
  void recover(InetSocketAddress ofClients) throws IOException {
    clientAddresses.setOwn(self.clientPort(ofClients, settings.get(ReplicaSettings.ADVERTISE)));
    if (folder.membership() != null) {
      snapshots.recover();
      startRaft();
    } else {
      folder.clearUnjoined();
      if (journal.exists()) {
        journal.open();
      }
    }
  }

  /** Makes one attempt to found or join a group. */
  void join() throws IOException {
    ClusterBootstrap.Decision decision = bootstrap.decide();
    if (decision instanceof ClusterBootstrap.Found) {
      journal.open();
      snapshots.found();
      folder.join(new Membership(self.name(), journal.identity(), self.replicaList(), 0, true));
      LOG.log(Level.INFO, "This replica has founded the group " + self.replicaList());
      startRaft();
    } else if (decision instanceof ClusterBootstrap.Join join) {
      folder.join(new Membership(self.name(), join.group(), self.replicaList(), 0, join.isVoter()));
      startRaft();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void startRaft() throws IOException {
    RatisServer started =
        new RatisServer(
            settings,
            folder,
            snapshots,
            journal,
            dialer,
            clientAddresses,
            peerServer.address(),
            listener);
    membershipAdmin = new MembershipAdmin(started, folder);
    raft = started;
    LogCompactor compactor = new LogCompactor(started, folder, snapshots, journal, settings);
    compaction.scheduleWithFixedDelay(
        () -> tick(compactor),
        LogCompactor.TICK_MILLIS,
        LogCompactor.TICK_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  private void tick(LogCompactor compactor) {
    try {
      compactor.tick();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (!compaction.isShutdown()) {
        LogOnce.warn(
            "The replica's log was not trimmed, and is tried again: " + Printable.reason(e));
      }
    } catch (Error e) {
      // The timer would swallow it, and never trim again.
      listener.onFatal(e);
    }
  }

  /** The Ratis server, or null until this replica has a group. */
  @Nullable RatisServer raft() {
    return raft;
  }

  /**
   * While there is no leader, calls the replicas that have been silent, so that the reported status
   * shows which are down. Only for the thread that calls {@link #join}. Does not block.
   */
  void probe() {
    if (!leader().isEmpty()) {
      dialer.resetSilences();
    } else if (nextProbe.hasPassed()) {
      nextProbe = Deadline.afterMillis(PROBE_MILLIS);
      ReplicaList others = folder.member().replicaList().without(self.name());
      for (String other : others.names()) {
        if (dialer.silentMillis(other) > PROBE_MILLIS && probing.add(other)) {
          Runnable call =
              () -> {
                ask(other, others);
                probing.remove(other);
              };
          Threads.daemon("weft-replica-probe", call).start();
        }
      }
    }
  }

  private Optional<BootstrapStatus> ask(String other, ReplicaList replicaList) {
    try (PeerClient client = dialer.newClient(other, replicaList.endpointOf(other))) {
      BootstrapStatus status =
          BootstrapStatus.CODEC.read(client.call(RpcKind.STATUS, 0, nothing -> {}));
      if (status.name().equals(other)) {
        return Optional.of(status);
      }
      LogOnce.warn("At the address of " + other + " is " + Printable.quote(status.name()));
    } catch (IOException | MalformedException e) {
      LOG.log(Level.DEBUG, () -> "The replica " + other + " is asked again later", e);
    }
    return Optional.empty();
  }

  private void answer(RpcKind kind, long group, Decoder question, Encoder answer)
      throws IOException {
    RatisServer running = raft;
    if (kind == RpcKind.STATUS) {
      BootstrapStatus.CODEC.write(status(), answer);
    } else if (running == null) {
      throw new IOException("this replica is starting");
    } else if (group != folder.member().group()) {
      throw new IOException(
          "this replica belongs to another group, with other data; empty the folders of one of them");
    } else {
      running.answer(kind, question, answer);
    }
  }

  private BootstrapStatus status() throws IOException {
    Membership member = folder.membership();
    if (member == null) {
      return bootstrap.status();
    }
    Stage stage = leader().isEmpty() ? Stage.MEMBER : Stage.LED;
    // Only the founder has the first snapshot in term 0: a follower gets it from a leader, and so
    // has a term by then.
    if (stage == Stage.MEMBER
        && snapshots.latestIndex() == SnapshotStore.FOUNDING.getIndex()
        && folder.term() == 0) {
      stage = Stage.FOUNDER;
    }
    return new BootstrapStatus(
        member.name(), member.replicaList().toString(), stage, member.group());
  }

  /** The leader's name, or empty if no leader is known. */
  String leader() {
    RatisServer running = raft;
    return running == null ? "" : running.leader();
  }

  @Override
  public long identity() {
    Membership member = folder.membership();
    return member == null ? 0 : member.group();
  }

  @Override
  public List<String> clientAddresses() {
    return clientAddresses.advertised();
  }

  @Override
  public NotLeaderReason notLeaderReason() {
    String leader = leader();
    String who = "this is the replica " + self.name();
    if (leader.isEmpty() || leader.equals(self.name())) {
      String why =
          leader.isEmpty()
              ? "knows no leader; a majority of the replicas must be up"
              : "is about to lead";
      return new NotLeaderReason(who + ", which " + why, false, "", clientAddresses());
    }
    ClientAddresses.Port port = clientAddresses.of(leader);
    String address = port == null ? "" : port.advertised().hostAndPort();
    String where = port == null ? "; the URL should list every replica" : " at " + address;
    return new NotLeaderReason(
        who + ", which follows " + leader + where, true, address, clientAddresses());
  }

  @Override
  public @Nullable Endpoint leadersPort() {
    String leader = leader();
    ClientAddresses.Port port = leader.equals(self.name()) ? null : clientAddresses.of(leader);
    return port == null ? null : port.inner();
  }

  @Override
  public List<NodeSnapshot.Replica> replicas() {
    MembershipAdmin known = membershipAdmin;
    if (known != null) {
      return known.replicas();
    }
    return self.replicaList().names().stream()
        .map(
            name ->
                new NodeSnapshot.Replica(
                    name,
                    self.replicaList().addressOf(name),
                    NodeSnapshot.Replica.Role.JOINING,
                    name.equals(self.name()),
                    0,
                    name.equals(self.name()) ? 0 : dialer.silentMillis(name)))
        .toList();
  }

  @Override
  public long smallestHeap() {
    MembershipAdmin known = membershipAdmin;
    return known == null ? Runtime.getRuntime().maxMemory() : known.smallestHeap();
  }

  @Override
  public boolean hasEarlierRelease() {
    MembershipAdmin known = membershipAdmin;
    return known != null && known.hasEarlierRelease();
  }

  @Override
  public boolean changeMembership(Request.ChangeMembership change) throws RefusedException {
    return Objects.requireNonNull(membershipAdmin).changeMembership(change);
  }

  @Override
  public boolean moveLead(String name) throws RefusedException {
    return Objects.requireNonNull(membershipAdmin).moveLead(name);
  }

  /** Closes the journal before Ratis, which would otherwise wait for it while the disk is full. */
  @Override
  public void close() {
    compaction.shutdown();
    peerServer.close();
    journal.close();
    Quietly.close(() -> compaction.awaitTermination(1, TimeUnit.MINUTES));
    Quietly.close(raft);
    folder.logSync().close();
  }
}
