package io.weft.replication.raft;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.PeerDialer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/**
 * The RPC transport for Ratis: it sends Ratis's calls to the other replicas, whose {@link
 * RpcHandler} receives them. It keeps a replica from standing for election until it {@linkplain
 * Membership#isVoter may vote}. Any thread may call.
 */
public final class RaftTransport implements ServerFactory, RaftServerRpc {
  private static final String PARAMETER = "weft.carrier";

  /** The running appenders, by follower name. Only a leader has any. */
  final Map<String, FollowerAppender> appenders = new ConcurrentHashMap<>();

  final ReplicaCapacities capacities;
  final ClientAddresses clientAddresses;

  private final Map<RaftPeerId, RaftPeer> peers = new ConcurrentHashMap<>();
  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final PeerDialer dialer;
  private final InetSocketAddress address;

  private volatile boolean isDismissed;

  /** The RPC type by whose class name Ratis finds this transport. */
  public static final class Type implements RpcType {
    @Override
    public String name() {
      return Type.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
      return parameters.getNonNull(PARAMETER, RaftTransport.class);
    }
  }

  RaftTransport(
      ReplicaFolder folder,
      SnapshotStore snapshots,
      ReplicaCapacities capacities,
      ClientAddresses clientAddresses,
      PeerDialer dialer,
      InetSocketAddress address) {
    this.folder = folder;
    this.capacities = capacities;
    this.clientAddresses = clientAddresses;
    this.snapshots = snapshots;
    this.dialer = dialer;
    this.address = address;
  }

  Parameters asParameters() {
    Parameters parameters = new Parameters();
    parameters.put(PARAMETER, this, RaftTransport.class);
    return parameters;
  }

  /** Whether a leader has said that this replica is no longer one of the group. */
  boolean isDismissed() {
    return isDismissed;
  }

  long silentMillis(String name) {
    return dialer.silentMillis(name);
  }

  PeerClient newClient(RaftPeer peer) {
    return dialer.newClient(peer.getId().toString(), RaftPeers.addressOf(peer));
  }

  <A extends Message> A call(
      PeerClient client, RpcKind kind, MessageLite question, Parser<A> parser) throws IOException {
    Consumer<Encoder> call =
        out -> {
          write(question, out);
          capacities.addToCall(out);
          clientAddresses.addToCall(out);
        };
    A answer = read(parser, client.call(kind, folder.member().group(), call));
    capacities.onAnswer(client.name(), answer, kind != RpcKind.APPEND_LAST);
    clientAddresses.onMessage(client.name(), answer);
    return answer;
  }

  private <A extends Message> A callOnce(
      RaftRpcRequestProto to, RpcKind kind, MessageLite question, Parser<A> answer)
      throws IOException {
    RaftPeer peer = Objects.requireNonNull(peers.get(RaftPeerId.valueOf(to.getReplyId())));
    try (PeerClient client = newClient(peer)) {
      return call(client, kind, question, answer);
    }
  }

  static <T> T read(Parser<T> parser, Decoder in) throws IOException {
    return parser.parseFrom(in.array(), in.position(), in.remaining());
  }

  static void write(MessageLite message, Encoder out) {
    int size = message.getSerializedSize();
    int offset = out.reserve(size);
    try {
      message.writeTo(CodedOutputStream.newInstance(out.array(), offset, size));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    folder.member().checkMayVote();
    if (snapshots.latestIndex() < 0) {
      throw new IOException("this replica has no journal to lead with");
    }
    if (!request.getPreVote()) {
      folder.logSync().syncNames();
    }
    RequestVoteReplyProto reply =
        callOnce(request.getServerRequest(), RpcKind.VOTE, request, RequestVoteReplyProto.parser());
    if (reply.getShouldShutdown()) {
      isDismissed = true;
    }
    return reply;
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return callOnce(
        request.getServerRequest(),
        RpcKind.TAKE_OVER,
        request,
        StartLeaderElectionReplyProto.parser());
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
    throw new UnsupportedOperationException("FollowerAppender sends this RPC itself");
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) {
    throw new UnsupportedOperationException("FollowerAppender sends this RPC itself");
  }

  @Override
  public LogAppender newLogAppender(
      RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
    return new FollowerAppender(division, leader, follower, this);
  }

  @Override
  public RaftServerRpc newRaftServerRpc(RaftServer server) {
    return this;
  }

  @Override
  public RpcType getRpcType() {
    return new Type();
  }

  @Override
  public void addRaftPeers(Collection<RaftPeer> more) {
    more.forEach(peer -> peers.put(peer.getId(), peer));
  }

  @Override
  public InetSocketAddress getInetSocketAddress() {
    return address;
  }

  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

  /**
   * Does nothing: the replication port opens before Ratis starts, and closes independently of it.
   */
  @Override
  public void start() {}

  @Override
  public void close() {}
}
