package io.weft.fallback.memfd;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a client needs to fetch memfds from a {@link MemfdServer}, once. It travels on a connection
 * that has logged in. Any thread may call.
 *
 * <p>The client sends the secret, and the node answers with the proof. So whoever has taken the
 * place of a deleted socket cannot pass for the node. A ticket comes from a node that may be
 * anywhere, so the client connects only to a socket that is named like a node's.
 */
public final class MemfdTicket {
  static final int SECRET_SIZE = 16;

  private static final int SLICE_MILLIS = 100;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Path socket;
  private final byte[] secret;
  private final byte[] proof;

  private MemfdTicket(Path socket, byte[] secret, byte[] proof) {
    this.socket = socket;
    this.secret = secret;
    this.proof = proof;
  }

  static MemfdTicket issue(Path socket) {
    return new MemfdTicket(socket, randomBytes(), randomBytes());
  }

  private static byte[] randomBytes() {
    byte[] bytes = new byte[SECRET_SIZE];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  byte[] secret() {
    return secret;
  }

  byte[] proof() {
    return proof;
  }

  byte[] encode() {
    return new Encoder(128).putString(socket.toString()).putBytes(secret).putBytes(proof).toArray();
  }

  /**
   * Fetches the memfds of a {@link MemfdServer.Grant#ticket}, in the order in which they were
   * granted. The caller must close them. An interrupt is obeyed only if the node is slow.
   *
   * @param count how many the caller expects
   */
  public static List<Memfd> redeem(byte[] ticket, int count, Deadline deadline) throws IOException {
    return decode(ticket).fetch(count, deadline);
  }

  private static MemfdTicket decode(byte[] ticket) throws IOException {
    try {
      Decoder in = new Decoder(ticket);
      Path socket = Path.of(in.getText());
      byte[] secret = in.getBytes();
      byte[] proof = in.getBytes();
      if (!SocketFolder.isNamedLikeASocket(socket) || !isWhole(secret) || !isWhole(proof)) {
        throw new MalformedException("a ticket with a wrong field");
      }
      return new MemfdTicket(socket, Objects.requireNonNull(secret), Objects.requireNonNull(proof));
    } catch (MalformedException | InvalidPathException e) {
      throw new IOException("the node's ticket for its memory is malformed", e);
    }
  }

  private static boolean isWhole(byte @Nullable [] field) {
    return field != null && field.length == SECRET_SIZE;
  }

  private List<Memfd> fetch(int count, Deadline deadline) throws IOException {
    checkReachable();
    try (UnixSocket connection = UnixSocket.open()) {
      if (!connection.connect(socket)) {
        throw new IOException("the node no longer listens on its socket");
      }
      connection.send(secret, List.of());
      UnixSocket.Packet answer = awaitAnswer(connection, count, deadline);
      boolean isNode = MessageDigest.isEqual(answer.bytes(), proof);
      if (isNode && answer.memfds().size() == count) {
        return answer.memfds();
      }
      answer.memfds().forEach(Memfd::close);
      throw new IOException(
          isNode
              ? "the node's memfds did not all arrive. If descriptors have run out, raise ulimit -n."
              : "the node's socket did not honour the ticket");
    }
  }

  /** Comes first, so that a client that cannot reach the socket loads no native code. */
  private void checkReachable() throws IOException {
    if (!SocketFolder.isSocket(socket)) {
      String folder = Printable.quote(String.valueOf(socket.getParent()));
      throw new IOException(
          Files.notExists(socket)
              ? "the node's socket is not here. Mount its folder %s in this container, at that path."
                  .formatted(folder)
              : "this user cannot reach the node's socket in %s. Open that folder to this user, or set socketFolder on the node."
                  .formatted(folder));
    }
  }

  private static UnixSocket.Packet awaitAnswer(UnixSocket connection, int count, Deadline deadline)
      throws IOException {
    while (true) {
      UnixSocket.await(
          List.of(connection), (int) Math.min(SLICE_MILLIS, deadline.remainingMillis()));
      UnixSocket.Packet answer = connection.receive(SECRET_SIZE, count);
      if (answer != null) {
        return answer;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("interrupted while waiting for the node's memory");
      }
      if (deadline.hasPassed()) {
        throw new IOException("the node's socket did not answer in time");
      }
    }
  }
}
