package io.weft.rdma.verbs;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A connected queue pair's attributes, as its driver reports them. iWARP has no path MTU, traffic
 * class or time-out of its own, so those mean nothing there.
 *
 * @param ackTimeout the exponent, as in {@link CmId#setAckTimeout}
 */
public record PairState(
    boolean isBroken, int pathMtu, int trafficClass, int ackTimeout, int readsInFlight) {
  private static final int MASK =
      Abi.IBV_QP_STATE
          | Abi.IBV_QP_AV
          | Abi.IBV_QP_PATH_MTU
          | Abi.IBV_QP_TIMEOUT
          | Abi.IBV_QP_MAX_QP_RD_ATOMIC;

  static PairState of(long pair) throws IOException {
    ByteBuffer now = Native.allocate(Abi.QpAttr.ROOM);
    int errno = Queries.CALL.ibvQueryQp(pair, now, MASK, Native.allocate(Abi.QpInitAttr.SIZE));
    if (errno != 0) {
      throw Native.failure("ibv_query_qp", errno);
    }
    return new PairState(
        now.getInt(Abi.QpAttr.QP_STATE) == Abi.IBV_QPS_ERR,
        PortState.bytesOfMtu(now.getInt(Abi.QpAttr.PATH_MTU)),
        Byte.toUnsignedInt(now.get(Abi.QpAttr.TRAFFIC_CLASS)),
        now.get(Abi.QpAttr.TIMEOUT),
        Byte.toUnsignedInt(now.get(Abi.QpAttr.MAX_RD_ATOMIC)));
  }
}
