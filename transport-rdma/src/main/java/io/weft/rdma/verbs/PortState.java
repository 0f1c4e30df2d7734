package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.PortAttr;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A local port's place in its subnet, and that of its subnet manager.
 *
 * @param mtu the largest packet's payload, in bytes
 * @param speed a number that is higher for a faster port
 */
public record PortState(
    boolean infiniBand, int state, int lid, int managerLid, int mtu, int speed) {
  /** The lanes of each bit of {@code active_width}. */
  private static final int[] LANES = {1, 4, 8, 12, 2};

  /** A lane's rate for each bit of {@code active_speed}, in units of 500 Mb/s. */
  private static final int[] RATES = {5, 10, 20, 20, 28, 50, 100, 200};

  /** Decodes an {@code enum ibv_mtu}, which counts from 1 for 256 bytes. */
  static int bytesOfMtu(int code) {
    return 128 << code;
  }

  private static int lookUp(int[] table, byte bits) {
    int bit = Integer.numberOfTrailingZeros(bits);
    return bit < table.length ? table[bit] : 1;
  }

  /** Asks the port that an id is bound to. */
  public static PortState of(CmId id) throws IOException {
    ByteBuffer struct = Native.allocate(PortAttr.ROOM);
    int errno = Queries.CALL.ibvQueryPort(id.context(), (byte) id.devicePort(), struct);
    if (errno != 0) {
      throw Native.failure("ibv_query_port", errno);
    }
    return new PortState(
        struct.get(PortAttr.LINK_LAYER) == Abi.IBV_LINK_LAYER_INFINIBAND,
        struct.getInt(PortAttr.STATE),
        struct.getChar(PortAttr.LID),
        struct.getChar(PortAttr.SM_LID),
        bytesOfMtu(struct.getInt(PortAttr.ACTIVE_MTU)),
        lookUp(LANES, struct.get(PortAttr.ACTIVE_WIDTH))
            * lookUp(RATES, struct.get(PortAttr.ACTIVE_SPEED)));
  }
}
