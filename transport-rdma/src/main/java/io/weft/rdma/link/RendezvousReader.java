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
 * The receiving side of rendezvous transfers: fetches their bytes in order, with an RDMA Read in
 * flight for each. Not thread-safe.
 *
 * <p>The bytes are read into a pooled buffer, so the sender's buffer can be returned before the
 * stream has consumed them. If no buffer is available, they pass a part at a time through a small
 * landing of the link's own.
 */
final class RendezvousReader {
  /** The send-queue entries that this can use. */
  static final int MOST_REQUESTS = LinkShape.GROWING.mostRendezvous;

  static final int LANDING_SIZE = 4096;

  /** The progress of one rendezvous, in bytes from its start. */
  private static final class Fetch {
    final RendezvousRequest rendezvous;
    @Nullable MemoryRegion buffer;
    boolean usesLanding;
    int requested;
    int arrived;
    int consumed;

    Fetch(RendezvousRequest rendezvous) {
      this.rendezvous = rendezvous;
    }

    /** The offset at which a byte of the rendezvous lands. */
    int offsetOf(int index) {
      return usesLanding ? index % LANDING_SIZE : index;
    }
  }

  private final BufferPool.Account buffers;
  private final MemoryRegion landing;
  private final SendRequests requests;
  private final int depth;
  private final int mostOpen;
  private final ArrayDeque<Fetch> unconsumed = new ArrayDeque<>();
  private final ArrayDeque<Fetch> unrequested = new ArrayDeque<>();
  private final ArrayDeque<Fetch> inFlight = new ArrayDeque<>();
  private final ArrayDeque<Fetch> unreturned = new ArrayDeque<>();
  private int open;
  private int nextRequest;

  RendezvousReader(
      BufferPool.Account buffers,
      MemoryRegion landing,
      LinkShape shape,
      QueuePair pair,
      int depth,
      long firstId) {
    this.buffers = buffers;
    this.landing = landing;
    this.depth = depth;
    mostOpen = shape.mostRendezvous;
    requests = new SendRequests(pair, depth, firstId);
  }

  void add(RendezvousRequest rendezvous) throws IOException {
    if (open == mostOpen) {
      throw new IOException(
          "the RDMA peer has more than " + mostOpen + " rendezvous requests open");
    }
    open++;
    Fetch fetch = new Fetch(rendezvous);
    unconsumed.add(fetch);
    unrequested.add(fetch);
  }

  /** Starts the next Reads, as far as there is a place for their bytes. */
  void fetch() throws IOException {
    for (Fetch next = unrequested.peek();
        next != null
            && inFlight.size() < depth
            && next.consumed == next.requested
            && findPlace(next);
        next = unrequested.peek()) {
      int left = next.rendezvous.length() - next.requested;
      int length = next.usesLanding ? Math.min(left, LANDING_SIZE) : left;
      requests.setSource(
          nextRequest, next.rendezvous.address() + next.requested, next.rendezvous.key());
      requests.addRead(nextRequest, placeOf(next), next.offsetOf(next.requested), length, true);
      nextRequest = (nextRequest + 1) % depth;
      next.requested += length;
      inFlight.add(next);
      if (length == left) {
        unrequested.remove();
      }
    }
    requests.post();
  }

  private boolean findPlace(Fetch fetch) {
    if (!fetch.usesLanding && buffers.held() < mostOpen) {
      fetch.buffer = buffers.take();
      // An earlier rendezvous has the landing, or else a buffer, which it is faster to wait for.
      fetch.usesLanding =
          fetch.buffer == null && !buffers.order() && fetch.equals(unconsumed.peek());
    }
    return fetch.usesLanding || fetch.buffer != null;
  }

  private MemoryRegion placeOf(Fetch fetch) {
    return fetch.buffer == null ? landing : fetch.buffer;
  }

  /** Handles the completion of the oldest Read. */
  void completed() {
    Fetch fetch = inFlight.remove();
    ProcessMetric.LARGE_BYTES_READ.add(fetch.requested - fetch.arrived);
    fetch.arrived = fetch.requested;
    if (fetch.arrived == fetch.rendezvous.length()) {
      unreturned.add(fetch);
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
    open--;
    return unreturned.remove().usesLanding ? SendHeader.RETURN_AND_PAUSE : SendHeader.RETURN;
  }
}
