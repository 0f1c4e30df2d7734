package io.weft.rdma.link;

import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A link's sends, staged one after another in a ring of registered memory. Not thread-safe.
 *
 * <p>Only a few sends are signalled, and each completion frees all earlier sends. They are
 * signalled often enough that a completion is always pending when the ring or the send queue is
 * full.
 */
final class SendBuffers {
  static final int REQUESTS = 32;
  static final int SIZE = 64 * 1024;

  private static final int CACHE_LINE = 64;

  private final MemoryRegion memory;
  private final SendRequests requests;

  /** For each request, what {@link #sent} and {@link #staged} were just after it was last used. */
  private final long[] sentAfter = new long[REQUESTS];

  private final long[] stagedAfter = new long[REQUESTS];
  private long sent;
  private long staged;
  private long sentAtSignal;
  private long stagedAtSignal;
  private long sentAndDone;
  private long stagedAndDone;

  SendBuffers(QueuePair pair, MemoryRegion memory, int firstId) {
    this.memory = memory;
    requests = new SendRequests(pair, REQUESTS, firstId);
  }

  boolean hasRoomFor(int payload) {
    int length = SendHeader.SIZE + payload;
    return sent - sentAndDone < REQUESTS && startOf(length) + length - stagedAndDone <= SIZE;
  }

  /** A send is never split at the ring's end; it starts again at the beginning. */
  private long startOf(int length) {
    long left = SIZE - staged % SIZE;
    return length <= left ? staged : staged + left;
  }

  /** Adds a send, for which there must be room, to the next post. */
  void add(int header, ByteBuffer source, int payload) {
    int length = SendHeader.SIZE + payload;
    long start = startOf(length);
    int at = (int) (start % SIZE);
    memory
        .buffer()
        .putInt(at, header)
        .put(at + SendHeader.SIZE, source, source.position(), payload);
    source.position(source.position() + payload);

    int request = (int) (sent++ % REQUESTS);
    staged = (start + length + CACHE_LINE - 1) & -CACHE_LINE;
    sentAfter[request] = sent;
    stagedAfter[request] = staged;
    boolean signalled = sent - sentAtSignal >= REQUESTS / 2 || staged - stagedAtSignal >= SIZE / 2;
    if (signalled) {
      sentAtSignal = sent;
      stagedAtSignal = staged;
    }
    requests.addSend(request, memory, at, length, signalled);
  }

  void post() throws IOException {
    requests.post();
  }

  /** Handles the completion of a work request, whose number is relative to the first id. */
  void completed(int request) {
    sentAndDone = sentAfter[request];
    stagedAndDone = stagedAfter[request];
  }
}
