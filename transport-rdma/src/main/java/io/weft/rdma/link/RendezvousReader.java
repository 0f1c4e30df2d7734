package io.weft.rdma.link;

import io.weft.core.metric.ProcessMetric;
import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of rendezvous transfers: fetches their bytes in order, with one RDMA Read in
 * flight. Not thread-safe.
 *
 * <p>The bytes are read into a pooled buffer, so the sender's buffer can be returned before the
 * stream has consumed them. If no buffer is available, they pass a part at a time through the
 * receive slot in which the request arrived.
 */
final class RendezvousReader {
  /** The send-queue entries that this needs. */
  static final int REQUESTS = 1;

  /** The most pooled buffers that a link reads into: one is filled while the other is emptied. */
  private static final int MOST_BUFFERS = 2;

  /** The progress of one rendezvous, in bytes from its start. */
  private static final class Fetch {
    final RendezvousRequest rendezvous;
    final int slot;
    @Nullable MemoryRegion buffer;
    boolean throughSlot;
    int requested;
    int arrived;
    int consumed;

    Fetch(RendezvousRequest rendezvous, int slot) {
      this.rendezvous = rendezvous;
      this.slot = slot;
    }

    /**
     * The offset at which a byte of the rendezvous lands, in the pooled buffer or else in the
     * receive slots.
     */
    int offsetOf(int index) {
      return throughSlot
          ? slot * ReceiveBuffers.SLOT_SIZE + index % ReceiveBuffers.SLOT_SIZE
          : index;
    }
  }

  private final BufferPool.Account buffers;
  private final MemoryRegion slots;
  private final SendRequests requests;
  private final ArrayDeque<Fetch> unconsumed = new ArrayDeque<>();
  private final ArrayDeque<Fetch> unfetched = new ArrayDeque<>();
  private final ArrayDeque<Fetch> unreturned = new ArrayDeque<>();

  RendezvousReader(BufferPool.Account buffers, MemoryRegion slots, QueuePair pair, int firstId) {
    this.buffers = buffers;
    this.slots = slots;
    requests = new SendRequests(pair, REQUESTS, firstId);
  }

  /**
   * Queues a rendezvous request. Its receive slot is not reposted until {@link #read} has consumed
   * all of its bytes.
   */
  void add(RendezvousRequest rendezvous, int slot) throws IOException {
    if (unfetched.size() + unreturned.size() == RendezvousRequest.MOST) {
      throw new IOException(
          "the RDMA peer has more than " + RendezvousRequest.MOST + " rendezvous requests open");
    }
    Fetch fetch = new Fetch(rendezvous, slot);
    unconsumed.add(fetch);
    unfetched.add(fetch);
  }

  /** Starts the next Read, if there is one to start and a place for its bytes. */
  void fetch() throws IOException {
    Fetch next = unfetched.peek();
    if (next == null || next.consumed < next.requested || !findPlace(next)) {
      return;
    }
    int left = next.rendezvous.length() - next.requested;
    int length = next.throughSlot ? Math.min(left, ReceiveBuffers.SLOT_SIZE) : left;
    requests.setSource(0, next.rendezvous.address() + next.requested, next.rendezvous.key());
    requests.addRead(0, placeOf(next), next.offsetOf(next.requested), length, true);
    next.requested += length;
    requests.post();
  }

  private boolean findPlace(Fetch fetch) {
    if (!fetch.throughSlot && buffers.held() < MOST_BUFFERS) {
      fetch.buffer = buffers.take();
      // If this link holds a buffer, waiting for it is faster than reading through the slot.
      fetch.throughSlot = fetch.buffer == null && !buffers.order() && buffers.held() == 0;
    }
    return fetch.throughSlot || fetch.buffer != null;
  }

  private MemoryRegion placeOf(Fetch fetch) {
    return fetch.buffer == null ? slots : fetch.buffer;
  }

  /** Handles the completion of the Read in flight. */
  void completed() {
    Fetch fetch = unfetched.element();
    ProcessMetric.LARGE_BYTES_READ.add(fetch.requested - fetch.arrived);
    fetch.arrived = fetch.requested;
    if (fetch.arrived == fetch.rendezvous.length()) {
      unreturned.add(unfetched.remove());
    }
  }

  /** Whether the oldest rendezvous, which must exist, has bytes to {@link #read}. */
  boolean isReadable() {
    Fetch oldest = unconsumed.element();
    return oldest.consumed < oldest.arrived;
  }

  /**
   * Copies out what has arrived of the oldest rendezvous, and returns whether it is now fully
   * consumed.
   */
  boolean read(ByteBuffer into) {
    Fetch oldest = unconsumed.element();
    int length = Math.min(oldest.arrived - oldest.consumed, into.remaining());
    into.put(into.position(), placeOf(oldest).buffer(), oldest.offsetOf(oldest.consumed), length);
    into.position(into.position() + length);
    oldest.consumed += length;
    if (oldest.consumed < oldest.rendezvous.length()) {
      return false;
    }
    unconsumed.remove();
    if (oldest.buffer != null) {
      buffers.giveBack(oldest.buffer);
    }
    return true;
  }

  boolean owesReturn() {
    return !unreturned.isEmpty();
  }

  /**
   * Removes the oldest fully fetched rendezvous, and returns the kind of send that gives its buffer
   * back to the peer.
   */
  int nextReturn() {
    return unreturned.remove().throughSlot ? SendHeader.RETURN_AND_PAUSE : SendHeader.RETURN;
  }
}
