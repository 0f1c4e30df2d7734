package io.weft.core.tls;

import io.weft.core.access.Credential;
import io.weft.core.transport.Link;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * TLS over a non-blocking stream. No method blocks or reads from the stream more than once, so a
 * peer cannot tie up the calling thread. One thread at a time may call.
 */
public final class TlsChannel {
  private static final int HEADER = 5;
  private static final byte ALERT = 21;
  private static final byte HANDSHAKE = 22;

  private final SSLEngine engine;
  private StreamDirection source;
  private StreamDirection sink;
  private boolean heard;

  /**
   * The failure or end of stream that {@link #read} met after bytes that it had to return first.
   * The next read throws it.
   */
  private @Nullable IOException ending;

  // Each holds its bytes from position to limit, and gets its full size only when it is used.
  private ByteBuffer arrived;
  private ByteBuffer decrypted = ByteBuffer.allocate(0);
  private ByteBuffer leaving = ByteBuffer.allocate(0);

  /** What a handshake waits for. */
  public enum Need {
    NOTHING,
    BYTES,
    ROOM,
    /** A call of {@link #work}. */
    WORK
  }

  TlsChannel(SSLEngine engine, byte[] first, StreamDirection source, StreamDirection sink)
      throws SSLException {
    this.engine = engine;
    this.source = source;
    this.sink = sink;
    arrived = ByteBuffer.wrap(first);
    heard = first.length > 0;
    engine.beginHandshake();
  }

  /** Whether a peer that opens with these bytes wants TLS. */
  public static boolean isOpening(byte[] first) {
    return first[0] == HANDSHAKE && (first.length == 1 || first[1] == 3);
  }

  /** Takes the handshake as far as it can go. If it fails, the peer is told why. */
  public Need shake() throws IOException {
    try {
      for (boolean mayFill = true; flush(); ) {
        HandshakeStatus status = engine.getHandshakeStatus();
        if (status == HandshakeStatus.NOT_HANDSHAKING) {
          return Need.NOTHING;
        } else if (status == HandshakeStatus.NEED_TASK) {
          return Need.WORK;
        } else if (status == HandshakeStatus.NEED_WRAP) {
          encrypt(ByteBuffer.allocate(0));
        } else if (!decrypt()) {
          if (!mayFill || !fill()) {
            return Need.BYTES;
          }
          mayFill = false;
        }
      }
      return Need.ROOM;
    } catch (SSLException e) {
      Quietly.close(this::sendAlert);
      throw e;
    }
  }

  private void sendAlert() throws IOException {
    try {
      encrypt(ByteBuffer.allocate(0));
    } finally {
      flush();
    }
  }

  /**
   * Runs the engine's delegated tasks, such as signing and checking signatures, which takes
   * milliseconds.
   */
  public void work() {
    for (Runnable task = engine.getDelegatedTask();
        task != null;
        task = engine.getDelegatedTask()) {
      task.run();
    }
  }

  /**
   * Moves what has arrived into a buffer, and decrypts no record that it has no room for.
   *
   * @throws EOFException at the end of the stream, once all that came before it has been returned
   */
  public int read(ByteBuffer into) throws IOException {
    if (ending != null) {
      throw ending;
    }
    int start = into.position();
    try {
      decryptInto(into);
    } catch (IOException e) {
      if (into.position() == start) {
        throw e;
      }
      ending = e;
    }
    return into.position() - start;
  }

  private void decryptInto(ByteBuffer into) throws IOException {
    int start = into.position();
    for (boolean mayFill = true; into.hasRemaining(); ) {
      if (decrypted.hasRemaining()) {
        int count = Math.min(decrypted.remaining(), into.remaining());
        into.put(decrypted.array(), decrypted.position(), count);
        decrypted.position(decrypted.position() + count);
      } else if (decrypt()) {
        answerHandshake();
      } else if (mayFill && into.position() == start && fill()) {
        mayFill = false;
      } else {
        break;
      }
    }
  }

  /**
   * Handles post-handshake messages. TLS 1.3's session tickets and key updates are cheap;
   * renegotiation is not, and is refused.
   */
  private void answerHandshake() throws IOException {
    if (engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
      return;
    }
    if (!engine.getSession().getProtocol().equals("TLSv1.3")) {
      throw new SSLException("the other end asks to renegotiate, which Weft does not do");
    }
    work();
    while (engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      encrypt(ByteBuffer.allocate(0));
    }
  }

  /**
   * Encrypts and sends as many bytes as the stream takes. The end of the last record may have to
   * wait for {@link #flush}.
   */
  public int write(ByteBuffer bytes) throws IOException {
    int start = bytes.position();
    boolean moving = true;
    while (flush() && moving && bytes.hasRemaining()) {
      moving = encrypt(bytes);
    }
    return bytes.position() - start;
  }

