package io.weft.node.monitor;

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
 * limit, so a visit is ended by an interrupt, which closes its socket: when its time is up, or when
 * a newcomer needs its thread. Any thread may call.
 */
final class RequestThreads implements Executor, AutoCloseable {
  static final int THREADS = 32;

  /** Visits wait only while those that were ended for them are letting go. */
  private static final int MOST_WAITING = 1024;

  private static final long IDLE_SECONDS = 10;

  private final ReentrantLock lock = new ReentrantLock();

  /** Oldest first. */
  private final Set<Visit> open = new LinkedHashSet<>();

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
  private static final class Visit {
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
    Visit visit = new Visit();
    locked(
        () -> {
          if (open.size() >= THREADS) {
            end(
                open.stream()
                    .filter(each -> !each.admitted)
                    .findFirst()
                    .orElse(open.iterator().next()));
          }
          threads.execute(() -> serve(visit, exchange));
          open.add(visit);
        });
  }

  /** The calling thread's visitor has asked and logged in, so strangers make way first. */
  void admit() {
    Thread caller = Thread.currentThread();
    locked(() -> open.forEach(each -> each.admitted |= caller.equals(each.thread)));
  }

  private void serve(Visit visit, Runnable exchange) {
    locked(
        () -> {
          visit.thread = Thread.currentThread();
          if (!open.contains(visit)) {
            // Only the exchange can close its socket, which it now does at its first read.
            visit.thread.interrupt();
          }
        });
    Future<?> alarm =
        clock.schedule(() -> locked(() -> end(visit)), timeoutMillis, TimeUnit.MILLISECONDS);
    try {
      exchange.run();
    } finally {
      alarm.cancel(false);
      locked(() -> open.remove(visit));
    }
  }

  private void end(Visit visit) {
    if (open.remove(visit) && visit.thread != null) {
      visit.thread.interrupt();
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
