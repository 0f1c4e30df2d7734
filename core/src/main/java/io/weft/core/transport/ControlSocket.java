package io.weft.core.transport;

import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * The hello's socket, kept open beside a shared-memory or RDMA link. It closes when the peer dies,
 * and a byte on it is a doorbell.
 */
public final class ControlSocket implements AutoCloseable {
  private final SocketChannel socket;
  private final ByteBuffer drained = ByteBuffer.allocate(64);
  private final ByteBuffer doorbell = ByteBuffer.allocate(1);
  private volatile boolean readable;
  private volatile boolean cut;

  public ControlSocket(SocketChannel socket) {
    this.socket = socket;
  }

  /** Rings the bell for a doorbell or the peer's death. */
  public void attach(Bell bell) throws IOException {
    bell.watch(socket, () -> readable = true);
  }

  /** Rings the bell for the peer's death, on a link that has no doorbells. */
  public void attachForEnd(Bell bell) throws IOException {
    bell.watchForEnd(socket, () -> readable = true);
  }

  /**
   * Drains any doorbell bytes, and tells whether the peer is gone. It makes a system call only
   * after the sleeper has seen the socket readable. Only the thread that is using the link may
   * call.
   */
  public boolean isPeerGone() {
    if (readable) {
      readable = false;
      try {
        if (socket.read(drained.clear()) < 0) {
          cut = true;
        }
      } catch (IOException e) {
        cut = true;
      }
    }
    return cut;
  }

  /**
   * Wakes the peer. If the socket is full, the peer already has unread doorbells. Any thread may
   * call.
   */
  public void ring() {
    try {
      synchronized (doorbell) {
        socket.write(doorbell.clear());
      }
    } catch (IOException e) {
      cut = true;
    }
  }

  @Override
  public void close() {
    Quietly.close(socket);
  }
}
