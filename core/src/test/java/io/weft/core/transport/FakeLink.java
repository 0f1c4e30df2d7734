package io.weft.core.transport;

import io.weft.core.codec.Encoder;
import io.weft.core.ring.Ring;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * One end of a link in memory, for one thread. It never runs out of credit, rings no bell and
 * shares no rings.
 */
public class FakeLink implements ClientLink, NodeLink {
  private final Encoder arrived = new Encoder(256);
  private final IntUnaryOperator piece;
  private FakeLink peer;
  private int taken;
  private boolean closed;

  public FakeLink() {
    this(most -> most);
  }

  /** {@code piece} chooses how many bytes one call moves, given the most that it could. */
  public FakeLink(IntUnaryOperator piece) {
    this.piece = piece;
  }

  /** The other end. */
  public final FakeLink peer() {
    if (peer == null) {
      peer = new FakeLink(piece);
      peer.peer = this;
    }
    return peer;
  }

  /** How many bytes have arrived at this end and are yet to be read. */
  public final int unread() {
    return arrived.size() - taken;
  }

  /** Reads all that has arrived at this end. */
  public final byte[] takeArrived() {
    byte[] all = Arrays.copyOfRange(arrived.array(), taken, arrived.size());
    taken = 0;
    arrived.truncate(0);
    return all;
  }

  @Override
  public int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    Encoder target = peer().arrived;
    int count = piece.applyAsInt(bytes.remaining());
    int offset = target.reserve(count);
    bytes.get(target.array(), offset, count);
    return count;
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    checkOpen();
    int count = piece.applyAsInt(Math.min(into.remaining(), unread()));
    into.put(arrived.array(), taken, count);
    taken += count;
    if (unread() == 0) {
      taken = 0;
      arrived.truncate(0);
    }
    return count;
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new EOFException("the link is closed");
    }
  }

  public final boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public final String scheme() {
    return "fake";
  }

  @Override
  public final void attach(Bell bell) {}

  @Override
  public final void arm(boolean forCredit) {}

  @Override
  public final void disarm() {}

  @Override
  public final RingShare share(Ring ring) {
    return null;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    throw new IOException("a fake link shares no rings");
  }
}
