package io.weft.fallback.memfd;

import static io.weft.fallback.memfd.SystemCalls.libc;

import io.weft.core.wait.AdoptedDescriptor;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import io.weft.fallback.memory.Doorbell;
import java.io.IOException;

/** One end of a non-blocking socket pair, on which any byte is a ring. It is closed once. */
final class PairDoorbell implements Doorbell {
  private final AdoptedDescriptor socket;
  private final byte[] ring = new byte[1];
  private final byte[] drained = new byte[64];
  private volatile boolean readable;
  private boolean cut;

  PairDoorbell(AdoptedDescriptor socket) {
    this.socket = socket;
  }

  @Override
  public void attach(Bell bell) throws IOException {
    bell.watch(socket.channel(), () -> readable = true);
  }

  /** If the socket is full, the peer already has unread rings. */
  @Override
  public void ring() {
    noteOutcome(libc().send(socket.descriptor(), ring, ring.length, UnixSocket.MSG_NOSIGNAL));
  }

  @Override
  public boolean isPeerGone() {
    if (readable) {
      readable = false;
      noteOutcome(libc().recv(socket.descriptor(), drained, drained.length, 0));
    }
    return cut;
  }

  private void noteOutcome(long bytes) {
    cut |= bytes <= 0 && !UnixSocket.mustWait(bytes);
  }

  @Override
  public void close() {
    // The peer learns of it now, though a selector may keep the descriptor for a while.
    libc().shutdown(socket.descriptor(), UnixSocket.SHUT_RDWR);
    Quietly.close(socket.channel());
  }
}
