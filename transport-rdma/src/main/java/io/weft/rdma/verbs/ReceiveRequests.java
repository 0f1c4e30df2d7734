package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.RecvWr;
import java.io.IOException;

/**
 * Reusable work requests for a receive queue, one for each slot, with the slot's number as id. Not
 * thread-safe.
 */
public final class ReceiveRequests extends WorkRequestChain {
  /**
   * Posts a receive for each slot. The slots are {@code length} bytes long and start {@code stride}
   * bytes apart.
   */
  public ReceiveRequests(QueuePair pair, MemoryRegion memory, int slots, int stride, int length)
      throws IOException {
    super(pair, slots, RecvWr.SIZE, RecvWr.NEXT);
    for (int i = 0; i < slots; i++) {
      structs.putLong(offsetOf(i) + RecvWr.WR_ID, i);
      structs.putLong(offsetOf(i) + RecvWr.SG_LIST, addressOf(i) + RecvWr.SIZE);
      structs.putInt(offsetOf(i) + RecvWr.NUM_SGE, 1);
      memory.describe(i * stride, length, structs, offsetOf(i) + RecvWr.SIZE);
      add(i);
    }
    post();
  }

  /** Adds a slot to the next post. */
  public void add(int slot) {
    append(slot);
  }

  @Override
  void submit(long list, long refusedOut) throws IOException {
    pair.postReceive(list, refusedOut);
  }
}
