package io.weft.rdma.path;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * An LRU cache of path records, which also holds the queries in progress so that connects can share
 * them. Any thread may call; no call waits, or takes longer for a larger cache, except {@link
 * #clear}.
 *
 * @param <R> a path record
 */
public final class PathCache<R> {
  /**
   * How long a failure is cached, so that connects which come just after it back off with those
   * that waited for it. It equals the default minimum delay before a second round of connects.
   */
  static final long FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Map<PathKey, Entry<R>> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;
  private final long lifetimeNanos;
  private final LongSupplier nanoClock;

  private static final class Entry<R> {
    final CompletableFuture<R> path = new CompletableFuture<>();
    volatile long expiresAt;
  }

  public PathCache(int capacity, Duration lifetime, LongSupplier nanoClock) {
    this.capacity = capacity;
    this.nanoClock = nanoClock;
    lifetimeNanos = lifetime.toNanos();
  }

  /**
   * Returns one connect's handle on the entry for a key, creating the entry if it is missing or has
   * expired.
   */
  public synchronized Share lookUp(PathKey key) {
    long now = nanoClock.getAsLong();
    Entry<R> known = entries.get(key);
    if (known != null && now - known.expiresAt < 0) {
      return new Share(key, known, false);
    }
    if (known == null && entries.size() == capacity) {
      entries.remove(entries.keySet().iterator().next());
    }
    Entry<R> entry = new Entry<>();
    entry.expiresAt = now + lifetimeNanos;
    entries.put(key, entry);
    return new Share(key, entry, true);
  }

  /** Drops every entry. A query that is under way still answers those who wait for it. */
  public synchronized void clear() {
    entries.clear();
  }

  private synchronized void remove(PathKey key, Entry<R> entry) {
    entries.remove(key, entry);
  }

  /** One connect's handle on an entry. */
  public final class Share {
    private final PathKey key;
    private final Entry<R> entry;
    private final boolean first;

    private Share(PathKey key, Entry<R> entry, boolean first) {
      this.key = key;
      this.entry = entry;
      this.first = first;
    }

    /**
     * Whether this connect must make the query, and then call {@link #answer}, {@link #fail} or
     * {@link #abandon}.
     */
    public boolean mustAsk() {
      return first;
    }

    public CompletionStage<R> path() {
      return entry.path;
    }

    public void answer(R path) {
      entry.path.complete(path);
    }

    /** Fails all who wait, so that they back off together. */
    public void fail(Exception cause) {
      entry.expiresAt = nanoClock.getAsLong() + FAILURE_NANOS;
      entry.path.completeExceptionally(cause);
    }

    /** Gives up without an answer. Those who wait are cancelled, and should look up again. */
    public void abandon() {
      drop();
      entry.path.cancel(false);
    }

    /** Drops this entry, but not a newer one that has taken its place. */
    public void drop() {
      remove(key, entry);
    }
  }
}
