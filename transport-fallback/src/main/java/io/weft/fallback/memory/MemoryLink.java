package io.weft.fallback.memory;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link made of two {@link ByteRing}s.
 *
 * <p>The doorbell is rung only for an end that sleeps. That end stores the events that it wants and
 * then loads the indexes; its peer stores an index and then loads the wanted events. All four
 * accesses are volatile, so at least one of the two sees the other.
 */
public abstract class MemoryLink implements Link {
  /** The bytes of zeroed memory that a link needs. */
  public static final int SIZE = 2 * ByteRing.SIZE;

  /** The bytes that each end writes, of a link whose ends cannot write to each other's memory. */
  public static final int HALF_SIZE = ByteRing.SIZE;

  private static final long DATA = 1;
  private static final long CREDIT = 2;

  /** Which end a link is. */
  public enum End {
    CLIENT,
    NODE
  }

  private final Region region;
  private final Doorbell doorbell;
  private final ByteRing out;
  private final ByteRing in;
  private final Announcer announcer = new WakeReader();
  private @Nullable Bell bell;
  private boolean refused;
  private volatile boolean closed;

  /** Takes over one reference to a region, whose last {@link #SIZE} bytes it uses. */
  protected MemoryLink(Region region, End end, Doorbell doorbell) {
    this.region = region;
    this.doorbell = doorbell;
    int toNode = region.buffer().capacity() - SIZE;
    int toClient = toNode + ByteRing.SIZE;
    out = new ByteRing(region.buffer(), end == End.CLIENT ? toNode : toClient);
    in = new ByteRing(region.buffer(), end == End.CLIENT ? toClient : toNode);
  }

  /**
   * Takes over one reference to each of two regions of {@link #HALF_SIZE} bytes. It writes only to
   * its own.
   */
  protected MemoryLink(Region own, Region peers, Doorbell doorbell) {
    this.doorbell = doorbell;
    region =
        new Region(
            own.buffer(),
            null,
            () -> {
              own.release();
              peers.release();
            });
    out = new ByteRing(own.buffer(), peers.buffer());
    in = new ByteRing(peers.buffer(), own.buffer());
  }

  @Override
  public final void attach(Bell bell) throws IOException {
    checkOpen();
    this.bell = bell;
    doorbell.attach(bell);
  }

  @Override
  public final int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    int count = out.write(bytes);
    refused = bytes.hasRemaining();
    if (count > 0) {
      wake(DATA);
    } else if (refused && isPeerGone()) {
      throw peerGone();
    }
    return count;
  }

  @Override
  public final int poll(ByteBuffer into) throws IOException {
    checkOpen();
    if (in.isEmpty()) {
      if (!isPeerGone()) {
        return 0;
      }
      // The peer may have written just before it closed.
      if (in.isEmpty()) {
        throw peerGone();
      }
    }
    int count = in.read(into);
    if (in.free()) {
      wake(CREDIT);
    }
    return count;
  }

  @Override
  public final void arm(boolean forCredit) throws IOException {
    checkOpen();
    // Drain old doorbells first, or the caller's last poll would drain a new one with them.
    doorbell.isPeerGone();
    out.want(forCredit ? DATA | CREDIT : DATA);
    // The caller's last poll would not show credit that has come since the refusal.
    if (forCredit && refused && out.room(1) > 0 && bell != null) {
      refused = false;
      bell.ring();
    }
  }

  @Override
  public final void disarm() {
    if (!closed) {
      out.want(0);
    }
  }

  /**
   * Shares a ring with the other end. Any thread may call, also after {@link #close}.
   *
   * @param onClose runs before the ring is let go
   */
  protected final RingShare newShare(Ring ring, byte[] descriptor, Runnable onClose)
      throws IOException {
    try {
      // The announcer touches the link's memory, perhaps while another thread closes the link.
      region.retain();
    } catch (IllegalStateException e) {
      throw new IOException("the link is closed", e);
    }
    Region shared = ring.region().retain();
    return new MemoryShare(
        descriptor,
        announcer,
        () -> {
          onClose.run();
          shared.release();
          region.release();
        });
  }

  /** The bell that this link rings, which its direct paths share. */
  protected final Bell bell() {
    return Objects.requireNonNull(bell);
  }

  private void wake(long event) {
    if (in.claimWakeUp(event)) {
      doorbell.ring();
    }
  }

  private boolean isPeerGone() {
    return doorbell.isPeerGone() || in.isClosed();
  }

  private static EOFException peerGone() {
    return new EOFException("the other end closed the connection");
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the link is closed");
    }
  }

  @Override
  public final void close() {
    if (!closed) {
      closed = true;
      out.markClosed();
      doorbell.close();
      region.release();
    }
  }

  /** The reader looks at the ring's own head, so a notice has only to wake it. */
  private final class WakeReader implements Announcer {
    @Override
    public void announce(long head) {
      if (!closed) {
        wake(DATA);
      }
    }

    @Override
    public boolean isLossy() {
      return false;
    }
  }
}
