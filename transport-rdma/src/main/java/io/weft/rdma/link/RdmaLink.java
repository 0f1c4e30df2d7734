package io.weft.rdma.link;

import io.weft.core.transport.ControlSocket;
import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A link made of an {@link RcStream} and the control socket, which reveals at once that the peer
 * has died. A link between two clients has no such socket, since the node tells each of the other's
 * death.
 */
class RdmaLink implements Link {
  final RcStream wire;

  private final @Nullable ControlSocket controlSocket;

  RdmaLink(RcStream wire, @Nullable SocketChannel socket) {
    this.wire = wire;
    controlSocket = socket == null ? null : new ControlSocket(socket);
  }

  @Override
  public final String scheme() {
    return "rdma";
  }

  @Override
  public final void attach(Bell bell) throws IOException {
    wire.checkOpen();
    wire.armedBell().attach(bell);
    if (controlSocket != null) {
      controlSocket.attachForEnd(bell);
    }
  }

  @Override
  public final int offer(ByteBuffer bytes) throws IOException {
    checkControlSocket();
    return wire.offer(bytes);
  }

  @Override
  public final int offerLarge(ByteBuffer bytes) throws IOException {
    checkControlSocket();
    return wire.offerLarge(bytes);
  }

  @Override
  public final int poll(ByteBuffer into) throws IOException {
    checkControlSocket();
    return wire.poll(into);
  }

  private void checkControlSocket() {
    if (controlSocket != null && controlSocket.isPeerGone()) {
      wire.fail(new EOFException("the peer has closed the connection"));
    }
  }

  @Override
  public final void arm(boolean forCredit) throws IOException {
    wire.arm();
  }

  @Override
  public final void disarm() {
    wire.armedBell().setArmed(false);
  }

  @Override
  public final void close() {
    wire.close();
    Quietly.close(controlSocket);
  }
}
