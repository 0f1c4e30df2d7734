package io.weft.client.io;

import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.Failure;
import io.weft.core.settings.Printable;
import io.weft.core.settings.WaitSettings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import io.weft.core.wait.Spin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread polls a connection's links: one that is waiting anyway, or else the I/O
 * thread. So a message seldom passes from one thread to another.
 *
 * <p>A thread that waits first <em>spins</em>, polling the link itself. Then it <em>watches</em>,
 * asleep until the link rings its bell. If another thread is already spinning or watching, it parks
 * instead, until that thread finds its condition true. The I/O thread fills the gaps: while the
 * application is busy it only takes an occasional turn, and otherwise it watches. Everything is
 * guarded by the lock.
 */
final class IoLoop {
  /** Nanoseconds until batched frames are sent, or the link is polled for parked threads. */
  static final long SOON = 100_000;

  /** Nanoseconds until pending acknowledgements are sent. */
  static final long LATER = 1_000_000;

  /**
   * Nanoseconds until the I/O thread polls a link that no thread waits on, after a slow reply or a
   * sync.
   */
  static final long AT_LEISURE = 20_000_000;

  private static final long NEVER = Long.MAX_VALUE;

  private final EngineLock lock;
  private final Runnable maintain;
  private final List<Waiter> waiters = new ArrayList<>();
  private final Sleeper sleeper;
  private final Engine engine;
  private final Engines engines;
  private final Thread ioThread;
  private @Nullable Thread watcher;
  private boolean spinning;

  /** The I/O thread's longest pause, in nanoseconds, while a thread is {@link #spinning}. */
  private long pauseWhileSpinning;

  private long spins;
  private long looks;

  /**
   * {@code wanted} is the shortest delay requested of the I/O thread since it last paused, and
   * {@code promised} is the length of its current pause, or 0 if it is awake. Both are nanoseconds.
   */
  private long wanted = NEVER;

  private long promised;
  private boolean summoned;

  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final BooleanSupplier condition;
    boolean woken;

