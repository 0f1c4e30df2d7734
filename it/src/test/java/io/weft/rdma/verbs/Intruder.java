package io.weft.rdma.verbs;

import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.Mailbox;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Posts what no Weft client would on a client's queue pair, and ignores the end of its connection.
 * It takes the link's completions, so the link is of no other use afterwards.
 */
public final class Intruder {
  private static final int REQUEST = 200;
  private static final int IBV_WR_RDMA_WRITE = 0;
  private static final int LENGTH = 64;

  private final SendRequests requests;
  private final Mailbox completions;
  private final MemoryRegion memory;

  public Intruder(QueuePair pair, Mailbox completions, MemoryRegion memory) {
    this.completions = completions;
    this.memory = memory;
    requests = new SendRequests(pair, 1, completions.firstId() + REQUEST);
  }

  /** Reads 64 bytes of the node's memory. */
  public byte[] read(long address, int key) throws IOException {
    startRead(address, key);
    awaitAnswer();
    byte[] bytes = new byte[LENGTH];
    memory.buffer().get(0, bytes);
    return bytes;
  }

  /** Writes 64 zeros there. */
  public void write(long address, int key) throws IOException {
    start(IBV_WR_RDMA_WRITE, address, key);
    awaitAnswer();
  }

  public void startRead(long address, int key) throws IOException {
    start(Abi.IBV_WR_RDMA_READ, address, key);
  }

  private void start(int opcode, long address, int key) throws IOException {
    memory.buffer().put(0, new byte[LENGTH]);
    requests.setSource(0, address, key);
    requests.addRead(0, memory, 0, LENGTH, true);
    requests.structs.putInt(Abi.SendWr.OPCODE, opcode);
    requests.post();
  }

  /** Whether the last request has put anything in this process's memory. */
  public boolean hasBytes() {
    return !memory.buffer().slice(0, LENGTH).equals(ByteBuffer.allocate(LENGTH));
  }

  private void awaitAnswer() throws IOException {
    for (Deadline deadline = Deadline.afterMillis(60_000); !deadline.hasPassed(); Thread.yield()) {
      completions.refreshFully();
      while (completions.next()) {
        if (completions.request() == REQUEST) {
          return;
        }
      }
    }
    throw new AssertionError("The request has not completed");
  }
}
