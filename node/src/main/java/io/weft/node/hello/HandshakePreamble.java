package io.weft.node.hello;

import io.weft.core.hello.HandshakeFraming;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.settings.Printable;
import io.weft.core.tls.Tls;
import io.weft.core.tls.TlsChannel;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of a hello up to the protocol's version: it detects the peer's protocol, and does
 * the TLS handshake. It takes next to no memory until the peer speaks. Owned by the handshake
 * listener's thread.
 */
final class HandshakePreamble {
  private static final int MOST_DISCARDED = 64 * 1024;

  private final SelectionKey key;
  private final SocketChannel socket;
  private final InetAddress peer;
  private final @Nullable Tls tls;
  private final TlsHandshakePool handshakes;
  private HandshakeFraming framing;
  private Stage stage = Stage.SILENT;
  private byte[] opening = new byte[0];
  private @Nullable TlsChannel channel;
  private boolean hasRefreshed;
  private int discarded;

  private enum Stage {
    SILENT,
    SHAKING,
    SECURED,
    GREETED,
    REJECTED
  }

  HandshakePreamble(
      SelectionKey key, InetAddress peer, @Nullable Tls tls, TlsHandshakePool handshakes) {
    this.key = key;
    this.peer = peer;
    this.tls = tls;
    this.handshakes = handshakes;
    socket = (SocketChannel) key.channel();
    framing = new HandshakeFraming(socket::read, socket::write);
  }

  HandshakeFraming framing() {
    return framing;
  }

  /** Null without TLS. */
  @Nullable TlsChannel channel() {
    return channel;
  }

  boolean allows(String scheme) {
    return tls == null || channel == null || tls.allows(scheme);
  }

  boolean isPassed() {
    return stage == Stage.GREETED;
  }

  /** Whether TLS holds bytes of the hello, for which the socket will not become readable again. */
  boolean hasUnread() {
    return channel != null && stage != Stage.SHAKING && channel.hasUnread();
  }

  /** Whether the peer has yet to start a hello or a TLS handshake, or has been rejected. */
  boolean isSilentOrRejected() {
    return stage == Stage.SILENT || stage == Stage.REJECTED;
  }

  /** Answers what has arrived, until {@link #isPassed}. */
  void advance() throws IOException {
    if (stage == Stage.REJECTED) {
      discard();
    } else if (stage == Stage.SHAKING) {
      shake();
    } else {
      greet();
    }
  }

  private void greet() throws IOException {
    byte[] foreign = framing.pollForeign();
    if (foreign != null) {
      meet(foreign);
      return;
    }
    Integer version = framing.version();
    if (version == null) {
      return;
    }
    // Sent to a client of any version, so that it can tell its user what is wrong.
    framing.sendVersion();
    if (version != HandshakeFraming.VERSION) {
      throw new IncompatiblePeerException(
          "version",
          "it sent protocol version "
              + version
              + " to a node of version "
              + HandshakeFraming.VERSION
              + (version < HandshakeFraming.VERSION
                  ? ". Upgrade that client or replica"
                  : ". Upgrade this node"));
    }
    if (tls != null && stage == Stage.SILENT && !tls.isOptional()) {
      framing.send(
          new HandshakeMessage.Denied("this node needs TLS; add sslEnabled=true to the URL"));
      throw new IncompatiblePeerException(
          "plain", "it is a client without TLS, and this node has sslEnabled");
    }
    stage = Stage.GREETED;
  }

  private void meet(byte[] first) throws IOException {
    if (stage != Stage.SILENT || !TlsChannel.isOpening(first)) {
      String name =
          ForeignProtocols.name(first).orElseThrow(() -> HandshakeFraming.notAHello(first));
      throw new IncompatiblePeerException(
          name, "it is " + name + ", and sent no Weft greeting. Only Weft's client can connect");
    }
    if (tls == null) {
      framing.sendVersion();
      throw new IncompatiblePeerException(
          "TLS", "it is a TLS client, and this node does not have sslEnabled");
    }
    opening = first;
    stage = Stage.SHAKING;
    shake();
  }

  private void shake() throws IOException {
    if (!handshakes.enter(key, peer)) {
      return;
    }
    if (channel == null) {
      Tls own = Objects.requireNonNull(tls);
      if (!hasRefreshed && own.isRefreshDue()) {
        hasRefreshed = true;
        handshakes.offload(key, own::refresh);
        return;
      }
      channel = own.accept(opening, socket::read, socket::write);
    }
    TlsChannel.Need need;
    try {
      need = channel.shake();
    } catch (SSLException e) {
      throw new IncompatiblePeerException(
          "handshake", "TLS failed: " + Printable.quote(Printable.reason(e)));
    }
    key.interestOps(need == TlsChannel.Need.ROOM ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    if (need == TlsChannel.Need.WORK) {
      handshakes.offload(key, channel::work);
    } else if (need == TlsChannel.Need.NOTHING) {
      handshakes.leave(key);
      stage = Stage.SECURED;
      framing = new HandshakeFraming(channel::read, channel::write);
      greet();
    }
  }

  /** Frees the TLS buffers until the peer speaks again. */
  void rest() {
    if (channel != null && stage != Stage.SHAKING) {
      channel.trim();
    }
  }

  /**
   * Shuts down the output, and leaves it to the peer to close. Closing a socket with unread bytes
   * would reset the connection, and the peer could lose the reason that it has just been sent.
   */
  void reject() {
    handshakes.leave(key);
    stage = Stage.REJECTED;
    channel = null;
    framing = new HandshakeFraming(socket::read, socket::write);
    key.interestOps(SelectionKey.OP_READ);
    Quietly.close(socket::shutdownOutput);
  }

  private void discard() throws IOException {
    int count = socket.read(ByteBuffer.allocate(4096));
    discarded += count;
    if (count < 0 || discarded > MOST_DISCARDED) {
      throw new EOFException("it was turned away");
    }
  }

  void abandon() {
    handshakes.leave(key);
    Quietly.close(socket);
  }
}
