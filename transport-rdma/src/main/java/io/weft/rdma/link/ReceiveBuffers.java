package io.weft.rdma.link;

import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A link's receive buffers, each of which takes one send. A slot is posted with a small buffer of
 * the link's own, or with a large one while the link is busy. A posted buffer cannot be taken back,
 * so the change comes slot by slot. Not thread-safe.
 */
final class ReceiveBuffers {
  static final int SLOTS = 16;
  static final int LARGE_SLOT = SharedDomain.BUSY_RECEIVE_SIZE / SLOTS;

  /**
   * Replaces the length of a slot that holds a rendezvous request, whose bytes come from the {@link
   * RendezvousReader}.
   */
  private static final int RENDEZVOUS_SLOT = -1;

  private final MemoryRegion own;
  private final int ownSlotSize;
  private final BusyBuffer busy;
  private final ReceiveRequests requests;
  private final Credits credits;
  private final RendezvousSender rendezvousSender;
  private final RendezvousReader rendezvousReader;
  private final MemoryRegion[] memories = new MemoryRegion[SLOTS];
  private final int[] lengths = new int[SLOTS];

  /**
   * A bit for each slot that is free and yet to be posted, and for each that has a large buffer.
   */
  private int freed = (1 << SLOTS) - 1;

  private int large;

  /** The slots that hold unread data, oldest first. */
  private final int[] unread = new int[SLOTS];

  private int oldest;
  private int count;
  private int offset = SendHeader.SIZE;

  /** Posts every slot. The link's own buffers follow its send ring in {@code own}. */
  ReceiveBuffers(
      ReceiveRequests requests,
      MemoryRegion own,
      BusyBuffer busy,
      Credits credits,
      RendezvousSender rendezvousSender,
      RendezvousReader rendezvousReader)
      throws IOException {
    this.requests = requests;
    this.own = own;
    this.busy = busy;
    this.credits = credits;
    this.rendezvousSender = rendezvousSender;
    this.rendezvousReader = rendezvousReader;
    ownSlotSize = (own.buffer().capacity() - SendBuffers.OWN_SIZE) / SLOTS;
    refill();
    repost();
  }

  private int startOf(int slot) {
    return (large & (1 << slot)) == 0
        ? SendBuffers.OWN_SIZE + slot * ownSlotSize
        : slot * LARGE_SLOT;
  }

  void arrived(int slot, int length) throws IOException {
    ByteBuffer memory = memories[slot].buffer();
    int at = startOf(slot);
    int header = memory.getInt(at);
    if (length < SendHeader.SIZE
        || !credits.receive(SendHeader.grant(header), SendHeader.grantsLarge(header))) {
      throw new IOException("the RDMA peer does not keep to the link's credit: " + credits);
    }
    if (length >= ownSlotSize && ownSlotSize < LARGE_SLOT) {
      busy.onDemand();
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
            RendezvousRequest.decode(memory.slice(at + SendHeader.SIZE, length - SendHeader.SIZE)));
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
    into.put(into.position(), memories[slot].buffer(), startOf(slot) + offset, length);
    into.position(into.position() + length);
    offset += length;
    return offset == lengths[slot];
  }

  private void free(int slot, boolean heldData) {
    freed |= 1 << slot;
    large &= ~(1 << slot);
    credits.free(heldData);
    if (large == 0) {
      busy.releaseIfQuiet();
    }
  }

  /**
   * Gives the freed slots buffers for the next {@link #repost}, and tells whether those are large.
   * Call for each grant.
   */
  boolean refill() {
    MemoryRegion pooled = freed == 0 ? null : busy.ifBusy();
    large |= pooled == null ? 0 : freed;
    for (; freed != 0; freed &= freed - 1) {
      int slot = Integer.numberOfTrailingZeros(freed);
      memories[slot] = pooled == null ? own : pooled;
      requests.add(slot, memories[slot], startOf(slot), pooled == null ? ownSlotSize : LARGE_SLOT);
    }
    return pooled != null;
  }

  /** Posts the refilled slots in one call. It must come before the send that grants them. */
  void repost() throws IOException {
    requests.post();
  }
}
