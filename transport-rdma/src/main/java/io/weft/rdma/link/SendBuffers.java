package io.weft.rdma.link;

import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A link's sends, staged one after another in a ring of registered memory: the link's own small
 * one, or a larger one while it is busy. Not thread-safe.
 *
 * <p>Only a few sends are signalled, and each completion frees all earlier sends. They are
 * signalled often enough that a completion is always pending when the ring or the send queue is
 * full.
 */
final class SendBuffers {
  static final int MOST_REQUESTS = 32;

  /** The size of the link's own ring, which is at the start of its memory. */
  static final int OWN_SIZE = 12 * 1024;

  private static final int CACHE_LINE = 64;

  /** A send of this length counts as a demand for the larger ring. */
  private static final int LONG_SEND = LinkShape.GROWING.slotSize;

  private final MemoryRegion own;
  private final BusyBuffer busy;
  private final SendRequests requests;
  private final int depth;
  private MemoryRegion memory;
  private int size = OWN_SIZE;

  /**
   * What {@link #staged} was when this ring was taken up. The bytes before that are in the other.
   */
  private long ringStart;

  /** For each request, what {@link #sent} and {@link #staged} were just after it was last used. */
  private final long[] sentAfter;

  private final long[] stagedAfter;
  private long sent;
  private long staged;
  private long sentAtSignal;
  private long stagedAtSignal;
  private long sentAndDone;
  private long stagedAndDone;

  SendBuffers(QueuePair pair, int depth, long firstId, MemoryRegion own, BusyBuffer busy) {
    this.depth = depth;
    this.own = own;
    this.busy = busy;
    memory = own;
    requests = new SendRequests(pair, depth, firstId);
    sentAfter = new long[depth];
    stagedAfter = new long[depth];
  }

  /** The longest send, with its header, until the next post. */
  int longestSend() {
    return size / 4;
  }

  boolean hasRoomFor(int payload) {
    int length = SendHeader.SIZE + payload;
    if (startOf(length) + length - Math.max(stagedAndDone, ringStart) > size) {
      busy.onDemand();
      return false;
    }
    return sent - sentAndDone < depth;
  }

  /** A send is never split at the ring's end; it starts again at the beginning. */
  private long startOf(int length) {
    long left = size - (staged - ringStart) % size;
    return length <= left ? staged : staged + left;
  }

  /** Adds a send, for which there must be room, to the next post. */
  void add(int header, ByteBuffer source, int payload) {
    int length = SendHeader.SIZE + payload;
    long start = startOf(length);
    int at = (int) ((start - ringStart) % size);
    memory
        .buffer()
        .putInt(at, header)
        .put(at + SendHeader.SIZE, source, source.position(), payload);
    source.position(source.position() + payload);
    if (length >= LONG_SEND) {
      busy.onDemand();
    }
    // The completion of a ring's first send shows that the other ring is free.
    boolean isFirst = ringStart > 0 && staged == ringStart;
    int request = (int) (sent++ % depth);
    staged = (start + length + CACHE_LINE - 1) & -CACHE_LINE;
    sentAfter[request] = sent;
    stagedAfter[request] = staged;
    boolean signalled =
        isFirst || sent - sentAtSignal >= depth / 2 || staged - stagedAtSignal >= size / 2;
    if (signalled) {
      sentAtSignal = sent;
      stagedAtSignal = staged;
    }
    requests.addSend(request, memory, at, length, signalled);
  }

  /** Posts the sends, and then chooses the ring for the next ones. */
  void post() throws IOException {
    requests.post();
    MemoryRegion wanted = Objects.requireNonNullElse(busy.ifBusy(), own);
    if (!wanted.equals(memory) && isOtherRingFree()) {
      memory = wanted;
      size = wanted.equals(own) ? OWN_SIZE : SharedDomain.BUSY_SEND_SIZE;
      ringStart = staged;
    }
  }

  private boolean isOtherRingFree() {
    return stagedAndDone >= ringStart;
  }

  /** Handles the completion of a work request, whose number is relative to the first id. */
  void completed(int request) {
    sentAndDone = sentAfter[request];
    stagedAndDone = stagedAfter[request];
    if (memory.equals(own) && isOtherRingFree()) {
      busy.releaseIfQuiet();
    }
  }
}
