package io.weft.node.monitor;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.wait.Deadline;
import io.weft.node.admin.SnapshotScope;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Gets snapshots for other threads. However many ask, the node makes at most four a second of each
 * scope. Any thread may call.
 */
public final class SnapshotSource {
  private static final long FRESH_MILLIS = 250;

  /** A node that stops while it gathers a snapshot never answers, so its successor is asked. */
  private static final long LOST_MILLIS = 10_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final Executor nodeThread;
  private final Function<SnapshotScope, CompletableFuture<NodeSnapshot>> gather;
  private final Map<SnapshotScope, Ask> latest = new ConcurrentHashMap<>();

  /** Until there are several partitions, both scopes share one snapshot. */
  private volatile boolean hasPartitions;

  private record Ask(CompletableFuture<NodeSnapshot> answer, long nanos) {}

  /**
   * Makes a source. Each task that it gives {@code nodeThread} serves all who wait, and may be run
   * again.
   *
   * @param gather is called on the node's thread
   */
  public SnapshotSource(
      Executor nodeThread, Function<SnapshotScope, CompletableFuture<NodeSnapshot>> gather) {
    this.nodeThread = nodeThread;
    this.gather = gather;
  }

  /**
   * Returns a recent snapshot, or nothing if the node's thread has not answered in time or the
   * caller is interrupted.
   */
  Optional<NodeSnapshot> look(SnapshotScope scope, long patienceMillis) {
    Deadline deadline = Deadline.afterMillis(patienceMillis);
    try {
      if (!hasPartitions) {
        NodeSnapshot whole = await(SnapshotScope.CLUSTER, deadline);
        if (whole.partitions().isEmpty()) {
          return Optional.of(whole);
        }
        hasPartitions = true;
      }
      return Optional.of(await(scope, deadline));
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

  private NodeSnapshot await(SnapshotScope scope, Deadline deadline)
      throws InterruptedException, ExecutionException, TimeoutException {
    return ask(scope).get(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
  }

  private CompletableFuture<NodeSnapshot> ask(SnapshotScope scope) {
    lock.lock();
    try {
      long now = System.nanoTime();
      Ask last = latest.get(scope);
      boolean isPending = last != null && !last.answer().isDone();
      if (last != null
          && TimeUnit.NANOSECONDS.toMillis(now - last.nanos())
              < (isPending ? LOST_MILLIS : FRESH_MILLIS)) {
        return last.answer();
      }
      CompletableFuture<NodeSnapshot> answer =
          last != null && isPending ? last.answer() : new CompletableFuture<>();
      latest.put(scope, new Ask(answer, now));
      nodeThread.execute(() -> latest.forEach((each, ask) -> serve(each, ask.answer())));
      return answer;
    } finally {
      lock.unlock();
    }
  }

  /** A failure here, even for lack of heap, must not stop the node's thread. */
  @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the answer.
  private void serve(SnapshotScope scope, CompletableFuture<NodeSnapshot> answer) {
    if (!answer.isDone()) {
      CompletableFuture.completedFuture(scope)
          .thenCompose(gather)
          .handle(
              (snapshot, failure) ->
                  failure == null
                      ? answer.complete(snapshot)
                      : answer.completeExceptionally(failure));
    }
  }
}
