package io.weft.fallback.tcp;

import io.weft.core.access.UserAccount;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import java.nio.channels.SocketChannel;

/** Carries a connection on the hello's own socket. */
public final class TcpTransport implements Transport {
  static final String SCHEME = "tcp";

  @Override
  public String scheme() {
    return SCHEME;
  }

  @Override
  public Acceptor serve(Settings settings, long incarnation) {
    return new Acceptor() {
      @Override
      public PendingLink prepareLink(SocketChannel socket, UserAccount account) {
        return new StayHere(socket);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public ClientLink connect(byte[] offer, SocketChannel socket, Deadline deadline) {
    return TcpLink.ofClient(socket);
  }

  private record StayHere(SocketChannel socket) implements PendingLink {
    @Override
    public byte[] offer() {
      return new byte[0];
    }

    @Override
    public NodeLink complete() {
      return TcpLink.ofNode(socket);
    }

    @Override
    public void cancel() {}
  }
}
