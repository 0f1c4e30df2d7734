package io.weft.core.multiplex;

import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * One end of a link for a single thread, which is as awkward as the contract allows: it cuts reads
 * at random, learns of credit only in a poll, and rings only for what happens after it was armed.
 */
final class SteppedLink implements ClientLink, NodeLink {
  private final ByteBuffer arrived;
  private final RandomGenerator random;
  private SteppedLink peer;
  private Bell bell;
  private int credit;
  private boolean isArmed;
  private boolean isArmedForCredit;
  boolean isClosed;
  RingShare nextShare;

  private SteppedLink(int capacity, RandomGenerator random) {
    arrived = ByteBuffer.allocate(capacity);
    credit = capacity;
    this.random = random;
  }

  static SteppedLink pair(int capacity, RandomGenerator random) {
    SteppedLink one = new SteppedLink(capacity, random);
    one.peer = new SteppedLink(capacity, random);
    one.peer.peer = one;
    return one;
  }

  SteppedLink peer() {
    return peer;
  }

  @Override
  public String scheme() {
    return "stepped";
  }

  @Override
  public void attach(Bell own) {
    bell = own;
  }

  @Override
  public int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    int length = Math.min(credit, bytes.remaining());
    if (length > 0) {
      credit -= length;
      peer.arrived.put(bytes.slice(bytes.position(), length));
      bytes.position(bytes.position() + length);
      peer.ringIfArmed();
    }
    return length;
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    checkOpen();
    credit = peer.arrived.remaining();
    if (arrived.position() == 0 && peer.isClosed) {
      throw new EOFException("the other end closed the connection");
    }
    int length = Math.min(arrived.position(), 1 + random.nextInt(1 << random.nextInt(18)));
    length = Math.min(length, into.remaining());
    if (length > 0) {
      into.put(arrived.flip().slice(0, length));
      arrived.position(length).compact();
      if (peer.isArmedForCredit) {
        peer.ringIfArmed();
      }
    }
    return length;
  }

  private void ringIfArmed() {
    if (isArmed) {
      disarm();
      bell.ring();
    }
  }

  @Override
  public void arm(boolean forCredit) throws IOException {
    checkOpen();
    isArmed = true;
    isArmedForCredit = forCredit;
  }

  @Override
  public void disarm() {
    isArmed = false;
    isArmedForCredit = false;
  }

  private void checkOpen() throws IOException {
    if (isClosed) {
      throw new IOException("the link is closed");
    }
  }

  @Override
  public RingShare share(Ring ring) {
    return nextShare;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    throw new IOException("no rings");
  }

  @Override
  public void close() {
    isClosed = true;
    peer.ringIfArmed();
  }
}