    Waiter(BooleanSupplier condition) {
      this.condition = condition;
    }
  }

  /**
   * Makes an I/O loop whose I/O thread is yet to be started.
   *
   * @param maintain runs at each of that thread's turns, and may release the lock to reconnect
   * @param onEnd runs on that thread, without the lock, once the engine has failed
   */
  IoLoop(Engine engine, EngineLock lock, Sleeper sleeper, Runnable maintain, Runnable onEnd) {
    this.lock = lock;
    this.maintain = maintain;
    this.engine = engine;
    engines = engine.engines();
    this.sleeper = sleeper;
    ioThread =
        new Thread(
            () -> {
              Spin.runLoop(engine.settings().get(WaitSettings.WAIT_STRATEGY), this::run);
              onEnd.run();
            },
            "weft-io");
    ioThread.setDaemon(true);
  }

  /** How many turns the I/O thread has taken. */
  long looks() {
    return looks;
  }

  Thread ioThread() {
    return ioThread;
  }

  /**
   * Waits until a condition holds, which any thread may test under the lock.
   *
   * @param spinNanos 0 if the answer will be slow
   * @param lookNanos how soon the I/O thread looks at the link if no other thread waits on it
   * @return false if the deadline passes or the thread is interrupted first; the flag is kept
   */
  boolean await(BooleanSupplier condition, Deadline deadline, long spinNanos, long lookNanos) {
    if (condition.getAsBoolean()) {
      return true;
    }
    engines.flush();
    boolean mayPoll = Spin.isAllowed() && engines.hasLink();
    try {
      return (mayPoll
              && spinNanos > 0
              && !spinning
              && spin(condition, deadline, spinNanos, lookNanos))
          || sleep(condition, deadline, mayPoll);
    } finally {
      if (mayPoll) {
        lookWithin(waiters.isEmpty() ? lookNanos : SOON);
      }
    }
  }

  private boolean spin(BooleanSupplier condition, Deadline deadline, long limit, long lookNanos) {
    spinning = true;
    spins++;
    pauseWhileSpinning = lookNanos;
    lookWithin(lookNanos);
    try {
      long lastWork = System.nanoTime();
      for (long idle = 0; idle < limit && !Thread.currentThread().isInterrupted(); ) {
        boolean worked = turn();
        if (condition.getAsBoolean()) {
          return true;
        }
        long now = System.nanoTime();
        lastWork = worked ? now : lastWork;
        idle = now - lastWork;
        if (deadline.hasPassedAt(now)) {
          break;
        }
        if (!engines.flush() && !engines.isUnfinished()) {
          long holds = lock.unlockFully();
          Spin.pause(idle, limit);
          lock.relock(holds);
        } else if (lock.hasQueuedThreads()) {
          letOthersIn();
        }
      }
      return false;
    } finally {
      spinning = false;
    }
  }

  private boolean sleep(BooleanSupplier condition, Deadline deadline, boolean mayWatch) {
    Waiter waiter = new Waiter(condition);
    waiters.add(waiter);
    long spinsSeen = spins;
    try {
      while (true) {
        waiter.woken = false;
        if (condition.getAsBoolean()) {
          return true;
        }
        engines.flushAll();
        if (deadline.hasPassed() || waiter.thread.isInterrupted()) {
          return false;
        }
        // While another thread keeps spinning, a watcher would only be woken for nothing.
        boolean busy = spinning || spins != spinsSeen;
        if (mayWatch && !busy && watcher == null && engines.hasLink()) {
          watch(deadline.remainingMillis());
        } else {
          arrangeCare(busy);
          long holds = lock.unlockFully();
          LockSupport.parkNanos(this, deadline.remainingNanos());
          lock.relock(holds);
        }
      }
    } finally {
      waiters.remove(waiter);
    }
  }

  /** Makes sure that another thread will poll the link for a thread that is about to park. */
  private void arrangeCare(boolean busy) {
    if (busy || engines.isBlocked() || engines.isUnfinished()) {
      lookWithin(SOON);
    } else if (watcher == null) {
      summoned = true;
      LockSupport.unpark(ioThread);
    }
  }

  private void watch(long millis) {
    watcher = Thread.currentThread();
    engines.arm();
    boolean busy = turn() || engines.isUnfinished() || engines.needsArming();
    if (!busy && (engines.hasLink() || !engines.needsDial())) {
      Exception trouble = null;
      long holds = lock.unlockFully();
      try {
        sleeper.sleep(Math.min(millis, Integer.MAX_VALUE));
      } catch (IOException | java.nio.channels.ClosedSelectorException e) {
        trouble = e;
      } finally {
        lock.relock(holds);
      }
      if (trouble != null) {
        engine.fail(
            new Failure(null, "The connection cannot wait: " + Printable.reason(trouble), trouble));
      }
    }
    watcher = null;
    engines.disarm();
    turn();
    if (busy && lock.hasQueuedThreads()) {
      letOthersIn();
    }
  }

  /**
   * Polls and flushes the link, and wakes the waiters whose conditions now hold. Returns whether
   * there was any work.
   */
  boolean turn() {
    boolean worked = engines.poll();
    signal();
    boolean flushed = engines.flush();
    if (flushed) {
      signal();
    }
    return flushed || worked;
  }

  /** Has the I/O thread take over if an application thread's flush was refused or lost the link. */
  void afterFlush() {
    if (engines.isBlocked() || engines.isUnfinished() || engines.needsDial()) {
      signal();
      lookWithin(SOON);
    }
  }

  /** Wakes the threads whose conditions hold. Call after changing what they may depend on. */
  void signal() {
    for (int i = 0; i < waiters.size(); i++) {
      Waiter waiter = waiters.get(i);
      if (!waiter.woken && waiter.condition.getAsBoolean()) {
        waiter.woken = true;
        wake(waiter.thread);
      }
    }
    if (promised != 0 && (engines.needsDial() || engines.hasAwaitingRingView())) {
      lookWithin(0);
    }
  }

  private void wake(Thread thread) {
    if (thread.equals(watcher)) {
      sleeper.execute(() -> {});
    } else if (!thread.equals(Thread.currentThread())) {
      LockSupport.unpark(thread);
    }
  }

  /** Has some thread take a turn now. Any thread may call, without the lock. */
  void summon() {
    sleeper.execute(() -> {});
    LockSupport.unpark(ioThread);
  }

  /** Has the I/O thread take a turn within so many nanoseconds; nearly free if it will anyway. */
  void lookWithin(long nanos) {
    wanted = Math.min(wanted, nanos);
    if (promised > nanos) {
      promised = 0;
      wake(ioThread);
    }
  }

  private void run() {
    lock.lock();
    try {
      long nextTick = System.nanoTime() + Engine.TICK_NANOS;
      while (engine.failure() == null) {
        promised = 0;
        looks++;
        maintain.run();
        long now = System.nanoTime();
        if (now - nextTick >= 0) {
          nextTick = now + Engine.TICK_NANOS;
          engines.tick();
          answerBells();
        }
        long limit = Math.min(nextTick - now, engines.nanosUntilAlarm(now));
        turn();
        engines.flushAll();
        rest(limit);
      }
    } catch (RuntimeException | Error e) {
      engine.fail(new Failure(null, "The connection has failed: " + Printable.reason(e), e));
    } finally {
      signal();
      lock.unlock();
      sleeper.close();
    }
  }

  /** A peer's death shows only on its bell, which nobody watches while a thread keeps spinning. */
  private void answerBells() {
    try {
      if (watcher == null) {
        sleeper.sleep(0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void rest(long limit) {
    long pause = spinning ? Math.min(wanted, pauseWhileSpinning) : summoned ? NEVER : wanted;
    wanted = NEVER;
    summoned = false;
    promised = pause;
    if (engines.needsDial() || engines.hasAwaitingRingView()) {
      return;
    }
    if (pause == NEVER && watcher == null) {
      watch((limit + 999_999) / 1_000_000);
      return;
    }
    if (watcher != null && (engines.needsArming() || engines.isUnfinished())) {
      wake(watcher);
    }
    boolean inBackground = pause != NEVER && waiters.isEmpty();
    lock.unlock();
    LockSupport.parkNanos(this, Math.min(pause, limit));
    // An application thread that holds the lock flushes for itself, so back off a few times before
    // contending for the lock.
    for (int tries = inBackground ? 4 : 0; tries > 0; tries--) {
      if (lock.tryLock()) {
        return;
      }
      LockSupport.parkNanos(this, Math.min(pause, LATER));
    }
    lock.lock();
  }

  /**
   * Yields the lock to queued threads. The lock is not fair, so retaking it at once would keep them
   * out for the whole of a large message.
   */
  private void letOthersIn() {
    long holds = lock.unlockFully();
    long until = System.nanoTime() + SOON;
    while (lock.hasQueuedThreads() && !lock.isLocked() && System.nanoTime() - until < 0) {
      Spin.pause(Spin.LIMIT_NANOS);
    }
    lock.relock(holds);
  }
}
