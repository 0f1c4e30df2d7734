package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.PathData;
import io.weft.rdma.verbs.Abi.SaPath;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A resolved route, in the form in which the kernel takes one: an {@code ibv_path_data}. */
public final class PathRecord {
  static final int GID_SIZE = 16;

  /** The kernel ignores a record with any other flags. */
  private static final int FLAGS =
      Abi.IBV_PATH_FLAG_GMP | Abi.IBV_PATH_FLAG_PRIMARY | Abi.IBV_PATH_FLAG_BIDIRECTIONAL;

  private final byte[] bytes = new byte[PathData.SIZE];

  /** Packs an {@code ibv_sa_path_rec}. In both, all of the record's numbers are big-endian. */
  PathRecord(ByteBuffer struct) {
    ByteBuffer from = struct.duplicate().order(ByteOrder.BIG_ENDIAN);
    int flowAndHops =
        (from.getInt(SaPath.FLOW_LABEL) << 8) | Byte.toUnsignedInt(from.get(SaPath.HOP_LIMIT));
    ByteBuffer.wrap(bytes)
        .put(PathData.DGID, from, SaPath.DGID, GID_SIZE)
        .put(PathData.SGID, from, SaPath.SGID, GID_SIZE)
        .putShort(PathData.DLID, from.getShort(SaPath.DLID))
        .putShort(PathData.SLID, from.getShort(SaPath.SLID))
        .putInt(PathData.FLOWLABEL_HOPLIMIT, flowAndHops)
        .put(PathData.TCLASS, from.get(SaPath.TRAFFIC_CLASS))
        .put(PathData.REVERSIBLE_NUMPATH, (byte) (from.getInt(SaPath.REVERSIBLE) == 0 ? 1 : 0x81))
        .putShort(PathData.PKEY, from.getShort(SaPath.PKEY))
        .putShort(PathData.QOSCLASS_SL, from.get(SaPath.SL))
        .put(PathData.MTU, exactly(from.get(SaPath.MTU)))
        .put(PathData.RATE, exactly(from.get(SaPath.RATE)))
        .put(PathData.PACKETLIFETIME, exactly(from.get(SaPath.PACKET_LIFE_TIME)))
        .order(ByteOrder.nativeOrder())
        .putInt(PathData.FLAGS, FLAGS);
  }

  /** The top two bits are a selector, of which 2 means "this value". */
  private static byte exactly(byte value) {
    return (byte) (0x80 | (value & 0x3F));
  }

  byte[] bytes() {
    return bytes;
  }
}
