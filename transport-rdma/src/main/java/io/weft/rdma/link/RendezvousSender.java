package io.weft.rdma.link;

import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of rendezvous transfers: holds the buffers that the peer has yet to read, which
 * it returns in order. Not thread-safe.
 */
final class RendezvousSender {
  /**
   * The fewest bytes worth a rendezvous. Fewer arrive sooner by ordinary sends than after a Read's
   * round trip.
   */
  private static final int SHORTEST = 32 * 1024;

  /** How long to avoid rendezvous after the peer had no buffer to read into. */
  private static final long PAUSE_MILLIS = 2_000;

  private final BufferPool.Account buffers;
  private final int mostOpen;
  private final ArrayDeque<MemoryRegion> out = new ArrayDeque<>();
  private Deadline pause = Deadline.afterMillis(0);

  RendezvousSender(BufferPool.Account buffers, LinkShape shape) {
    mostOpen = shape.mostRendezvous;
    this.buffers = buffers;
  }

  boolean shouldUseRendezvous(int length) {
    return length >= SHORTEST && pause.hasPassed();
  }

  boolean isAtLimit() {
    return out.size() == mostOpen;
  }

  /**
   * Copies up to a buffer's worth of bytes into an exposed buffer, and returns the request that
   * describes it, or null if no buffer is idle.
   */
  @Nullable RendezvousRequest stage(ByteBuffer bytes) {
    MemoryRegion buffer = buffers.take();
    if (buffer == null) {
      return null;
    }
    int length = Math.min(bytes.remaining(), SharedDomain.FRAGMENT_SIZE);
    buffer.buffer().put(0, bytes, bytes.position(), length);
    bytes.position(bytes.position() + length);
    out.add(buffer);
    return new RendezvousRequest(buffer.address(), buffer.remoteKey(), length);
  }

  /**
   * Orders a buffer. Returns true if the link's bell will be raised when it is time to try again.
   */
  boolean orderBuffer() {
    return buffers.order();
  }

  void returned(boolean andPause) throws IOException {
    MemoryRegion buffer = out.poll();
    if (buffer == null) {
      throw new IOException("the RDMA peer has completed a rendezvous that was not open");
    }
    buffers.giveBack(buffer);
    if (andPause) {
      pause = Deadline.afterMillis(PAUSE_MILLIS);
    }
  }
}
