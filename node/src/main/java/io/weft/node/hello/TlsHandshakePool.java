package io.weft.node.hello;

import io.weft.core.settings.LogOnce;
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
 * Limits a node's concurrent TLS handshakes, each of which takes memory and milliseconds of CPU
 * time. That work is done on a worker thread. While a connection waits for a slot or for the
 * worker, its socket is not selected. Owned by the handshake listener's thread.
 */
final class TlsHandshakePool {
  static final int SLOTS = 128;

  /** How long a handshake may keep its slot while others wait for one. */
  private static final long STAY_MILLIS = 3000;

  /**
   * The connections that hold a slot, oldest first. {@code queue} has those that wait, also oldest
   * first, each mapped to its network.
   */
  private final Map<SelectionKey, Slot> slots = new LinkedHashMap<>();

  private final Map<SelectionKey, String> queue = new LinkedHashMap<>();
  private final ConcurrentLinkedQueue<SelectionKey> worked = new ConcurrentLinkedQueue<>();
  private final ExecutorService worker =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), TlsHandshakePool::newThread);

  private record Slot(String network, Deadline stay) {}

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "weft-tls");
    thread.setDaemon(true);
    // Parsing a peer's certificate may overflow the stack, and weft node halts on an uncaught
    // error. With this handler only that handshake fails, and the pool replaces the thread.
    thread.setUncaughtExceptionHandler(
        (dead, failure) -> LogOnce.warn("A TLS handshake failed: " + failure.getClass().getName()));
    return thread;
  }

  /**
   * Returns true if the connection holds a slot. Otherwise queues it, to be resumed once it has
   * one.
   */
  boolean enter(SelectionKey key, InetAddress peer) {
    if (slots.containsKey(key)) {
      return true;
    }
    key.interestOps(0);
    queue.put(key, LoginThrottle.networkOf(peer));
    return false;
  }

  /** Runs a task on the worker thread, after which the connection is resumed. */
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
    slots.remove(key);
    queue.remove(key);
  }

  /**
   * Resumes the connections that can go on, and returns the milliseconds until a slot can next be
   * freed.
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
      if (slots.size() >= SLOTS) {
        Map.Entry<SelectionKey, Slot> oldest = slots.entrySet().iterator().next();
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

  /**
   * Gives a slot to a waiting connection from the network that holds the fewest. Of those it picks
   * the newest, so that a backlog of stalled connections does not delay it.
   */
  private SelectionKey admitNext() {
    Map<String, Integer> held = new HashMap<>();
    slots.values().forEach(slot -> held.merge(slot.network, 1, Integer::sum));
    Map.Entry<SelectionKey, String> next =
        queue.entrySet().stream()
            .reduce(
                (older, newer) ->
                    held.getOrDefault(older.getValue(), 0) < held.getOrDefault(newer.getValue(), 0)
                        ? older
                        : newer)
            .orElseThrow();
    SelectionKey key = next.getKey();
    slots.put(key, new Slot(next.getValue(), Deadline.afterMillis(STAY_MILLIS)));
    queue.remove(key);
    return key;
  }

  void close() {
    worker.shutdownNow();
  }
}
