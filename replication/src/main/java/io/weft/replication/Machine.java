package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.hello.GroupDirectory;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.replication.BootstrapStatus.Stage;
import io.weft.replication.call.PartitionCalls;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.folder.Membership;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.layout.LayoutPlanner;
import io.weft.replication.layout.LayoutText;
import io.weft.replication.raft.ClientAddresses;
import io.weft.replication.raft.RatisServer;
import io.weft.replication.raft.RatisSettings;
import io.weft.replication.wire.PeerServer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A replica as the others see it: its replication port, its copies, and the way into a group or a
 * cluster. One thread calls {@link #recover}, {@link #join}, {@link #probe} and {@link #close}; any
 * thread may call the rest.
 */
final class Machine implements ReplicaFrontEnd.Cluster, AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final long PROBE_MILLIS = 500;

  final MachineContext context;
  final LocalCopies copies;
  final Directions directions;
  final Coordinator coordinator;
  final ClusterAdmin admin;
  final RatisServer server;
  private final Map<Integer, PartitionView> views = new ConcurrentHashMap<>();
  private final Set<String> probing = ConcurrentHashMap.newKeySet();
  private final ClusterBootstrap bootstrap;
  private final PartitionCalls calls;
  private final PeerServer port;
  private volatile PartitionCalls.Leaders leaders = (partition, call, answer) -> false;
  private Deadline nextProbe = Deadline.afterMillis(0);

  /** Locks the folder and listens. The exception's message is for users. */
  Machine(MachineContext context, InetSocketAddress ofClients) throws IOException {
    this.context = context;
    RatisSettings.quieten();
    ReplicaIdentity self = context.self();
    copies = new LocalCopies(context);
    directions = new Directions(5 * context.electionMillis());
    coordinator = new Coordinator(context, copies, directions);
    admin = new ClusterAdmin(context, copies, coordinator);
    calls =
        new PartitionCalls(
            self.name(),
            context::layout,
            context.directory(),
            context.dialer(),
            20 * context.electionMillis(),
            (partition, call, answer) -> leaders.deliver(partition, call, answer));
    PeerServer listening = null;
    try {
      bootstrap =
          new ClusterBootstrap(
              self.name(),
              self.replicaList(),
              copies.first().journal.exists(),
              other -> context.ask(other, self.replicaList()));
      listening = new PeerServer(self.bind(ofClients), context.settings(), this::answer);
      server = new RatisServer(context.settings(), context.data(), listening.address());
    } catch (IOException | RuntimeException e) {
      Quietly.close(listening);
      copies.close();
      throw e;
    }
    port = listening;
  }

  /**
   * Recovers the data folder of a replica with one partition, and starts Ratis if it has a group.
   */
  void recover(ReplicaFrontEnd frontEnd) throws IOException {
    leaders = frontEnd::deliver;
    ClientAddresses.Port own =
        context
            .self()
            .clientPort(frontEnd.address(), context.settings().get(ReplicaSettings.ADVERTISE));
    context
        .directory()
        .learn(
            new Gossip.Port(
                context.name(), own.advertised().hostAndPort(), own.inner().hostAndPort()));
    GroupMember first = copies.first();
    if (context.layout() == null && first.group() != 0) {
      first.recover(server);
    } else if (context.layout() == null) {
      journals();
    }
  }

  /** Opens the journals that a single node or a backup has left, and returns their identities. */
  private List<Long> journals() throws IOException {
    List<Long> identities = new ArrayList<>();
    int count = PartitionFolders.count(context.data());
    for (int partition = 0; partition < count; partition++) {
      GroupMember member = copies.open(partition);
      if (member.group() != 0) {
        throw new IOException(
            "The folder %s is still a replica's. To found a cluster from it, delete the folder \"replica\" in each partition's folder."
                .formatted(member.folder));
      }
      identities.add(member.recoverUnjoined());
    }
    return identities;
  }

  /** Makes one attempt to found or join a group, or a cluster. */
  void join() throws IOException {
    if (!nextProbe.hasPassed()) {
      return;
    }
    ClusterBootstrap.Decision decision = bootstrap.decide();
    if (decision instanceof ClusterBootstrap.Found) {
      found();
    } else if (decision instanceof ClusterBootstrap.Join join) {
      context.share().setCopies(1);
      copies.first().join(server, join.group(), context.self().replicaList(), join.isVoter());
    } else if (decision instanceof ClusterBootstrap.Adopt adopt) {
      context.layouts().adopt(context.name(), adopt.layout());
    } else if (decision instanceof ClusterBootstrap.AwaitAdding) {
      nextProbe = Deadline.afterMillis(PROBE_MILLIS);
    }
  }

  /** A cluster is founded by storing its first layout, which then has each partition founded. */
  private void found() throws IOException {
    ReplicaList replicas = context.self().replicaList();
    int count = ReplicaIdentity.partitions(context.settings(), context.data());
    if (count == 1) {
      copies.first().found(server, replicas);
    } else {
      copies.first().journal.open();
      int wanted = Math.toIntExact(context.settings().get(ReplicaSettings.COPIES));
      Layout layout = LayoutPlanner.found(replicas, context.name(), journals(), count, wanted);
      context.layouts().adopt(context.name(), layout);
    }
    LOG.log(Level.INFO, "This replica has founded the group " + replicas);
  }

  /** Sizes the port for a cluster. */
  void expect(Layout layout) {
    port.expect(layout.machines().size(), copies.all().size());
  }

  /**
   * While the first partition's copy knows no leader, calls the replicas that have been silent, so
   * that the reported status shows which are down. Does not block.
   */
  void probe() {
    GroupMember first = copies.first();
    if (first.group() == 0 || !first.leader().isEmpty()) {
      context.dialer().resetSilences();
    } else if (nextProbe.hasPassed()) {
      nextProbe = Deadline.afterMillis(PROBE_MILLIS);
      ReplicaList others = first.members().without(context.name());
      for (String other : others.names()) {
        if (context.dialer().silentMillis(other) > PROBE_MILLIS && probing.add(other)) {
          Runnable call =
              () -> {
                context.ask(other, others).ifPresent(this::adoptIfListed);
                probing.remove(other);
              };
          Threads.daemon("weft-replica-probe", call).start();
        }
      }
    }
  }

  /**
   * Asks the other replicas whether the group has got more partitions. If so, this replica may have
   * lost only its copy of the first. It blocks.
   */
  boolean findsLayout() {
    ReplicaList others = copies.first().members().without(context.name());
    others.names().forEach(other -> context.ask(other, others).ifPresent(this::adoptIfListed));
    return context.layout() != null;
  }

  /** This replica's group may have got more partitions while it was down, or waited to be added. */
  private void adoptIfListed(BootstrapStatus other) {
    try {
      if (!other.layout().isEmpty() && other.group() == identity()) {
        Membership member = copies.first().folder.membership();
        boolean wasListed = member != null && member.isVoter();
        if (wasListed || LayoutFile.parse(other.layout()).machines().contains(context.name())) {
          context.adopt(other.layout());
        }
      }
    } catch (IOException e) {
      LogOnce.warn(Printable.reason(e));
    }
  }

  private void answer(RpcKind kind, long group, Decoder question, Encoder answer)
      throws IOException {
    switch (kind) {
      case STATUS -> BootstrapStatus.CODEC.write(status(), answer);
      case COPY_STATUS -> {
        checkIsOfCluster(group);
        BootstrapStatus.CODEC.write(status(question.getInt(), question.getLong()), answer);
      }
      case GOSSIP -> {
        checkIsOfCluster(group);
        coordinator.answer(question, answer);
      }
      case PARTITION_CALLS -> {
        checkIsOfCluster(group);
        calls.onFrame(question);
      }
      default ->
          copies.ofGroup(group).orElseThrow(this::noSuchGroup).answer(kind, question, answer);
    }
  }

  private IOException noSuchGroup() {
    if (context.layout() != null) {
      return new IOException("this replica has not opened a copy of that partition");
    }
    return copies.first().raft() == null
        ? new IOException("this replica is starting")
        : otherGroup();
  }

  private static IOException otherGroup() {
    return new IOException(
        "this replica belongs to another group, with other data; empty the folders of one of them");
  }

  private void checkIsOfCluster(long cluster) throws IOException {
    Layout layout = context.layout();
    if (layout == null) {
      throw new IOException("this replica is starting");
    } else if (layout.cluster() != cluster) {
      throw otherGroup();
    }
  }

  private BootstrapStatus status() throws IOException {
    Layout layout = context.layout();
    GroupMember first = copies.first();
    if (layout != null) {
      return new BootstrapStatus(
          context.name(),
          layout.machines().toString(),
          Stage.MEMBER,
          layout.cluster(),
          LayoutText.of(layout));
    }
    return first.group() == 0 ? bootstrap.status() : status(first);
  }

  /** Says nothing of a copy that was made for another attempt to found the partition. */
  private BootstrapStatus status(int partition, long since) throws IOException {
    GroupMember member = copies.get(partition);
    return member == null || member.raft() == null || member.attempt().orElse(since) != since
        ? new BootstrapStatus(context.name(), "", Stage.EMPTY, 0)
        : status(member);
  }

  private BootstrapStatus status(GroupMember member) throws IOException {
    return new BootstrapStatus(
        context.name(), member.members().toString(), member.stage(), member.group());
  }

  private PartitionView view(int partition) {
    return views.computeIfAbsent(
        partition, each -> new PartitionView(each, context, copies, admin));
  }

  @Override
  public ReplicaGroup group(int partition) {
    return view(partition);
  }

  @Override
  public GroupDirectory directory(int partition) {
    return view(partition);
  }

  @Override
  public int count() {
    Layout layout = context.layout();
    return layout == null ? 1 : layout.announced();
  }

  @Override
  public long identity() {
    return view(Partitions.FIRST).identity();
  }

  @Override
  public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
    calls.call(partition, call, onReply);
  }

  @Override
  public void close() {
    coordinator.close();
    port.close();
    calls.close();
    copies.close();
    server.close();
  }
}
