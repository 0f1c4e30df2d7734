package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Roster;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.replication.folder.Folder;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.Snapshots;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.wire.Dialing;
import io.weft.replication.wire.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.ratis.protocol.ClientId;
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
import org.apache.ratis.server.storage.RaftStorage;

/** One replica's Ratis server. Any thread may call. */
public final class Raft implements AutoCloseable {
  private static final RaftGroupId GROUP = RaftGroupId.valueOf(Folder.GROUP);

  /** Hears of events on Ratis's threads, and must not block. */
  public interface Listener {
    /** The replica may have won or lost the lead. */
    void onNews();

    void onFatal(Throwable cause);
  }

  final RaftServer.Division division;
  final Carrier carrier;
  final Machine machine;

  private final ClientId proposer = ClientId.randomId();
  private final RaftServer server;
  private final Inlet inlet;
  private final Folder folder;

  /** Starts it, for a replica that has joined a group. */
  public Raft(
      Settings settings,
      Folder folder,
      Snapshots snapshots,
      LocalJournal journal,
      Dialing dialing,
      InetSocketAddress address,
      Listener listener)
      throws IOException {
    this.folder = folder;
    Membership member = folder.member();
    machine = new Machine(folder, snapshots, journal, listener);
    carrier =
        new Carrier(folder, snapshots, new Capacities(folder, journal, machine), dialing, address);

    // Until its log has a list, one that is told of no peers waits to be called.
    List<RaftPeer> peers = member.isVoter() ? Peers.of(member.roster()) : List.of();
    server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(member.name()))
            .setGroup(RaftGroup.valueOf(GROUP, peers))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setProperties(Tuning.of(settings, folder, journal.logSpace().fileBytes()))
            .setParameters(carrier.asParameters())
            .setStateMachine(machine)
            .build();
    inlet = new Inlet(server, folder, snapshots, machine, carrier.capacities);
    try {
      server.start();
      division = server.getDivision(GROUP);
      folder.syncAll();
      long first = division.getRaftLog().getStartIndex();
      if (first > snapshots.latestIndex() + 1) {
        throw new IOException("its changes before " + first + " are missing");
      }
    } catch (IOException | RuntimeException e) {
      Quietly.close(server);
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
  public void answer(Kind kind, Decoder question, Encoder answer) throws IOException {
    Carrier.write(inlet.answer(kind, question), answer);
    carrier.capacities.addToAnswer(answer);
  }

  /** The term in which it leads and has applied all earlier ones, or else 0. */
  public long leadingTerm() {
    DivisionInfo info = division.getInfo();
    long term = info.getCurrentTerm();
    return info.isLeaderReady() && info.getCurrentTerm() == term ? term : 0;
  }

  /** The leader's name, or empty if it knows none. */
  public String leader() {
    return Objects.toString(division.getInfo().getLeaderId(), "");
  }

  public boolean isRunning() {
    return division.getInfo().isAlive();
  }

  /** Whether the group has gone on without this replica, so that Ratis stops. */
  public boolean isRemoved() {
    Membership member = folder.member();
    return carrier.isDismissed() || (member.isVoter() && !roster().contains(member.name()));
  }

  /** Whether no change of the group is under way. */
  boolean isSettled() {
    RaftConfiguration list = division.getRaftConf();
    return list.getPreviousPeers().isEmpty()
        && list.getLogEntryIndex() <= division.getRaftLog().getLastCommittedIndex();
  }

  Roster roster() {
    return Peers.rosterOf(division.getRaftConf().getCurrentPeers());
  }

  /**
   * Returns once a majority has a change on disk, and the local journal has it too. If it throws,
   * the change may take effect all the same.
   *
   * @param term the one in which the change was made
   */
  public void propose(Change change, long term) throws IOException {
    int partBytes = Tuning.partBytes(carrier.capacities.smallestHeap());
    for (int offset = 0; offset < change.size(); offset += partBytes) {
      checkRoom(Math.min(partBytes, change.size() - offset), offset > 0);
      RaftClientRequest request =
          RaftClientRequest.newBuilder()
              .setClientId(proposer)
              .setServerId(server.getId())
              .setGroupId(GROUP)
              .setCallId(CallId.getAndIncrement())
              .setType(RaftClientRequest.writeRequestType())
              .setMessage(Machine.part(change, offset, partBytes, term))
              .build();
      RaftClientReply reply = check(server.submitClientRequest(request));
      if (reply.getMessage().getContent().equals(Machine.STALE.getContent())) {
        throw new IOException("Term " + term + " is over");
      }
    }
    carrier.capacities.measure();
  }

  /** A write that fails would stop Ratis, so a leader without room leaves the lead to another. */
  private void checkRoom(int bytes, boolean continuesChange) throws IOException {
    if (!carrier.capacities.measure().takesEntries(bytes, continuesChange)) {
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
    return carrier.capacities.groupRoom();
  }

  /**
   * Returns once the group has these replicas, which takes as long as new ones need to catch up.
   */
  void regroup(Roster roster) throws IOException {
    check(
        server.setConfiguration(
            new SetConfigurationRequest(
                proposer, server.getId(), GROUP, CallId.getAndIncrement(), Peers.of(roster))));
  }

  /** Has the follower that is furthest ahead stand at once, so that no time-out need pass. */
  public void handOver() throws IOException {
    Optional<Shipper> heir =
        carrier.shippers.values().stream()
            .filter(each -> each.isAnswering() && !each.isJoining() && !each.isFull())
            .max(Comparator.comparingLong(Shipper::nextIndex));
    if (heir.isPresent()) {
      check(
          server.transferLeadership(
              new TransferLeadershipRequest(
                  proposer,
                  server.getId(),
                  GROUP,
                  CallId.getAndIncrement(),
                  heir.get().getFollowerId(),
                  division.properties().maxRpcTimeoutMs())));
    }
  }

  private static RaftClientReply check(RaftClientReply reply) throws IOException {
    if (!reply.isSuccess()) {
      throw Objects.requireNonNullElseGet(
          reply.getException(), () -> new IOException("Ratis has refused"));
    }
    return reply;
  }

  @Override
  public void close() {
    Quietly.close(server);
  }
}
