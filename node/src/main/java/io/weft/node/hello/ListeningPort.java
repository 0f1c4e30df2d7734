package io.weft.node.hello;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;

/**
 * A bound port, at which clients wait until its {@link HandshakeListener} has started. Any thread
 * may call.
 */
public final class ListeningPort implements AutoCloseable {
  final ServerSocketChannel channel;

  private final InetSocketAddress address;

  private ListeningPort(ServerSocketChannel channel, InetSocketAddress bind) {
    this.channel = channel;
    address = new InetSocketAddress(bind.getAddress(), channel.socket().getLocalPort());
  }

  /** Binds the port, if {@link #checkExposure} allows it. The exception's message is for users. */
  public static ListeningPort bind(InetSocketAddress bind, boolean hasUsers, boolean anonymous)
      throws IOException {
    try {
      checkExposure(bind, hasUsers, anonymous);
      return new ListeningPort(listen(bind), bind);
    } catch (IOException | UnsupportedOperationException e) {
      throw cannotListen(bind, e);
    }
  }

  static IOException cannotListen(InetSocketAddress bind, Exception cause) {
    String where = Printable.quote(bind.getHostString()) + " port " + bind.getPort();
    return new IOException("Cannot listen on " + where + ": " + Printable.reason(cause), cause);
  }

  /**
   * Throws if a node must not listen on this address. The message completes a sentence for users.
   */
  public static void checkExposure(InetSocketAddress bind, boolean hasUsers, boolean anonymous)
      throws IOException {
    if (bind.isUnresolved()) {
      throw new IOException("the host is unknown. Check its name.");
    }
    if (hasUsers && anonymous) {
      throw new IOException(
          "a node with users makes every client log in, so it cannot allow anonymous ones too."
              + " Give either users or allowAnonymous.");
    }
    if (!bind.getAddress().isLoopbackAddress() && !hasUsers && !anonymous) {
      throw new IOException(
          "beyond loopback, anyone who can reach the node could use it. Make a file of users with"
              + " weft user add and give it as --users, or accept that with --allow-anonymous"
              + " (users=FILE or allowAnonymous=true in a vm:// URL).");
    }
  }

  private static ServerSocketChannel listen(InetSocketAddress bind) throws IOException {
    ServerSocketChannel channel =
        ServerSocketChannel.open(
            bind.getAddress() instanceof Inet4Address
                ? StandardProtocolFamily.INET
                : StandardProtocolFamily.INET6);
    try {
      channel.bind(bind, PendingHandshakes.CAPACITY).configureBlocking(false);
      return channel;
    } catch (IOException e) {
      Quietly.close(channel);
      throw new IOException(Printable.reason(e) + ". Choose another address or port.", e);
    }
  }

  /** The address as bound, with the port that was picked if 0 was asked for. */
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    Quietly.close(channel);
  }
}
