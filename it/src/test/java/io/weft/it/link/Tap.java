package io.weft.it.link;

import io.weft.core.wait.Quietly;
import io.weft.it.Schemes;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** A proxy for one connection to a port, which records what passes. */
final class Tap implements AutoCloseable {
  private final ByteArrayOutputStream up = new ByteArrayOutputStream();
  private final ByteArrayOutputStream down = new ByteArrayOutputStream();
  private final ServerSocket front;

  Tap(int port) throws IOException {
    this(ServerSocketFactory.getDefault(), SocketFactory.getDefault(), port);
  }

  Tap(ServerSocketFactory toClient, SocketFactory toNode, int port) throws IOException {
    InetAddress host = InetAddress.getByName(Schemes.host());
    front = toClient.createServerSocket(0, 1, host);
    inBackground(
        () -> {
          try (Socket client = front.accept();
              Socket node = toNode.createSocket(host, port)) {
            inBackground(() -> copy(node, client, down));
            copy(client, node, up);
          }
        });
  }

  private static void inBackground(Closeable work) {
    Thread thread = new Thread(() -> Quietly.close(work), "tap");
    thread.setDaemon(true);
    thread.start();
  }

  private static void copy(Socket from, Socket to, OutputStream record) throws IOException {
    byte[] buffer = new byte[8192];
    for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
      record.write(buffer, 0, count);
      to.getOutputStream().write(buffer, 0, count);
    }
  }

  String url(String options) {
    return "tcp://" + Schemes.host() + ":" + front.getLocalPort() + "?" + options;
  }

  byte[] fromClient() {
    return up.toByteArray();
  }

  /** Both directions, with a character for each byte. */
  String text() {
    return up.toString(StandardCharsets.ISO_8859_1) + down.toString(StandardCharsets.ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    front.close();
  }
}
