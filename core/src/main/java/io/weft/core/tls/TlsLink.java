package io.weft.core.tls;

import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Either end of a link whose bytes are encrypted on their way through a TCP link.
 *
 * <p>The TCP link does not know of the bytes that TLS has buffered. So this link rings the bell
 * itself for unread bytes, and arms the TCP link to ring when there is room for unsent ones.
 */
public final class TlsLink implements ClientLink, NodeLink {
  private final Link tcp;
  private final TlsChannel channel;
  private @Nullable Bell bell;
  private boolean armed = true;
  private volatile boolean closed;

  /** Takes over a link, and the channel that has made its handshake on the same socket. */
  public TlsLink(Link tcp, TlsChannel channel) {
    this.tcp = tcp;
    this.channel = channel;
    channel.moveTo(tcp);
  }

  @Override
  public String scheme() {
    return tcp.scheme();
  }

  @Override
  public void attach(Bell own) throws IOException {
    tcp.attach(own);
    bell = own;
  }

  @Override
  public int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    int taken = channel.write(bytes);
    watchForRoom();
    return taken;
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    checkOpen();
    int count = channel.read(into);
    if (channel.hasUnsent()) {
      // If the peer has gone, what it sent is still to be read, and then the end of the stream.
      Quietly.close(channel::flush);
      watchForRoom();
    }
    ringIfUnread();
    return count;
  }

  /**
   * Arms the TCP link for credit while encrypted bytes are unsent. The caller counts them as sent,
   * and another thread may be asleep on the link.
   */
  private void watchForRoom() throws IOException {
    if (channel.hasUnsent()) {
      tcp.arm(true);
    }
  }

  private void ringIfUnread() {
    if (armed && bell != null && channel.hasUnread()) {
      bell.ring();
    }
  }

  @Override
  public void arm(boolean forCredit) throws IOException {
    tcp.arm(forCredit || channel.hasUnsent());
    armed = true;
    ringIfUnread();
  }

  @Override
  public void armForCredit() throws IOException {
    armed = false;
    tcp.armForCredit();
  }

  @Override
  public void disarm() {
    armed = false;
    tcp.disarm();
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
    throw new IOException("a ring cannot be read over TLS");
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the link is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    tcp.close();
  }
}
