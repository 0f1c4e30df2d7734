package io.weft.it.link;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.hello.HandshakeListener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A greeter on a free port, and the links that it has made. */
final class Port implements AutoCloseable {
  private final BlockingQueue<NodeLink> arrived = new LinkedBlockingQueue<>();
  private final BlockingQueue<Caller> callers = new LinkedBlockingQueue<>();
  private final List<Link> links = new CopyOnWriteArrayList<>();
  final HandshakeListener handshakeListener;

  Port(String host, Settings settings) throws IOException {
    handshakeListener =
        new HandshakeListener(
            new InetSocketAddress(host, 0),
            settings,
            Users.of(settings),
            (link, caller) -> {
              links.add(link);
              arrived.add(link);
              callers.add(caller);
            });
  }

  static Port onLoopback(Settings settings) throws IOException {
    return new Port("127.0.0.1", settings);
  }

  Endpoint endpoint(String scheme) {
    return new Endpoint(
        scheme, handshakeListener.address().getHostString(), handshakeListener.address().getPort());
  }

  /** Reads the options of either end, such as {@code user=ann}. */
  static Settings settings(String... options) {
    return ConnectionUrl.parse("vm://port?" + String.join("&", options)).settings();
  }

  Caller nextCaller() throws InterruptedException {
    return Objects.requireNonNull(callers.poll(LinkEnd.PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
  }

  ClientLink dial(String scheme, String... options) throws IOException {
    Settings patient =
        settings(options).with(ClientSettings.CONNECT_TIMEOUT, "" + LinkEnd.PATIENCE_MILLIS);
    ClientLink link = Dialer.dial(endpoint(scheme), patient);
    links.add(link);
    return link;
  }

  NodeLink nextLink() throws InterruptedException {
    return Objects.requireNonNull(arrived.poll(LinkEnd.PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
  }

  /** A plain socket to the port. */
  Socket open() throws IOException {
    Socket socket =
        new Socket(handshakeListener.address().getAddress(), handshakeListener.address().getPort());
    socket.setSoTimeout((int) LinkEnd.PATIENCE_MILLIS);
    return socket;
  }

  @Override
  public void close() {
    handshakeListener.stopListening();
    links.forEach(Link::close);
    handshakeListener.close();
  }
}
