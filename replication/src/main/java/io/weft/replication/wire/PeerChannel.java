package io.weft.replication.wire;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.transport.Link;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;

/**
 * A request-reply channel over a link: the two ends take turns to send one frame, which is an int
 * length and then the bytes. Its methods block, and fail if the link makes no progress for too long
 * or the thread is interrupted. For one thread.
 */
final class PeerChannel implements AutoCloseable {
  private static final int LARGEST_FRAME = 8 << 20;
  private static final int SMALL = 64 << 10;
  private static final int SLACK = 1 << 10;

  private final Link link;
  private final Sleeper sleeper;
  private final long patienceMillis;
  private final Encoder out = new Encoder(SMALL);
  private ByteBuffer in = ByteBuffer.allocate(SMALL);

  /** Takes over the link, and closes it if this fails. */
  PeerChannel(Link link, long patienceMillis) throws IOException {
    this.link = link;
    this.patienceMillis = patienceMillis;
    try {
      sleeper = new Sleeper();
    } catch (IOException e) {
      link.close();
      throw e;
    }
    try {
      link.attach(sleeper.newBell(() -> {}));
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Begins the frame that {@link #send} sends. */
  Encoder frame() {
    out.truncate(0);
    return out.putInt(0);
  }

  void send() throws IOException {
    Bytes.putInt(out.array(), 0, out.size() - Integer.BYTES);
    ByteBuffer bytes = ByteBuffer.wrap(out.array(), 0, out.size());
    Deadline deadline = Deadline.afterMillis(patienceMillis);
    while (bytes.hasRemaining()) {
      if (link.offer(bytes) > 0) {
        deadline = Deadline.afterMillis(patienceMillis);
      } else {
        link.arm(true);
        sleep(deadline);
      }
    }
  }

  /** Receives the next frame, which is valid until the next call of this method. */
  Decoder receive() throws IOException {
    in.clear();
    fill(Integer.BYTES);
    int length = Bytes.getInt(in.array(), 0);
    if (length < 0 || length > LARGEST_FRAME) {
      throw new MalformedException("a frame of " + length + " bytes");
    }
    int size = Integer.BYTES + length;
    if (size > in.capacity()) {
      in = ByteBuffer.allocate(size + SLACK).put(in.flip());
    }
    fill(size);
    if (in.position() > size) {
      throw new MalformedException("a frame out of turn");
    }
    return new Decoder(in.array(), Integer.BYTES, length);
  }

  private void fill(int size) throws IOException {
    Deadline deadline = Deadline.afterMillis(patienceMillis);
    while (in.position() < size) {
      link.arm(false);
      if (link.poll(in) > 0) {
        deadline = Deadline.afterMillis(patienceMillis);
      } else {
        sleep(deadline);
      }
    }
  }

  private void sleep(Deadline deadline) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the wait for the other replica was interrupted");
    }
    if (deadline.hasPassed()) {
      throw new IOException("it was silent for " + patienceMillis + " ms");
    }
    sleeper.sleep(deadline.remainingMillis());
  }

  @Override
  public void close() {
    link.close();
    sleeper.close();
  }
}
