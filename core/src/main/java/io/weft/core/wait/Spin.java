package io.weft.core.wait;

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

  private static final long BUSY_NANOS =
      Runtime.getRuntime().availableProcessors() > 2 ? 10_000 : 0;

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
