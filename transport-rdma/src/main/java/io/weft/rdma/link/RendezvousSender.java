package io.weft.rdma.link;

import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The loans that one end of a link has out, which come back in order. Not thread-safe. */
final class RendezvousSender {
  /** A shorter run takes few enough sends to be there before a Read's round trip would end. */
  private static final int SHORTEST = 32 * 1024;

  /** For so long, nothing is lent to a peer that had no buffer to read into. */
  private static final long PAUSE_MILLIS = 2_000;

  private final BufferPool.Account buffers;
  private final ArrayDeque<MemoryRegion> out = new ArrayDeque<>();
  private Deadline pause = Deadline.afterMillis(0);

  RendezvousSender(BufferPool.Account buffers) {
    this.buffers = buffers;
  }

  boolean wouldLend(int length) {
    return length >= SHORTEST && pause.hasPassed();
  }

  boolean isAtLimit() {
    return out.size() == RendezvousRequest.MOST;
  }

  /** Moves up to a buffer's worth of bytes into a loan, unless no buffer is idle. */
  @Nullable RendezvousRequest lend(ByteBuffer bytes) {
    MemoryRegion buffer = buffers.take();
    if (buffer == null) {
      return null;
    }
    int length = Math.min(bytes.remaining(), BufferPool.BUFFER_SIZE);
    buffer.buffer().put(0, bytes, bytes.position(), length);
    bytes.position(bytes.position() + length);
    out.add(buffer);
    return new RendezvousRequest(buffer.address(), buffer.remoteKey(), length);
  }

  /** Whether a buffer is on its way, at which the link's alarm is raised. */
  boolean orderBuffer() {
    return buffers.order();
  }

  void returned(boolean andPause) throws IOException {
    MemoryRegion buffer = out.poll();
    if (buffer == null) {
      throw new IOException("the RDMA peer has returned a loan that it did not have");
    }
    buffers.giveBack(buffer);
    if (andPause) {
      pause = Deadline.afterMillis(PAUSE_MILLIS);
    }
  }
}
