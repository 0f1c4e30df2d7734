package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;

/** The hello's bytes, spelled out here so that a change to the wire format fails a test. */
final class HelloBytes {
  static final byte[] GREETING = greeting(5);
  static final byte[] WELCOME = step(6, new byte[] {0, 0, 1});

  /** The same from today's node, which names its capabilities. */
  static final byte[] WELCOME_WITH_CAPABILITIES =
      step(
          6,
          "\0\0\301\1idioms moves notice-records partitions peer-links referrals shared-links stores-only user-stamps"
              .getBytes(StandardCharsets.ISO_8859_1));

  static final byte[] WELCOME_TO_LOG_IN = step(6, new byte[] {1, 0, 1});
  static final byte[] CONFIRM = step(4, new byte[0]);
  static final byte[] READY = step(5, new byte[0]);

  static final byte[] WRONG_PROOF = step(9, new byte[32]);

  private HelloBytes() {}

  static byte[] login(String user) {
    return step(7, new Encoder(16).putString(user).putRaw(new byte[18], 0, 18).toArray());
  }

  static byte[] challenge(int iterations) {
    return step(8, new Encoder(16).putInt(iterations).putRaw(new byte[34], 0, 34).toArray());
  }

  /** Reads one step, and returns it as it can be sent again. */
  static byte[] copyStep(InputStream in) throws IOException {
    int length = Bytes.getInt(in.readNBytes(Integer.BYTES), 0);
    return step(in.read(), in.readNBytes(length - 1));
  }

  static byte[] greeting(int version) {
    return new byte[] {'W', 'E', 'F', 'T', (byte) version, 0, 0, 0};
  }

  static byte[] propose(String scheme) {
    return propose(scheme, "");
  }

  /** {@code later} stands for fields that a later release has added. */
  static byte[] propose(String scheme, String capabilities, byte... later) {
    return step(
        1,
        new Encoder(16)
            .putString(scheme)
            .putString(capabilities)
            .putRaw(later, 0, later.length)
            .toArray());
  }

  static byte[] offer(byte[] details) {
    return step(2, details);
  }

  static byte[] refusal(String reason) {
    return step(3, new Encoder(16).putString(reason).toArray());
  }

  static byte[] step(int kind, byte[] fields) {
    return new Encoder(16)
        .putInt(1 + fields.length)
        .putByte(kind)
        .putRaw(fields, 0, fields.length)
        .toArray();
  }

  /** Reads one step, and returns its kind and fields. */
  static byte[] readStep(Socket socket) throws IOException {
    InputStream in = socket.getInputStream();
    return in.readNBytes(Bytes.getInt(in.readNBytes(Integer.BYTES), 0));
  }

  /** Plays a client, and returns the node's welcome. */
  static byte[] greet(Socket socket) throws IOException {
    swapGreetings(socket);
    return readStep(socket);
  }

  /** Plays a node. */
  static void welcome(Socket socket, byte[] welcome) throws IOException {
    swapGreetings(socket);
    socket.getOutputStream().write(welcome);
  }

  private static void swapGreetings(Socket socket) throws IOException {
    socket.getOutputStream().write(GREETING);
    assertThat(socket.getInputStream().readNBytes(GREETING.length)).isEqualTo(GREETING);
  }

  /** Reads on until the other end closes. One that leaves bytes unread does it with a reset. */
  static void awaitClose(Socket socket) throws IOException {
    try {
      socket.getInputStream().readAllBytes();
    } catch (SocketException reset) {
      assertThat(reset).hasMessageContaining("reset");
    }
  }
}
