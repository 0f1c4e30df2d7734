package io.weft.client.io;

import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;

/**
 * A connection's lock: reentrant, and not fair. Each send and receive takes it, so it records its
 * owner as a thread id; storing a reference, as the JDK's does, costs the collector a memory fence.
 */
@SuppressWarnings("serial") // It is never serialized.
final class EngineLock extends AbstractQueuedLongSynchronizer {
  private static final long FREE = 0;

  /** The reentrant hold count. Only the owning thread accesses it. */
  private long holds;

  void lock() {
    acquire(1);
  }

  boolean tryLock() {
    return tryAcquire(1);
  }

  void unlock() {
    release(1);
  }

  /** Releases every reentrant hold, and returns the count to pass to {@link #relock}. */
  long unlockFully() {
    long held = holds;
    release(held);
    return held;
  }

  void relock(long held) {
    acquire(held);
  }

  boolean isLocked() {
    return getState() != FREE;
  }

  @Override
  protected boolean tryAcquire(long count) {
    long caller = Thread.currentThread().getId();
    if (getState() != caller && !compareAndSetState(FREE, caller)) {
      return false;
    }
    holds += count;
    return true;
  }

  @Override
  protected boolean tryRelease(long count) {
    if (getState() != Thread.currentThread().getId()) {
      throw new IllegalMonitorStateException();
    }
    holds -= count;
    if (holds > 0) {
      return false;
    }
    setState(FREE);
    return true;
  }
}
