package io.weft.core.wait;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * What a thread does between empty polls, before it goes to sleep.
 *
 * <p>It spins only for a moment and then yields, because the thread that it waits for may need this
 * very core.
 */
public final class Spin {
  /** How long polling goes on with nothing found: several times what a sleep and a wake-up cost. */
  public static final long LIMIT_NANOS = 100_000;

  /**
   * How long polling goes on for an answer that needs a disk sync, if the last one came within this
   * time. Otherwise every sender that shares a sync would have to be woken, one after another,
   * while the disk stands idle.
   */
  public static final long SYNC_LIMIT_NANOS = 500_000;

  /** The limit of a wait strategy that never sleeps. */
  public static final long ENDLESS = Long.MAX_VALUE;

  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
  private static final long BUSY_NANOS = PROCESSORS > 2 ? 10_000 : 0;

  /** This process's connections and nodes whose wait strategy is {@link #ENDLESS}. */
  private static final AtomicInteger ENDLESS_LOOPS = new AtomicInteger();

  private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();

  private Spin() {}

  /** Pauses between two polls, the first of which was {@code idleNanos} ago. */
  @SuppressWarnings(
      "ThreadPriorityCheck") // Yielding is the point; nothing relies on it for safety.
  public static void pause(long idleNanos) {
    if (idleNanos < BUSY_NANOS) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
  }

  /**
   * The same, under a wait strategy's limit. An endless spin makes no system call, as long as all
   * such spins of the process leave two processors for other work.
   */
  public static void pause(long idleNanos, long limit) {
    pause(limit == ENDLESS && ENDLESS_LOOPS.get() <= PROCESSORS - 2 ? 0 : idleNanos);
  }

  /** Runs the loop of a connection or a node, whose wait strategy has this limit. */
  public static void runLoop(long limit, Runnable loop) {
    int count = limit == ENDLESS ? 1 : 0;
    ENDLESS_LOOPS.addAndGet(count);
    try {
      loop.run();
    } finally {
      ENDLESS_LOOPS.addAndGet(-count);
    }
  }

  /** False on a virtual thread, which would hold up the others that share its carrier. */
  public static boolean isAllowed() {
    return !VIRTUAL_THREAD.isInstance(Thread.currentThread());
  }

  private static Class<?> virtualThreadClass() {
    try {
      return Class.forName("java.lang.BaseVirtualThread", false, null);
    } catch (ClassNotFoundException beforeJava21) {
      return Void.class;
    }
  }
}
