package io.weft.it.xa;

import io.weft.it.TestNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/** A TCP relay on loopback that can swallow what passes, and cut its connections. */
final class Relay implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final StringBuffer swallowed = new StringBuffer();
  private volatile int target;
  private volatile boolean swallowsCalls;
  private volatile boolean swallowsAnswers;

  Relay(TestNode node) throws IOException {
    pointAt(node);
    inBackground(this::accept);
  }

  /** Only new connections go there. */
  void pointAt(TestNode node) {
    target = URI.create(node.url()).getPort();
  }

  String url() {
    return "tcp://127.0.0.1:" + server.getLocalPort() + "?retryInterval=1&receiveGrace=30000";
  }

  void swallowCalls() {
    swallowsCalls = true;
  }

  void swallowAnswers() {
    swallowsAnswers = true;
  }

  boolean hasSwallowed(String text) {
    return swallowed.indexOf(text) >= 0;
  }

  /** New connections pass everything again. */
  synchronized void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    sockets.clear();
    swallowsCalls = false;
    swallowsAnswers = false;
  }

  private Void accept() throws IOException {
    while (true) {
      join(server.accept(), new Socket(InetAddress.getLoopbackAddress(), target));
    }
  }

  private synchronized void join(Socket client, Socket node) {
    sockets.addAll(List.of(client, node));
    inBackground(() -> copy(client, node, () -> swallowsCalls));
    inBackground(() -> copy(node, client, () -> swallowsAnswers));
  }

  private Void copy(Socket from, Socket to, BooleanSupplier swallows) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] bytes = new byte[8192];
      for (int count = in.read(bytes); count > 0; count = in.read(bytes)) {
        if (swallows.getAsBoolean()) {
          swallowed.append(new String(bytes, 0, count, StandardCharsets.ISO_8859_1));
        } else {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    }
    return null;
  }

  static <T> Future<T> inBackground(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = new Thread(task, "test-background");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  @Override
  public void close() throws IOException {
    server.close();
    cut();
  }
}
