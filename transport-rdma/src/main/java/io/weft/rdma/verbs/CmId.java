package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.ConnParam;
import io.weft.rdma.verbs.Abi.JoinAttr;
import io.weft.rdma.verbs.Abi.QpInitAttr;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;

/**
 * An {@code rdma_cm_id}. Answers come as events, and no call waits for the fabric, except {@link
 * #connect} on iWARP.
 */
public final class CmId implements AutoCloseable {
  /** What one end asks of a connection. */
  public record ConnectionParameters(int readsOut, int readsIn, int retries, int notReadyRetries) {}

  private static final Rdmacm CM = Rdmacm.CALL;

  private final Handle handle;
  private final int pairType;
  private volatile Consumer<CmEvent> listener = event -> {};

  CmId(Handle handle, int pairType) {
    this.handle = handle;
    this.pairType = pairType;
  }

  /**
   * Sets the listener for this id's events. It runs on the thread that takes them from the channel.
   */
  public void onEvent(Consumer<CmEvent> newListener) {
    listener = newListener;
  }

  void deliver(CmEvent event) {
    listener.accept(event);
  }

  /**
   * Binds to an address, which must be that of an RDMA device, and to a port, or any free one for
   * 0.
   */
  public void bind(InetAddress address, int port) throws IOException {
    call("rdma_bind_addr", id -> CM.rdmaBindAddr(id, SocketAddresses.encode(address, port)));
    context();
  }

  public void listen(int backlog) throws IOException {
    call("rdma_listen", id -> CM.rdmaListen(id, backlog));
  }

  public void resolveAddress(InetSocketAddress peer, int timeoutMillis) throws IOException {
    ByteBuffer address = SocketAddresses.encode(peer.getAddress(), peer.getPort());
    call("rdma_resolve_addr", id -> CM.rdmaResolveAddr(id, 0, address, timeoutMillis));
  }

  public void resolveRoute(int timeoutMillis) throws IOException {
    call("rdma_resolve_route", id -> CM.rdmaResolveRoute(id, timeoutMillis));
  }

  /** The ends of the path of an id whose address is resolved. The GIDs are in hexadecimal. */
  public record Ends(String sourceGid, String destinationGid, int partition) {}

  public Ends ends() throws IOException {
    return handle.use(
        id ->
            new Ends(
                gidAt(id + Abi.Id.SGID),
                gidAt(id + Abi.Id.DGID),
                Native.at(id + Abi.Id.PKEY, 2).order(ByteOrder.BIG_ENDIAN).getChar()));
  }

  private static String gidAt(long address) {
    byte[] gid = new byte[PathRecord.GID_SIZE];
    Native.at(address, gid.length).get(gid);
    return HexFormat.of().formatHex(gid);
  }

  /** The record of a resolved route. iWARP has none. */
  public Optional<PathRecord> path() throws IOException {
    return handle.use(
        id ->
            Optional.of(Native.pointerAt(id + Abi.Id.PATH_REC))
                .filter(struct -> struct != 0)
                .map(struct -> new PathRecord(Native.at(struct, Abi.SaPath.SIZE))));
  }

  /** Takes the place of {@link #resolveRoute}, which may still be called if this fails. */
  public void setPath(PathRecord path) throws IOException {
    byte[] data = path.bytes();
    call(
        "rdma_set_option",
        id -> CM.rdmaSetOption(id, Abi.RDMA_OPTION_IB, Abi.RDMA_OPTION_IB_PATH, data, data.length));
  }

  /** Sets the wait for an acknowledgement to 4.096 µs times two to a power. */
  public void setAckTimeout(int exponent) throws IOException {
    setOption(Abi.RDMA_OPTION_ID_ACK_TIMEOUT, exponent);
  }

  /** Sets the traffic class. It counts only before the route is resolved, or before listening. */
  public void setTrafficClass(int trafficClass) throws IOException {
    setOption(Abi.RDMA_OPTION_ID_TOS, trafficClass);
  }

  private void setOption(int name, int value) throws IOException {
    byte[] bytes = {(byte) value};
    call("rdma_set_option", id -> CM.rdmaSetOption(id, Abi.RDMA_OPTION_ID, name, bytes, 1));
  }

  public InetSocketAddress localAddress() throws IOException {
    return handle.use(id -> SocketAddresses.decode(id + Abi.Id.SRC_ADDR));
  }

  public InetSocketAddress peerAddress() throws IOException {
    return handle.use(id -> SocketAddresses.decode(id + Abi.Id.DST_ADDR));
  }

  public String deviceName() throws IOException {
    return Ibverbs.CALL.ibvGetDeviceName(Native.pointerAt(context() + Abi.Context.DEVICE));
  }

  public boolean isIwarp() throws IOException {
    return Device.isIwarp(context());
  }

  public int devicePort() throws IOException {
    return handle.use(id -> Byte.toUnsignedInt(Native.at(id + Abi.Id.PORT_NUM, 1).get()));
  }

