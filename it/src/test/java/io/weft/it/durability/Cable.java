package io.weft.it.durability;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP proxy on loopback that can be cut or frozen. Any thread may call. */
public final class Cable implements AutoCloseable {
  public enum Way {
    TO_NODE,
    TO_CLIENT
  }

  private final ServerSocket port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Pair> pairs = new CopyOnWriteArrayList<>();
  private final AtomicInteger arrivals = new AtomicInteger();
  private final Map<Way, Semaphore> rations = new ConcurrentHashMap<>();
  private final int target;
  private volatile boolean refusing;
  private volatile boolean deaf;

  public Cable(int target) throws IOException {
    this.target = target;
    spawn(this::accept);
  }

  public String url() {
    return "tcp://127.0.0.1:" + port.getLocalPort();
  }

  /** How many times a client has dialled. */
  int arrivals() {
    return arrivals.get();
  }

  /** Closes today's connections, with whatever they hold. */
  void cut() {
    pairs.forEach(Pair::close);
  }

  /** Cuts, and hangs up on new connections until {@link #mend}. */
  void unplug() {
    refusing = true;
    cut();
  }

  /** Has today's connections pass nothing more in these directions, not even their end. */
  void freeze(Way... ways) {
    pairs.forEach(pair -> pair.frozen.addAll(List.of(ways)));
  }

  /** Looks like a stopped process, whose kernel still accepts connections, until {@link #mend}. */
  void freezeAll() {
    deaf = true;
    freeze(Way.values());
  }

  /** From now on, only as many bytes pass in a direction as {@link #allow} lets. */
  public void ration(Way way) {
    rations.put(way, new Semaphore(0));
  }

  void allow(Way way, int bytes) {
    rations.get(way).release(bytes);
  }

  /** Like {@link #allow}, but what was not used does not add up. */
  public void allowAtMost(Way way, int bytes) {
    allow(way, Math.max(0, bytes - rations.get(way).availablePermits()));
  }

  /** Whether bytes are waiting for their ration. */
  boolean isStarved(Way way) {
    return rations.get(way).hasQueuedThreads();
  }

  /** Lets new connections through. */
  void mend() {
    refusing = false;
    deaf = false;
  }

  /** Whether a freeze has held anything back. */
  boolean isHolding() {
    return pairs.stream().anyMatch(pair -> pair.holding);
  }

  private void accept() {
    while (!port.isClosed()) {
      try {
        Pair pair = new Pair(port.accept());
        pairs.add(pair);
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
    private final Socket node = new Socket();

    Pair(Socket client) {
      this.client = client;
    }

    void open() {
      if (refusing) {
        close();
      } else if (!deaf) {
        try {
          node.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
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
