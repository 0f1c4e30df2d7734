package io.weft.node.monitor;

import io.weft.core.protocol.NodeSnapshot;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Gets snapshots for other threads. However many ask, the node's thread has at most one to make,
 * and makes at most four a second. Any thread may call.
 */
public final class SnapshotSource {
  private static final long FRESH_MILLIS = 250;

  private final ReentrantLock lock = new ReentrantLock();
  private final Executor nodeThread;
  private final Supplier<NodeSnapshot> takeSnapshot;
  private CompletableFuture<NodeSnapshot> latest =
      CompletableFuture.failedFuture(new TimeoutException());
  private long askedAt = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(FRESH_MILLIS);

  public SnapshotSource(Executor nodeThread, Supplier<NodeSnapshot> takeSnapshot) {
    this.nodeThread = nodeThread;
    this.takeSnapshot = takeSnapshot;
  }

  /**
   * Returns a recent snapshot, or nothing if the node's thread has not answered in time or the
   * caller is interrupted.
   */
  Optional<NodeSnapshot> look(long patienceMillis) {
    try {
      return Optional.of(ask().get(patienceMillis, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (ExecutionException e) {
      System.getLogger("io.weft.node").log(Level.WARNING, "A snapshot failed", e.getCause());
      return Optional.empty();
    }
  }

  private CompletableFuture<NodeSnapshot> ask() {
    lock.lock();
    try {
      long now = System.nanoTime();
      if (latest.isDone() && TimeUnit.NANOSECONDS.toMillis(now - askedAt) >= FRESH_MILLIS) {
        askedAt = now;
        latest = CompletableFuture.supplyAsync(takeSnapshot, nodeThread);
      }
      return latest;
    } finally {
      lock.unlock();
    }
  }
}
