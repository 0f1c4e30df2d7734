package io.weft.fallback.tcp;

import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Either end of a link on a socket, whose send buffer is the credit. The socket is non-blocking, so
 * an interrupt does not close it.
 */
final class TcpLink implements ClientLink, NodeLink {
  private static final int CHUNK = 64 * 1024;

  /**
   * One staging buffer for all the links of a node's thread. A node has many links, and by default
   * no more direct memory than heap.
   */
  private static final ThreadLocal<ByteBuffer> OF_THREAD =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(CHUNK));

  private final SocketChannel socket;

  /** Spares the JDK a temporary buffer. It holds nothing between calls, so it serves both ways. */
  private final Supplier<ByteBuffer> stagingBuffer;

  private volatile @Nullable SelectionKey key;
  private volatile boolean armed = true;

  private TcpLink(SocketChannel socket, Supplier<ByteBuffer> stagingBuffer) {
    this.socket = socket;
    this.stagingBuffer = stagingBuffer;
  }

  /** Any number of threads may use a client's link, so it has a buffer of its own. */
  static TcpLink ofClient(SocketChannel socket) {
    ByteBuffer own = ByteBuffer.allocateDirect(CHUNK);
    return new TcpLink(socket, () -> own);
  }

  static TcpLink ofNode(SocketChannel socket) {
    return new TcpLink(socket, OF_THREAD::get);
  }

  @Override
  public String scheme() {
    return TcpTransport.SCHEME;
  }

  @Override
  public void attach(Bell bell) throws IOException {
    key = bell.watch(socket, this::onReady);
  }

  @Override
  public int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    ByteBuffer staging = stagingBuffer.get();
    int start = bytes.position();
    while (bytes.hasRemaining()) {
      int length = Math.min(CHUNK, bytes.remaining());
      staging.clear().put(0, bytes, bytes.position(), length).limit(length);
      int written = socket.write(staging);
      bytes.position(bytes.position() + written);
      if (written < length) {
        break;
      }
    }
    return bytes.position() - start;
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    checkOpen();
    ByteBuffer staging = stagingBuffer.get();
    int count;
    try {
      count = socket.read(staging.clear().limit(Math.min(CHUNK, into.remaining())));
    } catch (IOException e) {
      throw (EOFException)
          new EOFException("the connection broke: " + Printable.reason(e)).initCause(e);
    }
    if (count < 0) {
      throw new EOFException("the other end closed the connection");
    }
    if (count > 0) {
      into.put(staging.flip());
    }
    return count;
  }

  @Override
  public void arm(boolean forCredit) throws IOException {
    checkOpen();
    armed = true;
    watch(SelectionKey.OP_READ | (forCredit ? SelectionKey.OP_WRITE : 0));
  }

  @Override
  public void armForCredit() throws IOException {
    checkOpen();
    armed = false;
    watch(SelectionKey.OP_WRITE);
  }

  private void watch(int wanted) throws IOException {
    SelectionKey watched = Objects.requireNonNull(key, "The link has no bell");
    try {
      if (wanted == SelectionKey.OP_WRITE) {
        watched.interestOpsAnd(wanted);
      }
      if ((watched.interestOpsOr(wanted) & wanted) != wanted) {
        // A select that is under way on another thread does not see the change.
        watched.selector().wakeup();
      }
    } catch (CancelledKeyException e) {
      throw new IOException("the link's thread has stopped", e);
    }
  }

  @Override
  public void disarm() {
    armed = false;
  }

  /**
   * Runs on the sleeper's thread, just before the bell rings. Watching stops here and not in {@link
   * #disarm}, so a link that wakes, polls and sleeps again costs no system call for it. If this
   * undoes a concurrent {@link #arm}, the ring that follows answers that arm.
   */
  private void onReady() {
    SelectionKey watched = key;
    try {
      if (watched != null) {
        watched.interestOpsAnd(armed ? SelectionKey.OP_READ : 0);
      }
    } catch (CancelledKeyException closedMeanwhile) {
      key = null;
    }
  }

  @Override
  public boolean canShare() {
    return false;
  }

  @Override
  public @Nullable RingShare share(Ring ring) {
    return null;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    throw new IOException("a ring cannot be read over TCP");
  }

  private void checkOpen() throws IOException {
    if (!socket.isOpen()) {
      throw new IOException("the link is closed");
    }
  }

  @Override
  public void close() {
    Quietly.close(socket);
    SelectionKey watched = key;
    if (watched != null) {
      // The descriptor of a watched socket is freed only by its selector's next select.
      watched.selector().wakeup();
    }
  }
}
