package io.weft.rdma.link;

import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A link's receive buffers. Not thread-safe. Each send that arrives is:
 *
 * <pre>
 * 0  int  the buffers that it grants; not in immediate data, which iWARP lacks
 * 4       the stream's next bytes, or none in a bare update
 * </pre>
 */
final class Inbox {
  static final int SLOTS = 16;
  static final int SLOT_SIZE = 8 * 1024;
  static final int HEADER = Integer.BYTES;

  private final ByteBuffer memory;
  private final ReceiveRequests requests;
  private final Credits credits;
  private final int[] lengths = new int[SLOTS];

  /** The slots that hold unread data, oldest first. */
  private final int[] unread = new int[SLOTS];

  private int oldest;
  private int count;
  private int offset = HEADER;

  Inbox(QueuePair pair, MemoryRegion region, Credits credits) throws IOException {
    this.credits = credits;
    memory = region.buffer();
    requests = new ReceiveRequests(pair, region, SLOTS, SLOT_SIZE, SLOT_SIZE);
  }

  void arrived(int slot, int length) throws IOException {
    if (length < HEADER || !credits.receive(memory.getInt(slot * SLOT_SIZE))) {
      throw new IOException("the RDMA peer does not keep to the link's credit: " + credits);
    }
    if (length == HEADER) {
      free(slot, false);
    } else {
      lengths[slot] = length;
      unread[(oldest + count++) % SLOTS] = slot;
    }
  }

  boolean isEmpty() {
    return count == 0;
  }

  int read(ByteBuffer into) {
    int start = into.position();
    while (count > 0 && into.hasRemaining()) {
      int slot = unread[oldest];
      int length = Math.min(lengths[slot] - offset, into.remaining());
      into.put(into.position(), memory, slot * SLOT_SIZE + offset, length);
      into.position(into.position() + length);
      offset += length;
      if (offset == lengths[slot]) {
        offset = HEADER;
        oldest = (oldest + 1) % SLOTS;
        count--;
        free(slot, true);
      }
    }
    return into.position() - start;
  }

  private void free(int slot, boolean heldData) {
    requests.add(slot);
    credits.free(heldData);
  }

  /** Posts the freed buffers in one call. It must come before the send that grants them. */
  void repost() throws IOException {
    requests.post();
  }
}