  /**
   * The {@code ibv_context} pointer of the device that this id is bound to, which is equal for all
   * ids on that device.
   */
  public long context() throws IOException {
    long context = handle.use(id -> Native.pointerAt(id + Abi.Id.VERBS));
    if (context == 0) {
      throw new IOException("the address is not that of an RDMA device");
    }
    return context;
  }

  /** Makes this id's queue pair, whose two queues complete on the same completion queue. */
  public QueuePair newQueuePair(
      ProtectionDomain domain, CompletionQueue completions, int sends, int receives, int inline)
      throws IOException {
    long context = context();
    ByteBuffer attributes = Native.allocate(QpInitAttr.SIZE);
    long queue = completions.handle.use(pointer -> pointer);
    attributes
        .putLong(QpInitAttr.SEND_CQ, queue)
        .putLong(QpInitAttr.RECV_CQ, queue)
        .putInt(QpInitAttr.MAX_SEND_WR, sends)
        .putInt(QpInitAttr.MAX_RECV_WR, receives)
        .putInt(QpInitAttr.MAX_SEND_SGE, 1)
        .putInt(QpInitAttr.MAX_RECV_SGE, 1)
        .putInt(QpInitAttr.MAX_INLINE_DATA, inline)
        .putInt(QpInitAttr.QP_TYPE, pairType);
    domain.handle.use(pd -> call("rdma_create_qp", id -> CM.rdmaCreateQp(id, pd, attributes)));
    Handle pair =
        handle.use(id -> new Handle(Native.pointerAt(id + Abi.Id.QP), qp -> CM.rdmaDestroyQp(id)));
    // A driver may grant less than was asked for, as hns does of inline data, and say so only here.
    return new QueuePair(
        context,
        pair,
        Math.min(sends, attributes.getInt(QpInitAttr.MAX_SEND_WR)),
        Math.min(receives, attributes.getInt(QpInitAttr.MAX_RECV_WR)),
        Math.min(inline, attributes.getInt(QpInitAttr.MAX_INLINE_DATA)));
  }

  public void connect(ConnectionParameters parameters, byte[] privateData) throws IOException {
    call("rdma_connect", id -> CM.rdmaConnect(id, encode(parameters, privateData)));
  }

  public void accept(ConnectionParameters parameters) throws IOException {
    call("rdma_accept", id -> CM.rdmaAccept(id, encode(parameters, new byte[0])));
  }

  public void reject(byte[] privateData) throws IOException {
    call("rdma_reject", id -> CM.rdmaReject(id, privateData, (byte) privateData.length));
  }

  private static ByteBuffer encode(ConnectionParameters parameters, byte[] privateData) {
    ByteBuffer struct = Native.allocate(ConnParam.SIZE + privateData.length);
    return struct
        .put(ConnParam.SIZE, privateData)
        .putLong(ConnParam.PRIVATE_DATA, Native.address(struct) + ConnParam.SIZE)
        .put(ConnParam.PRIVATE_DATA_LEN, (byte) privateData.length)
        .put(ConnParam.INITIATOR_DEPTH, (byte) parameters.readsOut())
        .put(ConnParam.RESPONDER_RESOURCES, (byte) parameters.readsIn())
        .put(ConnParam.RETRY_COUNT, (byte) parameters.retries())
        .put(ConnParam.RNR_RETRY_COUNT, (byte) parameters.notReadyRetries());
  }

  /**
   * Joins a multicast group. A full member's queue pair, if it has one, is attached when the join
   * event is taken.
   */
  public void join(InetAddress group, boolean sendOnly, int tag) throws IOException {
    ByteBuffer address = SocketAddresses.encode(group, 0);
    int flags =
        sendOnly ? Abi.RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER : Abi.RDMA_MC_JOIN_FLAG_FULLMEMBER;
    ByteBuffer attributes =
        Native.allocate(JoinAttr.SIZE)
            .putInt(
                JoinAttr.COMP_MASK,
                Abi.RDMA_CM_JOIN_MC_ATTR_ADDRESS | Abi.RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS)
            .putInt(JoinAttr.JOIN_FLAGS, flags)
            .putLong(JoinAttr.ADDR, Native.address(address));
    try {
      call("rdma_join_multicast_ex", id -> CM.rdmaJoinMulticastEx(id, attributes, tag));
    } finally {
      Reference.reachabilityFence(address);
    }
  }

  public void leave(InetAddress group) throws IOException {
    call("rdma_leave_multicast", id -> CM.rdmaLeaveMulticast(id, SocketAddresses.encode(group, 0)));
  }

  private int call(String function, LongToIntFunction body) throws IOException {
    return handle.use(id -> Native.check(function, body.applyAsInt(id)));
  }

  /** Ends any connection. Its groups must have been left and its queue pair closed. */
  @Override
  public void close() {
    handle.close();
  }
}
