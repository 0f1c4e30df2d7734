package io.weft.fallback.shm;

import io.weft.core.ring.Ring;
import io.weft.fallback.memfd.Memfd;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A sealed memfd that follows a topic's ring. It is made on the node's worker thread, and from then
 * on only the node's thread writes it. Whoever calls keeps the original ring's region alive.
 */
final class RingCopy implements AutoCloseable {
  private final Ring original;
  private final Memfd memfd;
  private final Ring copy;
  private long head;

  RingCopy(Ring original) throws IOException {
    this.original = original;
    memfd = Memfd.create("weft-ring", Ring.DATA_OFFSET + original.capacity());
    try {
      copy = new Ring(original.id(), memfd.mapToWrite());
    } catch (IOException | RuntimeException e) {
      memfd.close();
      throw e;
    }
    try {
      memfd.seal();
    } catch (IOException e) {
      close();
      throw e;
    }
    // This races the node's thread, but what that overwrites meanwhile is copied again next time.
    catchUp();
  }

  Memfd memfd() {
    return memfd;
  }

  /** Copies what has been published since the last call, as far as the ring still has it. */
  void catchUp() {
    long latest = original.head();
    if (latest > head) {
      int capacity = copy.capacity();
      int length = (int) Math.min(latest - head, capacity);
      int index = (int) (latest - length) & (capacity - 1);
      int beforeEnd = Math.min(length, capacity - index);
      transfer(index, beforeEnd);
      transfer(0, length - beforeEnd);
      head = latest;
      copy.publish(latest);
    }
  }

  private void transfer(int index, int length) {
    ByteBuffer from = original.region().buffer();
    copy.region().buffer().put(Ring.DATA_OFFSET + index, from, Ring.DATA_OFFSET + index, length);
  }

  /** Called once. */
  @Override
  public void close() {
    memfd.close();
    copy.region().release();
  }
}
