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
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/**
 * Sends one partition's Ratis calls to its other replicas, whose {@link RpcHandler} receives them.
 * It keeps a replica from standing for election until it {@linkplain Membership#isVoter may vote}.
 * Any thread may call.
 *
 * <p>Each follower of each partition has a link of its own, so a partition that waits for its disk
 * delays no other's heartbeats.
 */
final class RaftTransport {
  /** The extra protobuf field in which the first partition's snapshot carries the layout. */
  private static final int LAYOUT = 1011;

  /** The running appenders, by follower name. Only a leader has any. */
  final Map<String, FollowerAppender> appenders = new ConcurrentHashMap<>();

  final ReplicaCapacities capacities;
  final ClientAddresses clientAddresses;

  private final ReplicaFolder folder;
  private final SnapshotStore snapshots;
  private final JournalStateMachine machine;
  private final PeerDialer dialer;
  private final long moveRate;
  private volatile boolean isDismissed;

  RaftTransport(
      ReplicaFolder folder,
      SnapshotStore snapshots,
      JournalStateMachine machine,
      ReplicaCapacities capacities,
      ClientAddresses clientAddresses,
      PeerDialer dialer,
      long moveRate) {
    this.folder = folder;
    this.machine = machine;
    this.capacities = capacities;
    this.clientAddresses = clientAddresses;
    this.snapshots = snapshots;
    this.dialer = dialer;
    this.moveRate = moveRate;
  }

  /** The least time that so many bytes may take to a machine to which the partition is moving. */
  long nanosToMove(long bytes) {
    return folder.isPartitioned() ? bytes * 1_000_000_000 / moveRate : 0;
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
          if (kind == RpcKind.SNAPSHOT && folder.partition() == 0 && folder.isPartitioned()) {
            // The snapshot stands in for entries of the log, of which some may have changed the
            // layout.
            ClientAddresses.put(out, LAYOUT, folder.layoutText().getBytes(StandardCharsets.UTF_8));
          }
        };
    A answer = read(parser, client.call(kind, folder.member().group(), call));
    capacities.onAnswer(client.name(), answer, kind != RpcKind.APPEND_LAST);
    clientAddresses.onMessage(client.name(), answer);
    return answer;
  }

  private <A extends Message> A callOnce(
      RaftRpcRequestProto to, RpcKind kind, MessageLite question, Parser<A> answer)
      throws IOException {
    RaftPeer peer = machine.division().getRaftConf().getPeer(RaftPeerId.valueOf(to.getReplyId()));
    if (peer == null) {
      throw new IOException("that replica has left the group");
    }
    try (PeerClient client = newClient(peer)) {
      return call(client, kind, question, answer);
    }
  }

  static List<ByteString> layoutsIn(InstallSnapshotRequestProto request) {
    return request.getUnknownFields().getField(LAYOUT).getLengthDelimitedList();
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

  RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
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

  StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return callOnce(
        request.getServerRequest(),
        RpcKind.TAKE_OVER,
        request,
        StartLeaderElectionReplyProto.parser());
  }
}
