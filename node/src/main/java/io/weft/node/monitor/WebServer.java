package io.weft.node.monitor;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Users;
import java.io.IOException;
import java.net.InetSocketAddress;

/** The HTTP port of a node, which is under TLS whenever the node is. */
final class WebServer implements AutoCloseable {
  private static final int BACKLOG = 1024;

  private final RequestThreads requestThreads;
  private final HttpServer server;
  private final String url;

  /** Binds the port and starts to serve. The exception's message is for users. */
  WebServer(String name, Settings settings, Users users, SnapshotSource snapshots)
      throws IOException {
    String host = settings.get(MonitorSettings.HTTP_BIND);
    InetSocketAddress bind =
        new InetSocketAddress(host, settings.get(MonitorSettings.HTTP_PORT).intValue());
    long timeout = settings.get(MonitorSettings.HTTP_TIMEOUT);
    try {
      Tls tls = Tls.ofNode(settings);
      checkExposure(bind, settings, users, tls != null);
      server = tls == null ? HttpServer.create(bind, BACKLOG) : createSecure(bind, tls);
    } catch (IOException e) {
      String where = Printable.quote(host) + " port " + bind.getPort();
      throw new IOException("Cannot serve HTTP on " + where + ": " + Printable.reason(e), e);
    }
    requestThreads = new RequestThreads(timeout);
    HttpAccessControl accessControl = new HttpAccessControl(bind, users, requestThreads);
    server.createContext(
        "/", new HttpRoutes(name, accessControl, scope -> snapshots.look(scope, timeout / 2)));
    server.setExecutor(requestThreads);
    // The server's thread is a daemon only if the one that starts it is.
    Thread starter = Monitor.daemon("weft-http", server::start);
    starter.start();
    Quietly.join(starter, Long.MAX_VALUE);
    String scheme = server instanceof HttpsServer ? "https" : "http";
    url =
        new Endpoint(scheme, bind.getAddress().getHostAddress(), server.getAddress().getPort())
            + "/";
  }

  private static HttpServer createSecure(InetSocketAddress bind, Tls tls) throws IOException {
    HttpsServer secure = HttpsServer.create(bind, BACKLOG);
    secure.setHttpsConfigurator(
        new HttpsConfigurator(tls.context()) {
          @Override
          public void configure(HttpsParameters connection) {
            connection.setSSLParameters(tls.nodeParameters());
          }
        });
    return secure;
  }

  private static void checkExposure(
      InetSocketAddress bind, Settings settings, Users users, boolean encrypted)
      throws IOException {
    if (bind.isUnresolved()) {
      throw new IOException("the host is unknown. Check httpBind.");
    }
    if (bind.getAddress().isLoopbackAddress()) {
      return;
    }
    if (users.areRequired() && !encrypted) {
      throw new IOException(
          "beyond loopback, passwords would cross the network in the clear. Give the node"
              + " sslEnabled and keyStorePath.");
    }
    if (!users.areRequired() && !settings.get(NodeSettings.ALLOW_ANONYMOUS)) {
      throw new IOException(
          "beyond loopback, anyone who can reach it could see the node's figures. Give the node"
              + " users and TLS, or accept that with allowAnonymous.");
    }
  }

  String url() {
    return url;
  }

  @Override
  public void close() {
    requestThreads.close();
    server.stop(0);
  }
}
