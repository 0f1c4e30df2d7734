package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.layout.LayoutText;
import io.weft.replication.wire.PeerDialer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;

/** One partition's part of a machine's {@link RatisServer}. Any thread may call. */
public final class RatisDivision implements AutoCloseable {
  /** Receives events on Ratis's threads, and must not block. */
  public interface Listener {
    /** The replica may have won or lost the lead. */
    void onLeadershipChange();

    void onFatal(Throwable cause);
  }

  final RaftServer.Division division;
  final RaftTransport raftTransport;
  final JournalStateMachine machine;

  private final RatisServer host;
  private final RaftGroupId group;
  private final ClientId proposer;
  private final RaftServer server;
  private final RpcHandler rpcHandler;
  private final ReplicaFolder folder;

  /** Starts the division, for a replica that has joined a group. */
  public RatisDivision(
      RatisServer host,
      Settings settings,
      ReplicaFolder folder,
      SnapshotStore snapshots,
      LocalJournal journal,
      PeerDialer dialer,
      ClientAddresses clientAddresses,
      Listener listener)
      throws IOException {
    this.host = host;
    this.folder = folder;
    server = host.server;
    proposer = host.client;
    group = RaftGroupId.valueOf(folder.ratisGroup());
    Membership member = folder.member();
    machine = new JournalStateMachine(folder, snapshots, journal, listener);
    raftTransport =
        new RaftTransport(
            folder,
            snapshots,
            machine,
            new ReplicaCapacities(folder, journal, machine),
            clientAddresses,
            dialer,
            settings.get(ReplicaSettings.MOVE_RATE));
    // A non-voter is given no peers, so until its log has a configuration it only waits for a
    // leader to call.
    List<RaftPeer> peers = member.isVoter() ? RaftPeers.of(member.replicaList()) : List.of();
    rpcHandler =
        new RpcHandler(
            server, folder, snapshots, machine, raftTransport.capacities, clientAddresses);
    try {
      host.add(RaftGroup.valueOf(group, peers), folder, journal, machine, raftTransport);
      division = machine.division();
      folder.syncAll();
      long first = division.getRaftLog().getStartIndex();
      if (first > snapshots.latestIndex() + 1) {
        throw new IOException("its changes before " + first + " are missing");
      }
    } catch (IOException | RuntimeException e) {
      host.remove(group, machine);
      throw new IOException(
          "The replica's log in %s cannot be opened: %s. If it is damaged, empty that folder, and the replica will catch up."
              .formatted(folder, Printable.reason(rootOf(e))),
          e);
    }
  }

