package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.PortAttr;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A local port's place in its subnet, and that of its subnet manager. */
public record PortState(boolean infiniBand, int state, int lid, int managerLid) {
  /** Decodes an {@code enum ibv_mtu}, which counts from 1 for 256 bytes. */
  static int bytesOfMtu(int code) {
    return 128 << code;
  }

  /** Asks the port that an id is bound to. */
  public static PortState of(CmId id) throws IOException {
    ByteBuffer struct = Native.allocate(PortAttr.SIZE);
    int errno = Queries.CALL.ibvQueryPort(id.context(), (byte) id.devicePort(), struct);
    if (errno != 0) {
      throw Native.failure("ibv_query_port", errno);
    }
    return new PortState(
        struct.get(PortAttr.LINK_LAYER) == Abi.IBV_LINK_LAYER_INFINIBAND,
        struct.getInt(PortAttr.STATE),
        struct.getChar(PortAttr.LID),
        struct.getChar(PortAttr.SM_LID));
  }
}
