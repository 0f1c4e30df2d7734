package io.weft.client.engine;

/**
 * The bytes that one consumer or session holds of a {@link MemoryPool}. Its owner calls with the
 * connection's lock. The first few KiB are not counted, so that small messages never touch the
 * shared pool.
 */
final class Reservation {
  static final int UNCOUNTED = 8 * 1024;

  /** Written only by the pool, under its monitor, like the four that follow. */
  volatile long held;

  long wanted;
  boolean blocksThread;
  long promised;
  long loansAtPromise;

  private final MemoryPool pool;
  private final Runnable onGranted;
  private boolean waiting;

  /** {@code onGranted} ends a wait. It runs on any thread, and must take no lock. */
  Reservation(MemoryPool pool, Runnable onGranted) {
    this.pool = pool;
    this.onGranted = onGranted;
  }

  long lacking() {
    return wanted - held;
  }

  void onGranted() {
    onGranted.run();
  }

  boolean covers(long bytes) {
    return bytes <= held + UNCOUNTED;
  }

  boolean isWaiting() {
    return waiting;
  }

  /** How many bytes this reservation holds beyond what {@code bytes} needs. */
  long surplus(long bytes) {
    return held - Math.max(0, bytes - UNCOUNTED);
  }

  /** Holds at least so many bytes, if the pool has them now. */
  boolean tryHold(long bytes) {
    return covers(bytes) || (!waiting && pool.tryGrow(this, bytes - UNCOUNTED));
  }

  /**
   * Like {@link #tryHold}, but on failure joins the pool's queue of waiters, until the bytes are
   * granted or {@link #hold} is called.
   *
   * @param forThread whether a thread of the application is blocked meanwhile
   */
  boolean await(long bytes, boolean forThread) {
    waiting = (waiting || !covers(bytes)) && !pool.growOrWait(this, bytes - UNCOUNTED, forThread);
    return !waiting;
  }

  /**
   * If this reservation is waiting, releases these bytes and waits for as many fewer, keeping its
   * place in the queue.
   */
  void shrinkInLine(long bytes) {
    if (waiting) {
      pool.shrinkInLine(this, bytes);
    }
  }

  /** Holds exactly so many bytes, whatever the pool's limit, and stops waiting. */
  void hold(long bytes) {
    if (waiting || surplus(bytes) != 0) {
      waiting = false;
      pool.set(this, Math.max(0, bytes - UNCOUNTED));
    }
  }

  /** See {@link MemoryPool#promise}. */
  void promise(long bytes) {
    pool.promise(this, bytes);
  }

  /** See {@link MemoryPool#redeem}. */
  boolean redeem() {
    return pool.redeem(this);
  }

  /** See {@link MemoryPool#borrow}. */
  boolean borrow(long bytes) {
    return !waiting && pool.borrow(this, bytes - UNCOUNTED);
  }
}