  private static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }

  /** Answers another replica of the same group. */
  public void answer(RpcKind kind, Decoder question, Encoder answer) throws IOException {
    RaftTransport.write(rpcHandler.answer(kind, question), answer);
    raftTransport.capacities.addToAnswer(answer);
    raftTransport.clientAddresses.addToAnswer(answer);
  }

  /**
   * The current term if this replica leads and has applied all earlier terms' entries, or else 0.
   */
  public long leadingTerm() {
    DivisionInfo info = division.getInfo();
    long term = info.getCurrentTerm();
    return info.isLeaderReady() && info.getCurrentTerm() == term ? term : 0;
  }

  /** The leader's name, or empty if no leader is known. */
  public String leader() {
    return Objects.toString(division.getInfo().getLeaderId(), "");
  }

  /** The leader's name and term. The name is empty if no leader is known. */
  public Gossip.Leader knownLeader() {
    // Under this lock, Ratis raises the term and forgets the last term's leader.
    synchronized (division) {
      String leader = leader();
      long term = leader.isEmpty() ? 0 : division.getInfo().getCurrentTerm();
      return new Gossip.Leader(folder.partition(), term, leader);
    }
  }

  /**
   * Proposes the cluster's next layout, and does not wait. Once the future is done, the layout in
   * the folder shows whether it has taken effect.
   */
  public CompletableFuture<?> proposeLayout(Layout next) throws IOException {
    String text = LayoutText.of(next);
    // Once in the log, a layout that cannot be read would stop every replica, at every start.
    LayoutFile.parse(text);
    Message entry = JournalStateMachine.layout(text);
    if (!raftTransport.capacities.measure().takesEntries(entry.size(), true)) {
      throw new IOException("The disk of " + folder + " has no room for the cluster's layout");
    }
    return server.submitClientRequestAsync(write(entry));
  }

  public boolean isRunning() {
    return division.getInfo().isAlive();
  }

  /** Whether this replica has been removed from the group, which makes Ratis stop. */
  public boolean isRemoved() {
    return raftTransport.isDismissed() || (folder.member().isVoter() && !isListed());
  }

  /** Whether the latest list in this replica's own log has it. */
  public boolean isListed() {
    return replicaList().contains(folder.member().name());
  }

  /** Whether no membership change is in progress. */
  boolean isSettled() {
    RaftConfiguration list = division.getRaftConf();
    return list.getPreviousPeers().isEmpty()
        && list.getLogEntryIndex() <= division.getRaftLog().getLastCommittedIndex();
  }

  ReplicaList replicaList() {
    return RaftPeers.replicaListOf(division.getRaftConf().getCurrentPeers());
  }

  /**
   * Returns once a majority has a change on disk, and the local journal has it too. If it throws,
   * the change may take effect all the same.
   *
   * @param term the term in which the change was made
   */
  public void propose(Change change, long term) throws IOException {
    int partBytes = RatisSettings.partBytes(raftTransport.capacities.smallestHeap());
    for (int offset = 0; offset < change.size(); offset += partBytes) {
      checkRoom(Math.min(partBytes, change.size() - offset), offset > 0);
      Message part = JournalStateMachine.part(change, offset, partBytes, term);
      RaftClientReply reply = check(server.submitClientRequest(write(part)));
      if (reply.getMessage().getContent().equals(JournalStateMachine.STALE.getContent())) {
        throw new IOException("Term " + term + " is over");
      }
    }
    raftTransport.capacities.measure();
  }

  /**
   * Appends an entry that changes nothing, if this replica leads and has room. It does not wait for
   * the outcome.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  void advanceLog() throws IOException {
    Message nothing = JournalStateMachine.nothing();
    if (leadingTerm() != 0
        && raftTransport.capacities.measure().takesEntries(nothing.size(), true)) {
      server.submitClientRequestAsync(write(nothing));
    }
  }

  private RaftClientRequest write(Message part) {
    return RaftClientRequest.newBuilder()
        .setClientId(proposer)
        .setServerId(server.getId())
        .setGroupId(group)
        .setCallId(CallId.getAndIncrement())
        .setType(RaftClientRequest.writeRequestType())
        .setMessage(part)
        .build();
  }

  /**
   * Hands over the leadership and throws if the disk has no room, because a failed log write would
   * stop Ratis for good.
   */
  private void checkRoom(int bytes, boolean continuesChange) throws IOException {
    if (!raftTransport.capacities.measure().takesEntries(bytes, continuesChange)) {
      String reason =
          "The disk of "
              + folder
              + " has no room for the replica's log, so this replica cannot lead. Free some space.";
      LogOnce.warn(reason);
      handOver();
      throw new IOException(reason);
    }
  }

  /** The bytes of new messages that a majority has room for. It does not block. */
  public long groupRoom() {
    return raftTransport.capacities.groupRoom();
  }

  /**
   * Returns once the group has these replicas, which takes as long as new ones need to catch up.
   */
  void changeMembership(ReplicaList replicaList) throws IOException {
    check(
        server.setConfiguration(
            new SetConfigurationRequest(
                proposer,
                server.getId(),
                group,
                CallId.getAndIncrement(),
                RaftPeers.of(replicaList))));
  }

  /**
   * Transfers the leadership to the most up-to-date healthy follower, if there is one, so that no
   * election time-out need pass.
   */
  public void handOver() throws IOException {
    Optional<FollowerAppender> successor =
        raftTransport.appenders.values().stream()
            .filter(each -> each.isAnswering() && !each.isJoining() && !each.isFull())
            .max(Comparator.comparingLong(FollowerAppender::nextIndex));
    if (successor.isPresent()) {
      handOver(successor.get().getFollowerId());
    }
  }

  /** Returns once that follower leads. No change is taken meanwhile. */
  void handOver(RaftPeerId successor) throws IOException {
    check(
        server.transferLeadership(
            new TransferLeadershipRequest(
                proposer,
                server.getId(),
                group,
                CallId.getAndIncrement(),
                successor,
                division.properties().maxRpcTimeoutMs())));
  }

  static RaftClientReply check(RaftClientReply reply) throws IOException {
    if (!reply.isSuccess()) {
      throw Objects.requireNonNullElseGet(
          reply.getException(), () -> new IOException("Ratis has refused"));
    }
    return reply;
  }

  @Override
  public void close() {
    host.remove(group, machine);
  }
}
