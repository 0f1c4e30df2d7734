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
 * <p>That link knows nothing of the bytes that wait in here, so this one rings the bell for those
 * that are unread, and has it rung when there is room for those that are unsent.
 */
public final class TlsLink implements ClientLink, NodeLink {
  private final Link carrier;
  private final TlsChannel channel;
  private @Nullable Bell bell;
  private boolean armed = true;
  private volatile boolean closed;

  /** Takes over a link, and the channel that has made its handshake on the same socket. */
  public TlsLink(Link carrier, TlsChannel channel) {
    this.carrier = carrier;
    this.channel = channel;
    channel.moveTo(carrier);
  }

  @Override
  public String scheme() {
    return carrier.scheme();
  }

  @Override
  public void attach(Bell own) throws IOException {
    carrier.attach(own);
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

  /** The caller takes these bytes for sent, and another thread may be asleep on the link. */
  private void watchForRoom() throws IOException {
    if (channel.hasUnsent()) {
      carrier.arm(true);
    }
  }

  private void ringIfUnread() {
    if (armed && bell != null && channel.hasUnread()) {
      bell.ring();
    }
  }

  @Override
  public void arm(boolean forCredit) throws IOException {
    carrier.arm(forCredit || channel.hasUnsent());
    armed = true;
    ringIfUnread();
  }

  @Override
  public void armForCredit() throws IOException {
    armed = false;
    carrier.armForCredit();
  }

  @Override
  public void disarm() {
    armed = false;
    carrier.disarm();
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
    carrier.close();
  }
}
