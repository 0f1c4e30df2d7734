package io.weft.rdma.link;

import io.weft.core.transport.Lifeline;
import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A {@link Wire} with the hello's socket beside it, which tells at once of the peer's death. */
abstract class RdmaLink implements Link {
  final Wire wire;

  private final Lifeline lifeline;

  RdmaLink(Wire wire, SocketChannel socket) {
    this.wire = wire;
    lifeline = new Lifeline(socket);
  }

  @Override
  public final String scheme() {
    return "rdma";
  }

  @Override
  public final void attach(Bell bell) throws IOException {
    wire.checkOpen();
    wire.alarm().attach(bell);
    lifeline.attach(bell);
  }

  @Override
  public final int offer(ByteBuffer bytes) throws IOException {
    checkLifeline();
    return wire.offer(bytes);
  }

  @Override
  public final int offerLarge(ByteBuffer bytes) throws IOException {
    checkLifeline();
    return wire.offerLarge(bytes);
  }

  @Override
  public final int poll(ByteBuffer into) throws IOException {
    checkLifeline();
    return wire.poll(into);
  }

  private void checkLifeline() {
    if (lifeline.isCut()) {
      wire.fail(new EOFException("the peer has closed the connection"));
    }
  }

  @Override
  public final void arm(boolean forCredit) throws IOException {
    wire.arm();
  }

  @Override
  public final void disarm() {
    wire.alarm().setArmed(false);
  }

  @Override
  public final void close() {
    wire.close();
    lifeline.close();
  }
}
