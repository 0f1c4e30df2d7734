package io.weft.node.turn;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/**
 * The node's clock, timers and deferred tasks. Deferring work to the end of a turn is what makes
 * batches. For the node's thread.
 */
public final class Scheduler {
  private final ArrayDeque<DeferredTask> dueTasks = new ArrayDeque<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::millis).thenComparingLong(Timer::order));
  private final Host host;
  private long timersSet;
  private long now;
  private long lastStamp;
  private long awakeSince = Long.MAX_VALUE;

  private record Timer(long millis, long order, Runnable work) {}

  public Scheduler(Host host) {
    this.host = host;
    now = host.millis();
  }

  public Host host() {
    return host;
  }

  /** When this turn began, in milliseconds since the epoch. */
  public long now() {
    return now;
  }

  /** The time in nanoseconds since the epoch, later at each call. */
  public long stamp() {
    lastStamp = Math.max(lastStamp + 1, now * 1_000_000);
    return lastStamp;
  }

  public void soon(DeferredTask deferred) {
    if (!deferred.due) {
      deferred.due = true;
      dueTasks.add(deferred);
    }
  }

  public void at(long millis, Runnable work) {
    timers.add(new Timer(millis, timersSet++, work));
  }

  /** Drops the timers whose work is chosen. It looks at all of them. */
  public void cancel(Predicate<Runnable> chosen) {
    timers.removeIf(timer -> chosen.test(timer.work()));
  }

  /**
   * Makes the node take a turn at least each millisecond, for as long as this moment {@link
   * #isRecent}.
   */
  public void stayAwake() {
    awakeSince = now;
  }

  /**
   * Whether a time lies within the last {@link ConsumerPace#HOLD_MILLIS}, however the clock was
   * set.
   */
  public boolean isRecent(long millis) {
    return now >= millis && now - millis < ConsumerPace.HOLD_MILLIS;
  }

  /** Reads the clock, and runs the timers that are due. */
  public void beginTurn() {
    now = host.millis();
    while (!timers.isEmpty() && timers.element().millis() <= now) {
      timers.remove().work().run();
    }
  }

  /** Runs deferred tasks until none is left, and returns how many ran. */
  public int endTurn() {
    int count = 0;
    for (DeferredTask deferred = dueTasks.poll(); deferred != null; deferred = dueTasks.poll()) {
      deferred.due = false;
      deferred.work.run();
      count++;
    }
    return count;
  }

  public long millisUntilTimer() {
    long most = isRecent(awakeSince) ? 1 : Long.MAX_VALUE;
    return timers.isEmpty() ? most : Math.min(most, Math.max(0, timers.element().millis() - now));
  }
}