  /** Tells whether all that was written has left. */
  boolean flush() throws IOException {
    if (leaving.hasRemaining()) {
      sink.move(leaving);
    }
    return !leaving.hasRemaining();
  }

  boolean hasUnsent() {
    return leaving.hasRemaining();
  }

  /** Whether {@link #read} can go on though the stream has nothing new. */
  public boolean hasUnread() {
    return ending != null || decrypted.hasRemaining() || hasWholeRecord();
  }

  private boolean hasWholeRecord() {
    return arrived.remaining() >= HEADER
        && arrived.remaining() >= HEADER + arrived.getChar(arrived.position() + HEADER - 2);
  }

  private boolean fill() throws IOException {
    arrived = opened(arrived, engine.getSession().getPacketBufferSize());
    int count;
    try {
      count = source.move(arrived);
    } finally {
      arrived.flip();
    }
    if (count < 0) {
      throw new EOFException("the other end closed the connection");
    }
    if (count > 0 && !heard && arrived.get(0) != HANDSHAKE && arrived.get(0) != ALERT) {
      throw new SSLException("it answers without TLS, so it is not a node with sslEnabled");
    }
    heard |= count > 0;
    return count > 0;
  }

  /** Decrypts one record, if a whole one is here. */
  private boolean decrypt() throws IOException {
    if (!arrived.hasRemaining()) {
      return false;
    }
    decrypted = opened(decrypted, engine.getSession().getApplicationBufferSize());
    try {
      return checked(engine.unwrap(arrived, decrypted)).bytesConsumed() > 0;
    } finally {
      decrypted.flip();
    }
  }

  private boolean encrypt(ByteBuffer bytes) throws IOException {
    int packet = engine.getSession().getPacketBufferSize();
    if (leaving.remaining() > 2 * packet) {
      throw new SSLException("the other end asks for answers that it does not read");
    }
    leaving = opened(leaving, leaving.remaining() + packet);
    try {
      return checked(engine.wrap(bytes, leaving)).bytesProduced() > 0;
    } finally {
      leaving.flip();
    }
  }

  private static SSLEngineResult checked(SSLEngineResult result) throws IOException {
    return switch (result.getStatus()) {
      case OK, BUFFER_UNDERFLOW -> result;
      case CLOSED -> throw new EOFException("the other end closed the connection");
      case BUFFER_OVERFLOW -> throw new SSLException("a record is larger than TLS allows");
    };
  }

  /** The same bytes, in a buffer of at least this capacity that is ready to take more. */
  private static ByteBuffer opened(ByteBuffer held, int capacity) {
    return held.capacity() < capacity ? ByteBuffer.allocate(capacity).put(held) : held.compact();
  }

  /** Gives back the memory that holds nothing, for a peer that may be silent for a while. */
  public void trim() {
    arrived = trimmed(arrived);
    decrypted = trimmed(decrypted);
    leaving = trimmed(leaving);
  }

  private static ByteBuffer trimmed(ByteBuffer held) {
    return ByteBuffer.allocate(held.remaining()).put(held).flip();
  }

  /** Continues over a link that has taken over the socket. */
  void moveTo(Link link) {
    source = link::poll;
    sink = link::offer;
  }

  /**
   * The hash of the node's certificate, for channel binding: the two ends see different hashes if a
   * man in the middle relays the connection.
   */
  public byte[] binding() throws SSLException {
    SSLSession session = engine.getSession();
    Certificate[] chain =
        engine.getUseClientMode() ? session.getPeerCertificates() : session.getLocalCertificates();
    try {
      if (chain == null) {
        throw new SSLException("the cipher suite uses no certificate");
      }
      return Credential.sha256(chain[0].getEncoded());
    } catch (CertificateEncodingException e) {
      throw new SSLException(e);
    }
  }

  /**
   * The common name in the peer's verified certificate: empty unless it has exactly one, and null
   * if there is no certificate.
   */
  public @Nullable String peerName() {
    List<Object> names = new ArrayList<>();
    try {
      for (Rdn part : new LdapName(engine.getSession().getPeerPrincipal().getName()).getRdns()) {
        Attribute common = part.toAttributes().get("CN");
        if (common != null) {
          names.addAll(Collections.list(common.getAll()));
        }
      }
    } catch (SSLPeerUnverifiedException absent) {
      return null;
    } catch (NamingException unreadable) {
      return "";
    }
    return names.size() == 1 && names.get(0) instanceof String name ? name : "";
  }
}
