package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.SendWr;
import java.io.IOException;

/** Reusable requests for a send queue, whose ids count up from a given one. Not thread-safe. */
public final class SendRequests extends WorkRequestChain {
  public SendRequests(QueuePair pair, int count, long firstId) {
    super(pair, count, SendWr.SIZE, SendWr.NEXT);
    for (int i = 0; i < count; i++) {
      structs.putLong(offsetOf(i) + SendWr.WR_ID, firstId + i);
      structs.putLong(offsetOf(i) + SendWr.SG_LIST, addressOf(i) + SendWr.SIZE);
      structs.putInt(offsetOf(i) + SendWr.NUM_SGE, 1);
    }
  }

  /** Adds a send to the next post; it goes inline if it is small enough. */
  public void addSend(int request, MemoryRegion from, int offset, int length, boolean signalled) {
    int inline = length <= pair.inlineLimit() ? Abi.IBV_SEND_INLINE : 0;
    from.describe(offset, length, structs, offsetOf(request) + SendWr.SIZE);
    add(request, Abi.IBV_WR_SEND, inline, signalled);
  }

  /** Adds a Read of what {@link #setSource} named to the next post. */
  public void addRead(int request, MemoryRegion into, int offset, int length, boolean signalled) {
    into.describe(offset, length, structs, offsetOf(request) + SendWr.SIZE);
    add(request, Abi.IBV_WR_RDMA_READ, 0, signalled);
  }

  private void add(int request, int opcode, int flags, boolean signalled) {
    structs.putInt(offsetOf(request) + SendWr.OPCODE, opcode);
    structs.putInt(
        offsetOf(request) + SendWr.SEND_FLAGS, flags | (signalled ? Abi.IBV_SEND_SIGNALED : 0));
    append(request);
  }

  public void setSource(int request, long remoteAddress, int remoteKey) {
    structs.putLong(offsetOf(request) + SendWr.REMOTE_ADDR, remoteAddress);
    structs.putInt(offsetOf(request) + SendWr.RKEY, remoteKey);
  }

  /** Says where a datagram goes. */
  public void setDestination(int request, GroupAddress group) {
    group.describe(structs, offsetOf(request));
  }

  @Override
  void submit(long list, long refusedOut) throws IOException {
    pair.postSend(list, refusedOut);
  }
}
