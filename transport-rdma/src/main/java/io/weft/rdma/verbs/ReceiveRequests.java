package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.RecvWr;
import java.io.IOException;

/** Reusable requests for a receive queue, whose ids count up from a given one. Not thread-safe. */
public final class ReceiveRequests extends WorkRequestChain {
  public ReceiveRequests(QueuePair pair, int count, long firstId) {
    super(pair, count, RecvWr.SIZE, RecvWr.NEXT);
    for (int i = 0; i < count; i++) {
      structs.putLong(offsetOf(i) + RecvWr.WR_ID, firstId + i);
      structs.putLong(offsetOf(i) + RecvWr.SG_LIST, addressOf(i) + RecvWr.SIZE);
      structs.putInt(offsetOf(i) + RecvWr.NUM_SGE, 1);
    }
  }

  /** Adds a receive to the next post. */
  public void add(int request, MemoryRegion into, int offset, int length) {
    into.describe(offset, length, structs, offsetOf(request) + RecvWr.SIZE);
    append(request);
  }

  @Override
  void submit(long list, long refusedOut) throws IOException {
    pair.postReceive(list, refusedOut);
  }
}
