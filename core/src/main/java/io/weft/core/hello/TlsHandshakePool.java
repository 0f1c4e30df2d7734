package io.weft.core.hello;

import io.weft.core.wait.Deadline;
import java.net.InetAddress;
import java.nio.channels.SelectionKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Bounds a node's TLS handshakes, each of which takes memory and milliseconds of work. The work is
 * done on a thread of its own. A connection that waits, for a place or for that thread, is not
 * watched meanwhile. Owned by the greeter's thread.
 */
final class TlsHandshakePool {
  static final int PLACES = 128;

  /** How long a handshake may keep its place while others wait for one. */
  private static final long STAY_MILLIS = 3000;

  /** Both oldest first. Those that wait are mapped to their networks. */
  private final Map<SelectionKey, Place> places = new LinkedHashMap<>();

  private final Map<SelectionKey, String> queue = new LinkedHashMap<>();
  private final ConcurrentLinkedQueue<SelectionKey> worked = new ConcurrentLinkedQueue<>();
  private final ExecutorService worker =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), TlsHandshakePool::newThread);

  private record Place(String network, Deadline stay) {}

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "weft-tls");
    thread.setDaemon(true);
    return thread;
  }

  /** Whether a connection has a place. If not, it is resumed once it has. */
  boolean enter(SelectionKey key, InetAddress peer) {
    if (places.containsKey(key)) {
      return true;
    }
    key.interestOps(0);
    queue.put(key, LoginThrottle.networkOf(peer));
    return false;
  }

  /** Does some work for a connection, which is then resumed. */
  void offload(SelectionKey key, Runnable work) {
    key.interestOps(0);
    worker.execute(
        () -> {
          try {
            if (key.isValid()) {
              work.run();
            }
          } finally {
            worked.add(key);
            key.selector().wakeup();
          }
        });
  }

  void leave(SelectionKey key) {
    places.remove(key);
    queue.remove(key);
  }

  /**
   * Resumes those that can go on, and returns the milliseconds until a place can next be freed.
   *
   * @param evict must have the connection {@link #leave}
   */
  long tend(Consumer<SelectionKey> resume, Consumer<SelectionKey> evict) {
    for (SelectionKey key = worked.poll(); key != null; key = worked.poll()) {
      if (key.isValid()) {
        resume.accept(key.interestOps(SelectionKey.OP_READ));
      }
    }
    while (!queue.isEmpty()) {
      if (places.size() >= PLACES) {
        Map.Entry<SelectionKey, Place> oldest = places.entrySet().iterator().next();
        long millis = oldest.getValue().stay.remainingMillis();
        if (millis > 0) {
          return millis;
        }
        evict.accept(oldest.getKey());
      }
      resume.accept(admitNext().interestOps(SelectionKey.OP_READ));
    }
    return Long.MAX_VALUE;
  }

  /** From the network with the fewest places, and of those the newest, past any stalled crowd. */
  private SelectionKey admitNext() {
    Map<String, Integer> held = new HashMap<>();
    places.values().forEach(place -> held.merge(place.network, 1, Integer::sum));
    Map.Entry<SelectionKey, String> next =
        queue.entrySet().stream()
            .reduce(
                (older, newer) ->
                    held.getOrDefault(older.getValue(), 0) < held.getOrDefault(newer.getValue(), 0)
                        ? older
                        : newer)
            .orElseThrow();
    SelectionKey key = next.getKey();
    places.put(key, new Place(next.getValue(), Deadline.afterMillis(STAY_MILLIS)));
    queue.remove(key);
    return key;
  }

  void close() {
    worker.shutdownNow();
  }
}
