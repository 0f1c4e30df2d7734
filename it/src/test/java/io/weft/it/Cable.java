package io.weft.it;

import io.weft.core.wait.Quietly;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** A TCP proxy that can be cut, frozen, slowed or listened to. Any thread may call. */
public final class Cable implements AutoCloseable {
  public enum Way {
    TO_NODE,
    TO_CLIENT
  }

  private final Map<Way, ByteArrayOutputStream> records = new ConcurrentHashMap<>();
  private final Set<Way> swallowing = ConcurrentHashMap.newKeySet();
  private final StringBuffer swallowed = new StringBuffer();
  private final ServerSocket port;
  private final SocketFactory toNode;
  private final List<Pair> pairs = new CopyOnWriteArrayList<>();
  private final AtomicInteger arrivals = new AtomicInteger();
  private final Map<Way, Semaphore> rations = new ConcurrentHashMap<>();
  private volatile int target;
  private volatile boolean refusing;
  private volatile boolean deaf;

  /** A proxy on loopback. */
  public Cable(int target) throws IOException {
    this(ServerSocketFactory.getDefault(), SocketFactory.getDefault(), "127.0.0.1", target);
  }

  private Cable(ServerSocketFactory toClient, SocketFactory toNode, String host, int target)
      throws IOException {
    this.toNode = toNode;
    this.target = target;
    port = toClient.createServerSocket(0, 50, InetAddress.getByName(host));
    spawn(this::accept);
  }

  /** A proxy on the tests' host that records what passes. */
  public static Cable tap(int target) throws IOException {
    return tap(ServerSocketFactory.getDefault(), SocketFactory.getDefault(), target);
  }

  public static Cable tap(ServerSocketFactory toClient, SocketFactory toNode, int target)
      throws IOException {
    Cable tap = new Cable(toClient, toNode, Schemes.host(), target);
    Stream.of(Way.values()).forEach(way -> tap.records.put(way, new ByteArrayOutputStream()));
    return tap;
  }

  public byte[] recorded(Way way) {
    return records.get(way).toByteArray();
  }

  /** What was recorded in both directions, with a character for each byte. */
  public String text() {
    return records.get(Way.TO_NODE).toString(StandardCharsets.ISO_8859_1)
        + records.get(Way.TO_CLIENT).toString(StandardCharsets.ISO_8859_1);
  }

  /** Only new connections go there. */
  public void pointAt(int newTarget) {
    target = newTarget;
  }

  /** Drops all that goes in a direction, until the next {@link #cut}. */
  public void swallow(Way way) {
    swallowing.add(way);
  }

  public boolean hasSwallowed(String text) {
    return swallowed.indexOf(text) >= 0;
  }

  public String url(String... options) {
    String query = options.length == 0 ? "" : "?" + String.join("&", options);
    return "tcp://" + port.getInetAddress().getHostAddress() + ":" + port.getLocalPort() + query;
  }

  /** How many times a client has dialled. */
  public int arrivals() {
    return arrivals.get();
  }

  /** Closes today's connections, with whatever they hold. */
  public synchronized void cut() {
    pairs.forEach(Pair::close);
    swallowing.clear();
  }

  /** Cuts, and hangs up on new connections until {@link #mend}. */
  public void unplug() {
    refusing = true;
    cut();
  }

  /** Has today's connections pass nothing more in these directions, not even their end. */
  public void freeze(Way... ways) {
    pairs.forEach(pair -> pair.frozen.addAll(List.of(ways)));
  }

  /** Looks like a stopped process, whose kernel still accepts connections, until {@link #mend}. */
  public void freezeAll() {
    deaf = true;
    freeze(Way.values());
  }

  /** From now on, only as many bytes pass in a direction as {@link #allow} lets. */
  public void ration(Way way) {
    rations.put(way, new Semaphore(0));
  }

  public void allow(Way way, int bytes) {
    rations.get(way).release(bytes);
  }

  /** Like {@link #allow}, but what was not used does not add up. */
  public void allowAtMost(Way way, int bytes) {
    allow(way, Math.max(0, bytes - rations.get(way).availablePermits()));
  }

  /** Whether bytes are waiting for their ration. */
  public boolean isStarved(Way way) {
    return rations.get(way).hasQueuedThreads();
  }

  /** Lets new connections through. */
  public void mend() {
    refusing = false;
    deaf = false;
  }

  /** Whether a freeze has held anything back. */
  public boolean isHolding() {
    return pairs.stream().anyMatch(pair -> pair.holding);
  }

  private void accept() {
    while (!port.isClosed()) {
      try {
        Pair pair = new Pair(port.accept());
        synchronized (this) {
          pairs.add(pair);
        }
        arrivals.incrementAndGet();
        pair.open();
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "test-cable");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    port.close();
    unplug();
    rations.values().forEach(ration -> ration.release(1 << 29));
  }

  private final class Pair {
    final Set<Way> frozen = ConcurrentHashMap.newKeySet();
    volatile boolean holding;
    private final Socket client;
    private final Socket node = toNode.createSocket();

    Pair(Socket client) throws IOException {
      this.client = client;
    }

    void open() {
      if (refusing) {
        close();
      } else if (!deaf) {
        try {
          node.connect(new InetSocketAddress(port.getInetAddress(), target));
          spawn(() -> carry(Way.TO_NODE, client, node));
          spawn(() -> carry(Way.TO_CLIENT, node, client));
        } catch (IOException nodeIsDown) {
          close();
        }
      }
    }

    private void carry(Way way, Socket from, Socket to) {
      byte[] buffer = new byte[8192];
      try {
        to.setTcpNoDelay(true);
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
          if (frozen.contains(way)) {
            holding = true;
            return;
          }
          if (swallowing.contains(way)) {
            swallowed.append(new String(buffer, 0, length, StandardCharsets.ISO_8859_1));
            continue;
          }
          if (records.containsKey(way)) {
            records.get(way).write(buffer, 0, length);
          }
          if (rations.containsKey(way)) {
            rations.get(way).acquireUninterruptibly(length);
          }
          to.getOutputStream().write(buffer, 0, length);
        }
      } catch (IOException ended) {
        // The same as the end of the stream.
      }
      if (frozen.isEmpty()) {
        close();
      }
    }

    void close() {
      pairs.remove(this);
      Quietly.close(client);
      Quietly.close(node);
    }
  }
}
