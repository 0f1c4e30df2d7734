package io.weft.fallback.memory;

import io.weft.core.ring.Ring;
import io.weft.core.transport.RingView;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A ring that is read in place. It does not depend on its link, so either may be closed first. */
public final class MemoryView implements RingView {
  /**
   * Reads are this short so that the bytes are still in the processor's cache when they are used.
   */
  private static final int LONGEST_READ = 32 * 1024;

  private final Ring ring;
  private boolean closed;

  /** Takes over one reference to the ring's region. */
  public MemoryView(Ring ring) {
    this.ring = ring;
  }

  @Override
  public long head() {
    return closed ? 0 : ring.head();
  }

  @Override
  public void forgetHead() {
    // Nothing is remembered: the head comes from the ring each time.
  }

  @Override
  public boolean hearsNotices() {
    return true;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // A heap buffer by contract, and its offset is used.
  public int read(long position, ByteBuffer into) throws IOException {
    if (closed) {
      throw new IOException("the view is closed");
    }
    int length = Math.min(into.remaining(), Math.min(LONGEST_READ, ring.capacity()));
    ring.read(position, into.array(), into.arrayOffset() + into.position(), length);
    into.position(into.position() + length);
    return length;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      ring.region().release();
    }
  }
}
