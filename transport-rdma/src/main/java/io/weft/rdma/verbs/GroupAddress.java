package io.weft.rdma.verbs;

import java.nio.ByteBuffer;

/** The address handle of a multicast group. It must outlive the queue pairs that send to it. */
public final class GroupAddress implements AutoCloseable {
  private final long pointer;
  private final int queuePairNumber;
  private final int queueKey;
  private final Handle handle;

  GroupAddress(long pointer, int queuePairNumber, int queueKey) {
    this.pointer = pointer;
    this.queuePairNumber = queuePairNumber;
    this.queueKey = queueKey;
    handle = new Handle(pointer, Ibverbs.CALL::ibvDestroyAh);
  }

  /** Fills in the destination of an {@code ibv_send_wr}. */
  void describe(ByteBuffer struct, int at) {
    struct.putLong(at + Abi.SendWr.AH, pointer);
    struct.putInt(at + Abi.SendWr.REMOTE_QPN, queuePairNumber);
    struct.putInt(at + Abi.SendWr.REMOTE_QKEY, queueKey);
  }

  @Override
  public void close() {
    handle.close();
  }
}
