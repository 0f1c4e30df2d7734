package io.weft.node.monitor;

import io.weft.core.settings.LogOnce;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The threads that serve HTTP requests. The JDK's server reads and writes on them without a time
 * limit, so a request is ended by an interrupt, which closes its socket: when its time is up, or
 * when a new request needs its thread. Any thread may call.
 */
final class RequestThreads implements Executor, AutoCloseable {
  static final int THREADS = 32;

  /**
   * The most requests that may queue. They wait only until the requests that were interrupted for
   * them have given up their threads.
   */
  private static final int MOST_WAITING = 1024;

  private static final long IDLE_SECONDS = 10;

  private final ReentrantLock lock = new ReentrantLock();

  /** Oldest first. */
  private final Set<Request> open = new LinkedHashSet<>();

  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MOST_WAITING),
          work -> Monitor.daemon("weft-http", work));
  private final ScheduledThreadPoolExecutor clock =
      new ScheduledThreadPoolExecutor(1, work -> Monitor.daemon("weft-http-clock", work));
  private final long timeoutMillis;

  /** Guarded by the lock. */
  private static final class Request {
    @Nullable Thread thread;
    boolean admitted;
  }

  RequestThreads(long timeoutMillis) {
    this.timeoutMillis = timeoutMillis;
    threads.allowCoreThreadTimeOut(true);
    clock.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void execute(Runnable exchange) {
    Request request = new Request();
    locked(
        () -> {
          if (open.size() >= THREADS) {
            end(
                open.stream()
                    .filter(each -> !each.admitted)
                    .findFirst()
                    .orElse(open.iterator().next()));
          }
          threads.execute(() -> serve(request, exchange));
          open.add(request);
        });
  }

  /**
   * Marks the calling thread's request as authenticated. When threads run out, unauthenticated
   * requests are ended first.
   */
  void admit() {
    Thread caller = Thread.currentThread();
    locked(() -> open.forEach(each -> each.admitted |= caller.equals(each.thread)));
  }

  private void serve(Request request, Runnable exchange) {
    locked(
        () -> {
          request.thread = Thread.currentThread();
          if (!open.contains(request)) {
            // Only the exchange can close its socket, which it now does at its first read.
            request.thread.interrupt();
          }
        });
    Future<?> alarm =
        clock.schedule(() -> locked(() -> end(request)), timeoutMillis, TimeUnit.MILLISECONDS);
    try {
      exchange.run();
    } catch (StackOverflowError | OutOfMemoryError e) {
      // A request holds none of the node's state, so what a stranger sends must not end the
      // process.
      LogOnce.warn("An HTTP request failed: " + e.getClass().getName());
    } finally {
      alarm.cancel(false);
      locked(() -> open.remove(request));
    }
  }

  private void end(Request request) {
    if (open.remove(request) && request.thread != null) {
      request.thread.interrupt();
    }
  }

  private void locked(Runnable step) {
    lock.lock();
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      // A password check ignores the interrupt, but nothing depends on its end.
      if (!threads.awaitTermination(1, TimeUnit.SECONDS)) {
        System.getLogger("io.weft.node").log(Level.DEBUG, "An HTTP request outlasts its node");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    clock.shutdownNow();
  }
}
