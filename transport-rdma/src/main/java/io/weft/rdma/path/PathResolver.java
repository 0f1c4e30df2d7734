package io.weft.rdma.path;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gives each connect its route, with as few queries as it can. Any thread may call.
 *
 * @param <R> a path record
 */
public final class PathResolver<R> {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final int CAPACITY = 4096;

  /**
   * How long a path is cached. Paths must expire, because no event reports a peer that moved while
   * there was no link to it.
   */
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private final PathCache<Optional<R>> cache =
      new PathCache<>(CAPACITY, LIFETIME, System::nanoTime);
  private final Map<String, Object> ports = new ConcurrentHashMap<>();
  private final AtomicBoolean failing = new AtomicBoolean();

  /** A connect whose address is resolved. */
  public interface Connect<R> {
    /** Gets its route from the fabric, and returns the record if that can be read. */
    Optional<R> query() throws IOException;

    /** Takes its route from a record, or returns false if that is refused. */
    boolean apply(R path) throws IOException;

    /** Waits for another connect's query, for as long as it would for its own. */
    <T> T await(Future<T> answer) throws IOException;
  }

  /**
   * Gives a connect its route, from the cache if possible. Returns an action that evicts the route,
   * to be run if it proves bad.
   */
  public Runnable route(PathKey key, Connect<R> connect) throws IOException {
    PathCache<Optional<R>>.Share share = cache.lookUp(key);
    if (share.mustAsk()) {
      askForAll(share, connect);
      return share::drop;
    }
    Optional<R> path;
    try {
      path = connect.await(share.path().toCompletableFuture());
    } catch (CancellationException askerLeft) {
      return route(key, connect);
    }
    boolean applied = false;
    try {
      applied = path.isPresent() && connect.apply(path.get());
    } finally {
      if (!applied) {
        share.drop();
      }
    }
    if (applied) {
      ProcessMetric.PATH_HITS.add(1);
    } else {
      ask(connect);
    }
    return share::drop;
  }

  private void askForAll(PathCache<Optional<R>>.Share share, Connect<R> connect)
      throws IOException {
    try {
      share.answer(ask(connect));
    } catch (InterruptedIOException | RuntimeException e) {
      // This failure is not the fabric's, so one of the waiting connects takes over the query.
      share.abandon();
      throw e;
    } catch (IOException e) {
      share.fail(e);
      throw e;
    }
  }

  /**
   * Queries without the cache. The first of each run of failures is logged, because the fallback to
   * TCP would hide it.
   */
  public Optional<R> ask(Connect<R> connect) throws IOException {
    ProcessMetric.PATH_QUERIES.add(1);
    try {
      Optional<R> path = connect.query();
      failing.set(false);
      return path;
    } catch (IOException e) {
      if (!(e instanceof InterruptedIOException) && !failing.getAndSet(true)) {
        LOG.log(
            Level.WARNING,
            "The fabric gave no route: {0}. Its subnet manager may be flooded or down. A weft:// URL"
                + " now falls back to TCP; rdma:// with initialConnectAttempts waits and tries again.",
            Printable.reason(e));
      }
      throw e;
    }
  }

  /** Forgets all paths if a local port's state does not equal the one that it had before. */
  public void observe(String port, Object state) {
    Object before = ports.put(port, state);
    if (before != null && !before.equals(state)) {
      forget();
    }
  }

  /**
   * Clears the cache. Call it when an address or a device has changed, which may affect any path.
   */
  public void forget() {
    cache.clear();
  }
}
