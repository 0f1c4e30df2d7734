package io.weft.replication.raft;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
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
import org.apache.ratis.protocol.RaftGroupId;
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
import org.apache.ratis.util.ProtoUtils;

/**
 * The one RPC transport that a Ratis server has. It passes each of Ratis's calls to the {@link
 * RaftTransport} of the partition that makes it. Any thread may call.
 */
public final class RaftRouter implements ServerFactory, RaftServerRpc {
  private static final String PARAMETER = "weft.carrier";

  final Map<RaftGroupId, RaftTransport> transports = new ConcurrentHashMap<>();
  private final InetSocketAddress address;

  /** The RPC type by whose class name Ratis finds this transport. */
  public static final class Type implements RpcType {
    @Override
    public String name() {
      return Type.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
      return parameters.getNonNull(PARAMETER, RaftRouter.class);
    }
  }

  RaftRouter(InetSocketAddress address) {
    this.address = address;
  }

  Parameters asParameters() {
    Parameters parameters = new Parameters();
    parameters.put(PARAMETER, this, RaftRouter.class);
    return parameters;
  }

  private RaftTransport of(RaftRpcRequestProto request) throws IOException {
    RaftTransport transport = transports.get(ProtoUtils.toRaftGroupId(request.getRaftGroupId()));
    if (transport == null) {
      throw new IOException("this copy of the partition has stopped");
    }
    return transport;
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    return of(request.getServerRequest()).requestVote(request);
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return of(request.getServerRequest()).startLeaderElection(request);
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
    RaftTransport transport = transports.get(division.getMemberId().getGroupId());
    return new FollowerAppender(division, leader, follower, Objects.requireNonNull(transport));
  }

  @Override
  public RaftServerRpc newRaftServerRpc(RaftServer server) {
    return this;
  }

  @Override
  public RpcType getRpcType() {
    return new Type();
  }

  /** Does nothing: each call takes its address from its own group's list of members. */
  @Override
  public void addRaftPeers(Collection<RaftPeer> more) {}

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
