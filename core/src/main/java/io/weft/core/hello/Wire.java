package io.weft.core.hello;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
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
 * The hello's framing on a non-blocking socket: "WEFT" and an int version, then {@link Step}s, each
 * after an int length. It never reads ahead, since what follows the hello belongs to the link.
 *
 * <p>Garbage is a {@link MalformedException}. Not thread-safe.
 */
final class Wire {
  static final int VERSION = 3;
  static final int LONGEST_STEP = 8192;

  private static final byte[] MAGIC = {'W', 'E', 'F', 'T'};

  private final SocketChannel socket;
  private final ByteBuffer preamble = ByteBuffer.allocate(MAGIC.length + Integer.BYTES);
  private final ByteBuffer length =
      ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private @Nullable ByteBuffer step;

  /** Also readies the socket for the link, whose frames and doorbells must not be delayed. */
  Wire(SocketChannel socket) throws IOException {
    this.socket = socket;
    socket.configureBlocking(false);
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  void sendVersion() throws IOException {
    write(new Encoder(preamble.capacity()).putRaw(MAGIC, 0, MAGIC.length).putInt(VERSION));
  }

  /** The peer's protocol version, or null if it is not all here yet. */
  @Nullable Integer pollVersion() throws IOException {
    boolean whole = fill(preamble);
    int seen = Math.min(preamble.position(), MAGIC.length);
    if (!Arrays.equals(preamble.array(), 0, seen, MAGIC, 0, seen)) {
      String start =
          new String(preamble.array(), 0, preamble.position(), StandardCharsets.ISO_8859_1);
      throw new MalformedException(Printable.quote(start) + " in place of Weft's greeting");
    }
    return whole ? Bytes.getInt(preamble.array(), MAGIC.length) : null;
  }

  void send(Step next) throws IOException {
    Encoder out = new Encoder(64).putInt(0);
    next.encode(out);
    Bytes.putInt(out.array(), 0, out.size() - Integer.BYTES);
    write(out);
  }

  /** The peer's next step, or null if it is not all here yet. */
  @Nullable Step poll() throws IOException {
    if (step == null) {
      if (!fill(length)) {
        return null;
      }
      int size = length.clear().getInt(0);
      if (size < 1 || size > LONGEST_STEP) {
        throw new MalformedException("a hello message of " + size + " bytes");
      }
      step = ByteBuffer.allocate(size);
    }
    ByteBuffer bytes = step;
    if (!fill(bytes)) {
      return null;
    }
    step = null;
    int offset = bytes.arrayOffset();
    return Step.decode(new Decoder(bytes.array(), offset, bytes.limit()));
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    if (socket.read(buffer) < 0) {
      throw new EOFException("the other end closed the connection during the hello");
    }
    return !buffer.hasRemaining();
  }

  // The ends take turns, so the socket has room for a step unless the peer breaks the rules.
  private void write(Encoder out) throws IOException {
    if (socket.write(ByteBuffer.wrap(out.array(), 0, out.size())) < out.size()) {
      throw new IOException("the other end does not read the hello");
    }
  }
}
