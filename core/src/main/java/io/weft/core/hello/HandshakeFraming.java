package io.weft.core.hello;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import io.weft.core.tls.StreamDirection;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The hello's framing on a non-blocking stream: "WEFT" and an int version, then {@link
 * HandshakeMessage}s, each after an int length. It never reads ahead, since what follows the hello
 * belongs to the link.
 *
 * <p>Garbage is a {@link MalformedException}. Not thread-safe.
 */
public final class HandshakeFraming {
  /**
   * The version of the base protocol, which both ends must have. Do not raise it: a new feature is
   * a capability.
   */
  public static final int VERSION = 5;

  static final int LONGEST_MESSAGE = 8192;

  /** The most bytes that are needed to recognize another protocol. */
  private static final int TELLING_BYTES = 16;

  private static final byte[] MAGIC = {'W', 'E', 'F', 'T'};

  private final StreamDirection source;
  private final StreamDirection sink;
  private final ByteBuffer preamble = ByteBuffer.allocate(MAGIC.length + Integer.BYTES);
  private final ByteBuffer length =
      ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private @Nullable ByteBuffer incoming;

  public HandshakeFraming(StreamDirection source, StreamDirection sink) {
    this.source = source;
    this.sink = sink;
  }

  /** Readies a socket for the hello, and for the link, whose frames and doorbells must not wait. */
  public static void prepare(SocketChannel socket) throws IOException {
    socket.configureBlocking(false);
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  public void sendVersion() throws IOException {
    write(new Encoder(preamble.capacity()).putRaw(MAGIC, 0, MAGIC.length).putInt(VERSION));
  }

  /**
   * Reads more of the peer's magic and version. Returns its first bytes if they are not Weft's, and
   * otherwise null.
   */
  public byte @Nullable [] pollForeign() throws IOException {
    fill(preamble);
    int seen = Math.min(preamble.position(), MAGIC.length);
    if (Arrays.equals(preamble.array(), 0, seen, MAGIC, 0, seen)) {
      return null;
    }
    ByteBuffer first = ByteBuffer.allocate(TELLING_BYTES).put(preamble.flip());
    // A failed read is ignored: the bytes so far already show that the peer is not Weft.
    Quietly.close(() -> source.move(first));
    return Arrays.copyOf(first.array(), first.position());
  }

  /** The peer's protocol version, or null if {@link #pollForeign} has not read all of it yet. */
  public @Nullable Integer version() {
    return preamble.hasRemaining() ? null : Bytes.getInt(preamble.array(), MAGIC.length);
  }

  /**
   * The error for a peer that is not Weft. It shows few of the bytes, since another protocol may
   * open with a password.
   */
  public static MalformedException notAHello(byte[] first) {
    String start = new String(first, 0, Math.min(first.length, 8), StandardCharsets.ISO_8859_1);
    return new MalformedException(Printable.quote(start) + " in place of Weft's greeting");
  }

  public void send(HandshakeMessage next) throws IOException {
    Encoder out = new Encoder(64).putInt(0);
    next.encode(out);
    Bytes.putInt(out.array(), 0, out.size() - Integer.BYTES);
    write(out);
  }

  /** The peer's next message, or null if it is not all here yet. */
  public @Nullable HandshakeMessage poll() throws IOException {
    if (incoming == null) {
      if (!fill(length)) {
        return null;
      }
      int size = length.clear().getInt(0);
      if (size < 1 || size > LONGEST_MESSAGE) {
        throw new MalformedException("a hello message of " + size + " bytes");
      }
      incoming = ByteBuffer.allocate(size);
    }
    ByteBuffer bytes = incoming;
    if (!fill(bytes)) {
      return null;
    }
    incoming = null;
    int offset = bytes.arrayOffset();
    return HandshakeMessage.decode(new Decoder(bytes.array(), offset, bytes.limit()));
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    if (source.move(buffer) < 0) {
      throw new EOFException("the other end closed the connection during the hello");
    }
    return !buffer.hasRemaining();
  }

  // The ends take turns, so the socket has room for a message unless the peer misbehaves.
  private void write(Encoder out) throws IOException {
    if (sink.move(ByteBuffer.wrap(out.array(), 0, out.size())) < out.size()) {
      throw new IOException("the other end does not read the hello");
    }
  }
}
