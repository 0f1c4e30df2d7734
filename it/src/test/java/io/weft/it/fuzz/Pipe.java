package io.weft.it.fuzz;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a link whose other end is the test. It shares no rings. */
final class Pipe implements ClientLink, NodeLink {
  private final ArrayDeque<ByteBuffer> arriving = new ArrayDeque<>();
  private final Encoder sent = new Encoder(256);
  private boolean closed;

  void feed(ByteBuffer bytes) {
    arriving.add(bytes);
  }

  boolean hasInput() {
    return !closed && !arriving.isEmpty();
  }

  /** What has been offered since the last call, as frames without their lengths. */
  List<byte[]> takeFrames() {
    List<byte[]> frames = new ArrayList<>();
    for (Decoder in = new Decoder(sent.toArray()); in.remaining() > 0; ) {
      int start = in.skip(in.getInt());
      frames.add(Arrays.copyOfRange(in.array(), start, in.position()));
    }
    sent.truncate(0);
    return frames;
  }

  @Override
  public int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    int length = bytes.remaining();
    int at = sent.reserve(length);
    bytes.get(sent.array(), at, length);
    return length;
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    checkOpen();
    ByteBuffer next = arriving.peek();
    if (next == null) {
      return 0;
    }
    int length = Math.min(next.remaining(), into.remaining());
    into.put(next.slice(next.position(), length));
    if (!next.position(next.position() + length).hasRemaining()) {
      arriving.remove();
    }
    return length;
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new EOFException("the pipe is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public String scheme() {
    return "pipe";
  }

  @Override
  public void attach(Bell bell) {}

  @Override
  public void arm(boolean forCredit) {}

  @Override
  public void disarm() {}

  @Override
  public @Nullable RingShare share(Ring ring) {
    return null;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    throw new IOException("a pipe shares no rings");
  }
}
