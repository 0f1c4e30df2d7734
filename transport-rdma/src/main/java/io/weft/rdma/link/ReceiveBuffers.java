package io.weft.rdma.link;

import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A link's receive buffers, each of which takes one send. Not thread-safe. */
final class ReceiveBuffers {
  static final int SLOTS = 16;
  static final int SLOT_SIZE = 8 * 1024;

  /**
   * Replaces the length of a slot that holds a rendezvous request, whose bytes come from the {@link
   * RendezvousReader}.
   */
  private static final int RENDEZVOUS_SLOT = -1;

  private final ByteBuffer memory;
  private final ReceiveRequests requests;
  private final Credits credits;
  private final RendezvousSender rendezvousSender;
  private final RendezvousReader rendezvousReader;
  private final int[] lengths = new int[SLOTS];

  /** The slots that hold unread data, oldest first. */
  private final int[] unread = new int[SLOTS];

  private int oldest;
  private int count;
  private int offset = SendHeader.SIZE;

  ReceiveBuffers(
      QueuePair pair,
      MemoryRegion region,
      Credits credits,
      RendezvousSender rendezvousSender,
      RendezvousReader rendezvousReader)
      throws IOException {
    this.credits = credits;
    this.rendezvousSender = rendezvousSender;
    this.rendezvousReader = rendezvousReader;
    memory = region.buffer();
    requests = new ReceiveRequests(pair, region, SLOTS, SLOT_SIZE, SLOT_SIZE);
  }

  void arrived(int slot, int length) throws IOException {
    int at = slot * SLOT_SIZE;
    int header = memory.getInt(at);
    if (length < SendHeader.SIZE || !credits.receive(SendHeader.grant(header))) {
      throw new IOException("the RDMA peer does not keep to the link's credit: " + credits);
    }
    int kind = SendHeader.kind(header);
    switch (kind) {
      case SendHeader.BYTES -> {
        if (length == SendHeader.SIZE) {
          free(slot, false);
        } else {
          keep(slot, length);
        }
      }
      case SendHeader.RENDEZVOUS -> {
        rendezvousReader.add(
            RendezvousRequest.decode(memory.slice(at + SendHeader.SIZE, length - SendHeader.SIZE)),
            slot);
        keep(slot, RENDEZVOUS_SLOT);
      }
      case SendHeader.RETURN, SendHeader.RETURN_AND_PAUSE -> {
        rendezvousSender.returned(kind == SendHeader.RETURN_AND_PAUSE);
        free(slot, true);
      }
      default -> throw new IOException("the RDMA peer has made a send of unknown kind " + kind);
    }
  }

  private void keep(int slot, int length) {
    lengths[slot] = length;
    unread[(oldest + count++) % SLOTS] = slot;
  }

  /** Whether the stream's next byte is here. */
  boolean isReadable() {
    return count > 0
        && (lengths[unread[oldest]] != RENDEZVOUS_SLOT || rendezvousReader.isReadable());
  }

  int read(ByteBuffer into) {
    int start = into.position();
    while (isReadable() && into.hasRemaining()) {
      int slot = unread[oldest];
      if (lengths[slot] == RENDEZVOUS_SLOT ? rendezvousReader.read(into) : readSlot(slot, into)) {
        offset = SendHeader.SIZE;
        oldest = (oldest + 1) % SLOTS;
        count--;
        free(slot, true);
      }
    }
    return into.position() - start;
  }

  /** Copies bytes out of a slot, and returns whether the slot is now empty. */
  private boolean readSlot(int slot, ByteBuffer into) {
    int length = Math.min(lengths[slot] - offset, into.remaining());
    into.put(into.position(), memory, slot * SLOT_SIZE + offset, length);
    into.position(into.position() + length);
    offset += length;
    return offset == lengths[slot];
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
